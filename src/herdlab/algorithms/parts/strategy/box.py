"""How a normal distribution is kept to the box.

A sample outside is evaluated at the nearest point of the box, and ranked with a penalty on its
distance. The function looks flat out there, so without a penalty the mean would drift away.

An optimum on a wall is only hit exactly if the mean may settle behind that wall. So the penalty
weakens as the mean passes more walls, and as the distribution narrows.
"""

import math

import numpy as np

from herdlab.algorithms.parts.strategy.blocks import LANES
from herdlab.algorithms.parts.strategy.gaussian import Gaussian
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.simd import element, load, splat, store, total, where
from herdlab.core.struct import Struct

# Distances count in standard deviations, but at least in this share of a side.
LEAST_DEVIATION = 0.004
FARTHEST = 2.5  # standard deviations that the mean may lie behind a wall


class BoxHandler(Struct):
    corner: np.ndarray  # the lower bounds of all variables
    free: np.ndarray  # the variables that are not fixed; the other arrays hold only those
    low: np.ndarray
    high: np.ndarray
    sides: np.ndarray
    penalty_scales: np.ndarray  # turn a distance outside into standard deviations
    penalty_weight: float
    inside: np.ndarray  # a point's free variables, if some are fixed

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        free = np.flatnonzero(low < high) if (low < high).any() else np.zeros(1, int)
        super().__init__(
            corner=np.array(low),
            free=free,
            low=aligned(low[free], float),
            high=aligned(high[free], float),
            sides=aligned((high - low)[free], float),
            penalty_scales=zeros(len(free), float),
            inside=zeros(padded(len(free), LANES), float),
        )

    @kernel(allocates=False)
    def place(self, x: np.ndarray, gaussian: Gaussian) -> float:
        """Write the point at the Gaussian's `offset` into x, and return its penalty."""
        n, penalty = len(self.free), splat(0.0, LANES)
        inside = x if n == len(self.corner) else self.inside
        for j in range(0, n, LANES):
            low, high = load(self.low, j, LANES), load(self.high, j, LANES)
            step = gaussian.sigma * load(gaussian.offset, j, LANES) * load(self.sides, j, LANES)
            wanted = load(gaussian.mean, j, LANES) + step
            point = where(wanted > low, where(wanted < high, wanted, high), low)
            excess = (wanted - point) * load(self.penalty_scales, j, LANES)
            penalty += excess * excess
            store(inside, j, point)
        if n < len(self.corner):
            for i in range(n):
                store(x, element(self.free, i), element(inside, i))
        return self.penalty_weight * total(penalty)

    @kernel(allocates=False)
    def move(self, gaussian: Gaussian) -> float:
        """Move the mean by `offset`, let σ grow, and return the largest deviation, in sides."""
        n, before, passed = len(self.free), gaussian.sigma, splat(0.0, LANES)
        gaussian.sigma *= gaussian.growth
        for j in range(0, n, LANES):
            low, high = load(self.low, j, LANES), load(self.high, j, LANES)
            sides = load(self.sides, j, LANES)
            deviations = gaussian.sigma * load(gaussian.deviations, j, LANES)
            mean = load(gaussian.mean, j, LANES) + before * load(gaussian.offset, j, LANES) * sides
            passed += where((mean < low) | (mean > high), splat(1.0, LANES), 0.0)
            low, high = low - FARTHEST * deviations * sides, high + FARTHEST * deviations * sides
            store(gaussian.mean, j, where(mean > low, where(mean < high, mean, high), low))
            unit = where(deviations > LEAST_DEVIATION, deviations, LEAST_DEVIATION) * sides
            store(self.penalty_scales, j, where(unit > 1e-300, 1.0 / unit, 0.0))
        # The weight is in spreads of the scores, of which one variable causes about 1/√n.
        within = 1 - total(passed) / (n + 1)
        cube = within * within * within
        self.penalty_weight = 2 / math.sqrt(n) * cube * cube
        widest = 0.0
        for i in range(n):
            widest = max(widest, element(gaussian.deviations, i))
        return gaussian.sigma * widest
