"""Lists of `i j weight` lines, which form the body of most matrix and graph files."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.scanner import Numbers


class Entries(NamedTuple):
    """Weighted pairs of variables, counted from 0. No pair stands twice, in either order."""

    n: int
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    weights: NDArray[np.float64]


def triples(numbers: Numbers, optional_weights: bool = False) -> Numbers:
    """The numbers, checked to stand three to a line. Weights of 1 may be left out of all lines."""
    starts, widths = numbers.rows()
    width = 2 if optional_weights and len(widths) and widths[0] == 2 else 3
    if (widths != width).any():
        line = (widths != width).argmax()
        layout = "three numbers, 'I J WEIGHT'" if width == 3 else "two numbers, 'I J', as above"
        raise numbers.error(starts[line], f"expected {layout}, found {widths[line]}")
    if width == 3:
        return numbers
    values = np.column_stack([numbers.values.reshape(-1, 2), np.ones(len(starts))])
    return Numbers(numbers.path, values.ravel(), numbers.lines[::2].repeat(3))


def entries(triples: Numbers, n: int | None, first: int, twice: bool = False) -> Entries:
    """`first` is the lowest index; `twice` doubles the entries off the diagonal.

    Without `n`, the highest index is the last variable.
    """
    last = first + (n or MAX_VARIABLES) - 1
    rows = triples[0::3].integers("index", first, last) - first
    columns = triples[1::3].integers("index", first, last) - first
    n = n or int(max(rows.max(), columns.max())) + 1
    _refuse_repeats(triples, np.minimum(rows, columns) * np.int64(n) + np.maximum(rows, columns))
    with np.errstate(over="ignore"):  # an infinite product is refused next
        weights = triples.values[2::3] * np.where(twice & (rows != columns), 2.0, 1.0)
    Numbers(triples.path, weights, triples.lines[2::3]).exact_total()
    return Entries(n, rows, columns, weights)


def _refuse_repeats(triples: Numbers, pairs: NDArray[np.int64]) -> None:
    """A repeat could add to the first entry, replace it or mirror it, and no format says which."""
    order = np.argsort(pairs, kind="stable")
    repeats = order[1:][np.diff(pairs[order]) == 0]
    if len(repeats):
        repeat = repeats.min()
        earlier = triples.lines[3 * (pairs == pairs[repeat]).argmax()]
        i, j = triples.values[3 * repeat : 3 * repeat + 2]
        cause = (
            f"the pair {i:.0f} {j:.0f} is already on line {earlier}; "
            "list each pair once, so only one triangle of a symmetric matrix"
        )
        raise triples.error(3 * repeat, cause)
