"""The herd for a feature space: for an algorithm, or alone as `herdlab.herd`."""

from numbers import Integral
from typing import Any

import numpy as np

from herdlab.algorithms.parts.features import FEATURE_BYTES, Features, Sets, index_sets, table
from herdlab.algorithms.parts.herding import BITS_AT_ONCE, Herd, herding_cost
from herdlab.algorithms.parts.learned_pairs import LearningHerd
from herdlab.algorithms.parts.sparse_herding import SparseHerd
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.arrays import padded, zeros
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import check_size
from herdlab.core.random import Random

AnyHerd = Herd | SparseHerd


def is_dense(space: Features | Sets) -> bool:
    return isinstance(space, Features) and space.name == "all"


def new_herd(
    evaluator: Evaluator,
    variant: Variant,
    space: Features | Sets,
    selection: int = 1,
    streams: int = 1,
) -> AnyHerd:
    """It starts at the uniform distribution, or near the run's start."""
    n, random = evaluator.n, evaluator.random
    herd: AnyHerd
    if is_dense(space):
        herd = Herd(n, variant, random, selection)
    elif isinstance(space, Features) and space.name == "learned":
        check_size(f"the learned pairs at n={n}", FEATURE_BYTES * space.count(n))
        herd = LearningHerd(n, space.degree, variant, random, selection, streams)
    else:
        sets = (
            space.sets(n, random, evaluator.interactions) if isinstance(space, Features) else space
        )
        herd = SparseHerd(n, table(sets, n), variant, random, selection, streams)
    herd.aim_near(evaluator.start)
    evaluator.watch(discrepancy=herd.discrepancy)
    return herd


def herd_cost(n: int, space: Features | Sets, streams: int = 1) -> tuple[float, float]:
    """The seconds for a sample, and the bytes."""
    if is_dense(space):
        return herding_cost(n)
    if isinstance(space, Features):
        count, order = space.count(n), space.order
    else:
        count, order = len(space), max(map(len, space), default=2)
    return 1e-9 * n + 2e-9 * (n + count) * order**2 / streams, FEATURE_BYTES * (n + count)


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
    state: AnyHerd
    if sets is None:
        state, second, work = Herd(n, chosen, random), second + second.T, n**2
    else:
        state = SparseHerd(n, table(sets, n), chosen, random)
        work = 16 * (n + state.links.size)
    state.aim(first, second)
    check_size("the samples", 8 * count * n)
    points = zeros((count, padded(n, BITS_AT_ONCE)), np.uint8)
    step = 2**27 // work + 1  # a fraction of a second, so that Ctrl-C gets through
    for start in range(0, count, step):
        state.sample_rows(points[start : start + step])
    return points[:, :n].astype(np.int64)


def _given_sets(features: Any) -> Sets | None:
    """None for all pairs."""
    if isinstance(features, str | dict):
        if features != "all":
            raise ValueError("features should be 'all', or the index sets that second is about")
        return None
    try:
        return index_sets(features)
    except ValueError as error:
        raise ValueError(f"features: {error}") from None
