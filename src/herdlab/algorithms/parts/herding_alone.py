"""`herdlab.herd`: herding towards given moments, without any optimisation."""

from numbers import Integral
from typing import Any

import numpy as np

from herdlab.algorithms.parts.features import Sets, index_sets, index_table
from herdlab.algorithms.parts.herding import BITS_AT_ONCE, Herd
from herdlab.algorithms.parts.sparse_herding import SparseHerd
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.arrays import padded, zeros
from herdlab.core.limits import check_size
from herdlab.core.random import Random


def herd(
    first: Any, second: Any, count: int, *, seed: int = 0, features: Any = "all", **variant: Any
) -> np.ndarray:
    """`count` rows of bits, herded towards the means `first` and the moments `second`.

    The moments are of 0/1 variables, or of spins for `herding="spin"`. For all pairs, `second` is
    a matrix, of which only the part above the diagonal is read. If `features` is a list of index
    sets, `second` has the mean of each set's product. `variant` takes `herding`, `permute` and
    `pair_weight`.
    """
    chosen, first, second = Variant.parse(**variant), np.asarray(first), np.asarray(second)
    n, sets = first.size, _given_sets(features)
    if n == 0 or first.shape != (n,) or second.shape != ((n, n) if sets is None else (len(sets),)):
        wanted = "an n × n matrix" if sets is None else "a number for each of the features"
        raise ValueError(f"first should be n numbers, and second {wanted}")
    second = np.triu(second, 1) if sets is None else second
    if not all(((chosen.unset <= moments) & (moments <= 1)).all() for moments in (first, second)):
        raise ValueError(
            f"moments for {chosen.herding} herding should lie from {chosen.unset} to 1"
        )
    if not all(isinstance(number, Integral) and number >= 0 for number in (count, seed)):
        raise ValueError(f"count={count!r} and seed={seed!r} should be whole numbers from 0")
    random = Random(seed, "search")
    state: Herd | SparseHerd
    if sets is None:
        state, second, work = Herd(n, chosen, random), second + second.T, n**2
    else:
        state = SparseHerd(n, index_table(sets, n), chosen, random)
        work = 16 * (n + state.links.size)
    state.aim(first, second)
    check_size("the samples", 8 * count * n)
    points = zeros((count, padded(n, BITS_AT_ONCE)), np.uint8)
    step = 2**27 // work + 1  # samples for a fraction of a second, so that Ctrl-C gets through
    for start in range(0, count, step):
        state.sample_rows(points[start : start + step])
    return points[:, :n].astype(np.int64)


def _given_sets(features: Any) -> Sets | None:
    """The checked index sets, or None for all pairs."""
    if isinstance(features, str | dict):
        if features != "all":
            raise ValueError("features should be 'all', or the index sets that second is about")
        return None
    try:
        return index_sets(features)
    except ValueError as error:
        raise ValueError(f"features: {error}") from None
