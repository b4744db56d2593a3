"""Merging two points into one that is at least as good as both, from comparisons alone.

The bits in which the points differ are settled a group at a time: one point takes the other's bits
in the group, if that does not make it worse. A group starts as a single bit. If each point does
better with its own bits there, then the group must interact with some other differing bit. A
bisection finds such a bit, and it joins the group. Settling d bits so takes about 2·d·log₂ d
evaluations at most.
"""

import numpy as np

from herdlab.algorithms.parts.visited import Visited
from herdlab.core.arrays import copy
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class Merger(Struct):
    visited: Visited
    differing: np.ndarray  # the variables that are not settled, with the group at their end
    group_start: int
    group_end: int
    between: np.ndarray  # a point on the way from one of the two to the other

    def __init__(self, evaluator: Evaluator, visited: Visited) -> None:
        differing = np.zeros(evaluator.n, np.int64)
        super().__init__(visited=visited, differing=differing, between=evaluator.new_point())

    @kernel(allocates=False)
    def merge(self, tally: Tally, a: np.ndarray, b: np.ndarray, patience: int, end: int) -> None:
        """Change both points until they are equal. They must come from `new_point`.

        It gives up at evaluation `end`, or after `patience` evaluations without a new best score.
        """
        differing, count = self.differing, 0
        for i in range(len(a)):
            differing[count] = i
            count += a[i] != b[i]
        tally.random.shuffle(differing[:count])
        self.group_start, self.group_end = count - 1, count
        best, improved_at = tally.best_score, tally.evaluations
        while self.group_end and tally.evaluations < min(improved_at + patience, end):
            for_a = self.effect(tally, a)
            for_b = self.effect(tally, b) if for_a <= 0 else -1
            if max(for_a, for_b) >= 0 or self.group_start == 0:
                self.flip(a if for_a >= for_b else b, self.group_start, self.group_end)
                self.group_end = self.group_start
            else:
                found, last = self.find_interacting(tally, a), self.group_start - 1
                differing[found], differing[last] = differing[last], differing[found]
            self.group_start -= 1
            if tally.best_score > best:
                best, improved_at = tally.best_score, tally.evaluations

    @kernel(allocates=False)
    def find_interacting(self, tally: Tally, a: np.ndarray) -> int:
        """The place in `differing` of a bit that decides whether the group is better as in b.

        Flipping the group harms a, but it helps once all other differing bits are flipped too.
        """
        low, high = 0, self.group_start
        copy(self.between, a)
        while high - low > 1:
            middle = (low + high) // 2
            self.flip(self.between, low, middle)
            if self.effect(tally, self.between) > 0:
                self.flip(self.between, low, middle)
                high = middle
            else:
                low = middle
        return low

    @kernel(allocates=False)
    def effect(self, tally: Tally, x: np.ndarray) -> int:
        """1 if flipping the group makes x better, −1 if worse, and 0 if neither."""
        before = after = 0.0
        for _ in range(2):
            before, after = after, self.visited.score(tally, x)
            self.flip(x, self.group_start, self.group_end)
        return int(after > before) - int(after < before)

    @kernel(allocates=False)
    def flip(self, x: np.ndarray, start: int, end: int) -> None:
        for k in range(start, end):
            x[self.differing[k]] ^= 1
