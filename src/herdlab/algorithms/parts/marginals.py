"""A probability for each bit, sampled independently."""

import numpy as np

from herdlab.algorithms.parts.population import Population, chances_near
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import new_pool
from herdlab.core.simd import convert, lane_numbers, load, splat, store, where
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

LANES = 16
NEVER = -(2**31)  # the padding's threshold: no draw is below it
SCALE = 2.0**32 - 2  # takes a bias into the range of int32


class Marginals(Struct):
    """The model of PBIL and UMDA."""

    n: int
    biases: np.ndarray  # probability − ½, which rounds alike towards 0 and towards 1
    thresholds: np.ndarray  # the same, scaled to be compared with int32 draws
    pool: np.ndarray  # a draw for each bit

    def __init__(self, n: int, start: np.ndarray | None = None) -> None:
        width = padded(n, LANES)
        super().__init__(
            n=n,
            biases=zeros(width, float),
            thresholds=aligned(NEVER * (np.arange(width) >= n), np.int32),
            pool=new_pool(width, np.int32),
        )
        if start is not None:
            self.biases[:n] = chances_near(start) - 0.5
            self.thresholds[:n] = self.biases[:n] * SCALE

    def probabilities(self) -> np.ndarray:
        return self.biases[: self.n] + 0.5

    @kernel(allocates=False)
    def populate(self, population: Population, tally: Tally) -> None:
        """Sample the whole population, and evaluate it."""
        pool, thresholds = self.pool, self.thresholds
        for k in range(population.size):
            tally.random.fill(pool)
            x = population.points[k]
            for i in range(0, self.n, LANES):
                chosen = load(pool, i, LANES) < load(thresholds, i, LANES)
                store(x, i, convert(chosen, np.uint8))
        population.evaluate(tally, 0, population.size)

    @kernel(allocates=False)
    def learn(self, population: Population, count: int, rate: float, margin: float) -> None:
        """Move towards the mean of the best ranked, but stay `margin` away from 0 and 1."""
        limit = 0.5 - margin
        for i in range(0, self.n, LANES):
            ones = splat(np.int32(0), LANES)
            for k in range(count):
                ones += convert(load(population.points[population.order[k]], i, LANES), np.int32)
            bias = load(self.biases, i, LANES)
            bias += rate * (convert(ones, np.float64) * (1 / count) - 0.5 - bias)
            bias = where(bias > limit, limit, where(bias < -limit, -limit, bias))
            store(self.biases, i, bias)
            threshold = where(lane_numbers(LANES) < self.n - i, bias * SCALE, NEVER)
            store(self.thresholds, i, convert(threshold, np.int32))
