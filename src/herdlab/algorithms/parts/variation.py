"""Crossover and mutation. Each changes a child in place."""

import numpy as np

from herdlab.algorithms.parts.walls import Walls
from herdlab.core.arrays import copy
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.struct import Struct


@kernel(allocates=False)
def cross(child: np.ndarray, father: np.ndarray, n: int, cuts: int, random: Random) -> None:
    """Take the father's genes after one cut, or between two distinct ones."""
    if n == 1:
        return
    start, end = 1 + random.below(n - 1), n
    if cuts == 2 and n > 2:
        other = 1 + random.below(n - 2)
        start, end = (other, start) if other < start else (start, other + 1)
    copy(child[start:end], father[start:end])


class Mutation(Struct):
    """Flips each bit with the same probability. It draws the distance from one flip to the next."""

    gap: float  # see `mean_gap`

    @kernel(allocates=False)
    def mutate(self, child: np.ndarray, n: int, random: Random) -> None:
        i = random.skip(self.gap)
        while i < n:
            self.change(child, i, random)
            i += 1 + random.skip(self.gap)

    @kernel(allocates=False)
    def change(self, child: np.ndarray, i: int, random: Random) -> None:
        child[i] ^= 1


class RealMutation(Mutation):
    """Adds a uniform draw within ± `reach` to a real gene, in place of a flip."""

    reach: np.ndarray
    walls: Walls

    @kernel(allocates=False)
    def change(self, child: np.ndarray, i: int, random: Random) -> None:
        child[i] = self.walls.confine(i, child[i] + self.reach[i] * (2 * random.uniform() - 1))
