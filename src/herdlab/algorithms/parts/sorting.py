"""A stable argsort in descending order. numba's own allocates memory, and is slow to compile."""

import numpy as np

from herdlab.core.arrays import copy
from herdlab.core.kernel import kernel
from herdlab.core.simd import convert, element, lane_numbers, load, splat, store

LANES = 8
RUN = 128  # up to this many keys, comparing all pairs in vectors beats merging


@kernel(allocates=False)
def sort_descending(keys: np.ndarray, order: np.ndarray, scratch: np.ndarray) -> None:
    """Write the keys' indices into `order`. The three arrays need the padding of `arrays.zeros`."""
    size, run = len(keys), RUN
    for start in range(0, size, RUN):
        _sort_run(keys, order, scratch, start, min(start + RUN, size))
    while run < size:
        copy(scratch, order)
        for start in range(0, size, 2 * run):
            _merge(keys, order, scratch, start, min(start + run, size), min(start + 2 * run, size))
        run *= 2


@kernel(allocates=False)
def _sort_run(
    keys: np.ndarray, order: np.ndarray, places: np.ndarray, start: int, end: int
) -> None:
    """Sort the keys from `start` to `end`, by counting for each one how many belong before it."""
    for k in range(start, end, LANES):
        own, ahead = load(keys, k, LANES), splat(start, LANES)
        for other in range(start, end):
            key, earlier = element(keys, other), other < k + lane_numbers(LANES)
            ahead += convert((key > own) | ((key == own) & earlier), np.int64)
        store(places, k, convert(ahead, np.uint32))
    for k in range(start, end):
        store(order, element(places, k), np.uint32(k))


@kernel(allocates=False)
def _merge(
    keys: np.ndarray, order: np.ndarray, runs: np.ndarray, start: int, middle: int, end: int
) -> None:
    """Merge the two sorted parts of `runs` that meet at `middle` into `order`."""
    left, right = start, middle
    for k in range(start, end):
        a, b = element(runs, left), element(runs, right)
        from_right = (right < end) & ((left == middle) | (keys[b] > keys[a]))
        store(order, k, b if from_right else a)
        left, right = left + (not from_right), right + from_right
