"""The velocities of a swarm's particles, and the rule by which they move.

A step is v = w·v + c_p·r·(p − x) + c_n·r·(n − x), and then x = x + v. Here p is the personal best,
n the neighbourhood best, and each r a fresh uniform draw for each component.
"""

import numpy as np

from herdlab.algorithms.parts.walls import Walls
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, pack, reinterpret, splat, store, where
from herdlab.core.struct import Struct

LANES = 8
REBOUND = -0.5  # the factor on a velocity's component when it meets a reflecting wall


class Velocities(Struct):
    inertia: float
    personal_weight: float
    neighbourhood_weight: float
    limit: float
    walls: Walls
    rows: np.ndarray  # one for each particle
    pool: np.ndarray  # two 32-bit draws for each component

    @kernel(allocates=False)
    def move(
        self, k: int, x: np.ndarray, personal: np.ndarray, guide: np.ndarray, random: Random
    ) -> None:
        """Move particle k, which is at `x`. `guide` is its neighbourhood best."""
        v, pool, limit = self.rows[k], self.pool, self.limit
        low, high = self.walls.low, self.walls.high
        inertia, c_p = self.inertia, self.personal_weight * 2.0**-32
        c_n = self.neighbourhood_weight * 2.0**-32
        random.fill(pool)
        margins = splat(0, LANES)  # gathers the sign bits of the distances to the walls
        for i in range(0, len(low), LANES):
            here = load(x, i, LANES)
            step = inertia * load(v, i, LANES)
            r = convert(load(pool, 2 * i, LANES), np.float64)
            step += c_p * r * (load(personal, i, LANES) - here)
            r = convert(load(pool, 2 * i + LANES, LANES), np.float64)
            step += c_n * r * (load(guide, i, LANES) - here)
            step = where(step < limit, step, limit)
            step = where(step > -limit, step, -limit)
            here += step
            store(v, i, step)
            store(x, i, here)
            margins |= reinterpret(here - load(low, i, LANES), np.int64)
            margins |= reinterpret(load(high, i, LANES) - here, np.int64)
        if pack(margins < 0):
            for i in range(len(low)):
                if not low[i] <= x[i] <= high[i]:
                    x[i] = self.walls.confine(i, x[i])
                    v[i] *= REBOUND if self.walls.reflect else 1.0
