from typing import ClassVar

import numpy as np

from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class RandomSearch(Algorithm):
    """Independent uniform points, on bits or in the box. Each is a generation."""

    kinds: ClassVar = ("bits", "reals")

    def search(self, evaluator: Evaluator) -> None:
        n, space = evaluator.n, Cube()
        if evaluator.bounds:
            space = Box(low=np.array(evaluator.bounds[0]), high=np.array(evaluator.bounds[1]))
        points = evaluator.new_points(min(evaluator.batch_size, 2**24 // n + 1))
        sample(evaluator.tally, space, points, n, evaluator.generation_limit)

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(2e-8 + 1.5e-10 * n, bytes=24 * n)


class Cube(Struct):
    @kernel
    def draw(self, x: np.ndarray, random: Random) -> None:
        random.bits(x)


class Box(Cube):
    low: np.ndarray
    high: np.ndarray

    @kernel
    def draw(self, x: np.ndarray, random: Random) -> None:
        low, high = self.low, self.high
        for i in range(len(x)):
            x[i] = min(low[i] + random.uniform() * (high[i] - low[i]), high[i])


@kernel
def sample(tally: Tally, space: Cube, points: np.ndarray, n: int, generations: int) -> None:
    while tally.running:
        count = min(len(points), generations - tally.generations)
        for k in range(count):
            space.draw(points[k][:n], tally.random)
        tally.announce(points[:count])
        for k in range(count):
            tally.score_in_place(points[k][:n])
            tally.end_generation()
