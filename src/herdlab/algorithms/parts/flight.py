"""A particle's step: v = w·v + c_p·r·(p − x) + c_n·r·(n − x), then x = x + v."""

import numpy as np

from herdlab.algorithms.parts.walls import Walls
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, pack, splat, store, where
from herdlab.core.struct import Struct

LANES = 8
REBOUND = -0.5  # of the velocity, at a reflecting wall


class Flight(Struct):
    inertia: float
    personal_weight: float
    neighbourhood_weight: float
    limit: float
    walls: Walls
    velocities: np.ndarray
    pool: np.ndarray  # two 32-bit draws for each component

    @kernel(allocates=False)
    def move(
        self, k: int, x: np.ndarray, personal: np.ndarray, guide: np.ndarray, random: Random
    ) -> None:
        v, pool, limit = self.velocities[k], self.pool, self.limit
        low, high = self.walls.low, self.walls.high
        inertia, c_p = self.inertia, self.personal_weight * 2.0**-32
        c_n = self.neighbourhood_weight * 2.0**-32
        random.fill(pool)
        outside = splat(False, LANES)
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
            outside |= (here < load(low, i, LANES)) | (here > load(high, i, LANES))
        if pack(outside):
            for i in range(len(low)):
                if not low[i] <= x[i] <= high[i]:
                    x[i] = self.walls.confine(i, x[i])
                    v[i] *= REBOUND if self.walls.reflect else 1.0
