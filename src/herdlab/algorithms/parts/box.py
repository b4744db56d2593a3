"""The box, as a normal distribution meets it.

A sample outside is evaluated at the nearest point of the box, and ranked with a penalty. The
penalty fades as the distribution narrows, so that the mean can settle just behind a wall and most
samples lie exactly on it. Fixed variables are left out of the distribution.
"""

import numpy as np

from herdlab.algorithms.parts.blocks import LANES
from herdlab.algorithms.parts.gaussian import Gaussian
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.simd import element, load, splat, store, total, where
from herdlab.core.struct import Struct

FADES_BELOW = 0.004  # a deviation, in sides
FARTHEST = 2.5  # deviations that the mean may lie behind a wall


class Box(Struct):
    corner: np.ndarray  # of all variables; the rest is of the free ones
    free: np.ndarray
    low: np.ndarray
    high: np.ndarray
    sides: np.ndarray
    strictness: np.ndarray  # the penalty's root, for a unit of distance
    inside: np.ndarray

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        free = np.flatnonzero(low < high) if (low < high).any() else np.zeros(1, int)
        super().__init__(
            corner=np.array(low),
            free=free,
            low=aligned(low[free], float),
            high=aligned(high[free], float),
            sides=aligned((high - low)[free], float),
            strictness=zeros(len(free), float),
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
            excess = (wanted - point) * load(self.strictness, j, LANES)
            penalty += excess * excess
            store(inside, j, point)
        if n < len(self.corner):
            for i in range(n):
                store(x, element(self.free, i), element(inside, i))
        return total(penalty) / n

    @kernel(allocates=False)
    def move(self, gaussian: Gaussian) -> float:
        """Move the mean by `offset`, let σ grow, and return the largest deviation, in sides."""
        before, widest = gaussian.sigma, 0.0
        gaussian.sigma *= gaussian.growth
        for j in range(0, len(self.free), LANES):
            sides, deviations = (
                load(self.sides, j, LANES),
                gaussian.sigma * load(gaussian.deviations, j, LANES),
            )
            mean = load(gaussian.mean, j, LANES) + before * load(gaussian.offset, j, LANES) * sides
            low = load(self.low, j, LANES) - FARTHEST * deviations * sides
            high = load(self.high, j, LANES) + FARTHEST * deviations * sides
            store(gaussian.mean, j, where(mean > low, where(mean < high, mean, high), low))
            reach = where(deviations > FADES_BELOW, deviations, FADES_BELOW) * sides
            store(self.strictness, j, where(reach > 1e-300, 1.0 / reach, 0.0))
        for i in range(len(self.free)):
            widest = max(widest, element(gaussian.deviations, i))
        return gaussian.sigma * widest
