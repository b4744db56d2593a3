from typing import ClassVar

import numpy as np

from herdlab.core.arrays import aligned
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import load, store, where
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class RandomSearch(Algorithm):
    """Independent uniform points, on bits or in the box. Each is a generation."""

    kinds: ClassVar = ("bits", "reals")

    def search(self, evaluator: Evaluator) -> None:
        n, space = evaluator.n, BitSpace()
        if evaluator.bounds:
            space = RealSpace(
                low=aligned(evaluator.bounds[0], float), high=aligned(evaluator.bounds[1], float)
            )
        if evaluator.batch_size > 1:  # workers or a vectorised function take many points at once
            count = min(evaluator.batch_size, 2**24 // n + 1)
        else:  # drawing several points in a row is faster, as long as they fit the CPU's cache
            count = 1 + 1024 // n
        points = evaluator.new_points(count)
        sample(evaluator.tally, space, points, n, evaluator.generation_limit)

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(2e-8 + 1.5e-10 * n, bytes=24 * n)


class BitSpace(Struct):
    @kernel(allocates=False)
    def draw(self, x: np.ndarray, random: Random) -> None:
        random.bits(x)


class RealSpace(BitSpace):
    low: np.ndarray
    high: np.ndarray

    @kernel(allocates=False)
    def draw(self, x: np.ndarray, random: Random) -> None:
        low, high = self.low, self.high
        for i in range(len(x)):
            store(x, i, random.uniform())
        for i in range(0, len(x), 8):  # all three arrays are padded with zeros
            start, end = load(low, i, 8), load(high, i, 8)
            here = start + load(x, i, 8) * (end - start)
            store(x, i, where(end < here, end, here))


@kernel(allocates=False)
def sample(tally: Tally, space: BitSpace, points: np.ndarray, n: int, generations: int) -> None:
    random = tally.random
    while tally.running:
        count = min(len(points), generations - tally.generations)
        for k in range(count):
            space.draw(points[k][:n], random)
        tally.announce(points[:count])
        for k in range(count):
            tally.score_in_place(points[k][:n])
            tally.end_generation()
