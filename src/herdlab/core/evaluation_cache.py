"""A cache of the last evaluation, from which nearby points are evaluated incrementally.

Some algorithms ask for full evaluations of points that differ in only a few bits. Flipping those
bits in the cached point is then quicker. The built-in problems' increments are exact, so the cache
changes none of their values.
"""

from dataclasses import replace

import numpy as np

from herdlab.core.arrays import copy
from herdlab.core.bits import word_at
from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import popcount, trailing_zeros
from herdlab.core.struct import Struct

LEAST_CHEAP_FLIPS = 6  # with fewer, comparing the points costs more than the cache saves
MOST_HITS = 2**16  # before the cache is filled anew, so that rounding errors do not add up


def with_cache(objective: Objective) -> Objective:
    """The same problem behind a cache, or the problem itself if that would not pay."""
    if objective.cheap_flips < LEAST_CHEAP_FLIPS:
        return objective

    def new_state() -> EvaluationCache:
        inner = objective.new_handle()
        inner.compile_flips()
        points = {"point": objective.new_point(), "last_miss": objective.new_point()}
        return EvaluationCache(inner=inner, most_flips=objective.cheap_flips, **points)

    return replace(objective, new_state=new_state)


class EvaluationCache(Struct):
    inner: ProblemHandle
    most_flips: int  # the greatest Hamming distance that counts as a hit
    hits_left: int  # 0 while the cache is empty
    point: np.ndarray
    value: float
    last_miss: np.ndarray  # the last point that was evaluated in full

    @kernel(allocates=False)
    def are_near(self, x: np.ndarray, y: np.ndarray) -> bool:
        flips, start = 0, 0
        while flips <= self.most_flips and start < len(x):
            flips, start = flips + popcount(word_at(x, start) ^ word_at(y, start)), start + 64
        return flips <= self.most_flips

    @kernel(allocates=False)
    def flip_to(self, x: np.ndarray) -> None:
        for start in range(0, len(x), 64):
            differences = word_at(x, start) ^ word_at(self.point, start)
            while differences:
                i = start + trailing_zeros(differences)
                self.value = self.inner.try_flip(self.point, i)
                self.inner.commit(self.point, i)
                differences &= differences - 1

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        if self.hits_left and self.are_near(x, self.point):
            self.hits_left -= 1
            self.flip_to(x)
        elif self.are_near(x, self.last_miss):
            # Filling the cache costs more than an evaluation, so it waits for two misses that
            # are near each other: a sign that the next points will be near them too.
            copy(self.point, x)
            self.hits_left, self.value = MOST_HITS, self.inner.start(self.point)
        else:
            copy(self.last_miss, x)
            return self.inner.evaluate(x)
        return self.value
