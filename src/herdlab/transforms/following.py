"""The same function, evaluated by flips from the point before whenever that is quicker.

The built-in increments are exact, so this changes no value of theirs.
"""

from dataclasses import replace

import numpy as np

from herdlab.core.arrays import copy
from herdlab.core.bits import word_at
from herdlab.core.kernel import kernel
from herdlab.core.objective import Link, Objective
from herdlab.core.simd import popcount, trailing_zeros
from herdlab.core.struct import Struct

WORTH_IT_FROM = 6  # flips; below that, looking for them costs more than it saves
LONGEST_WALK = 2**16  # points; a fresh start then keeps rounding errors from adding up


def followed(objective: Objective) -> Objective:
    if objective.cheap_flips < WORTH_IT_FROM:
        return objective

    def new_state() -> Following:
        inner = Link(objective)
        inner.link_flips()
        points = {"current": objective.new_point(), "stray": objective.new_point()}
        return Following(inner=inner, reach=objective.cheap_flips, **points)

    return replace(objective, new_state=new_state)


class Following(Struct):
    inner: Link
    reach: int
    walk_left: int
    current: np.ndarray
    value: float
    stray: np.ndarray  # the last point that was out of reach

    @kernel
    def within_reach(self, x: np.ndarray, y: np.ndarray) -> bool:
        flips, start = 0, 0
        while flips <= self.reach and start < len(x):
            flips, start = flips + popcount(word_at(x, start) ^ word_at(y, start)), start + 64
        return flips <= self.reach

    @kernel
    def walk_to(self, x: np.ndarray) -> None:
        for start in range(0, len(x), 64):
            differences = word_at(x, start) ^ word_at(self.current, start)
            while differences:
                i = start + trailing_zeros(differences)
                self.value = self.inner.try_flip(self.current, i)
                self.inner.commit(self.current, i)
                differences &= differences - 1

    @kernel
    def evaluate(self, x: np.ndarray) -> float:
        if self.walk_left and self.within_reach(x, self.current):
            self.walk_left -= 1
            self.walk_to(x)
        elif self.within_reach(x, self.stray):  # a start is dear, but the search has moved here
            copy(self.current, x)
            self.walk_left, self.value = LONGEST_WALK, self.inner.start(self.current)
        else:
            copy(self.stray, x)
            return self.inner.evaluate(x)
        return self.value
