"""The velocities of a swarm's particles, and the rule by which they move.

A step is v = w·v + c_p·r·(p − x) + c_n·r·(n − x), and then x = x + v. Here p is the personal best,
n the neighbourhood best, and each r a fresh uniform draw for each component.
"""

import numpy as np

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.walls import Walls
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import convert, element, load, pack, reinterpret, splat, store, where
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
        self,
        swarm: Population,
        bests: Population,
        guides: np.ndarray,
        chosen: np.ndarray,
        random: Random,
    ) -> None:
        """Move every particle. The neighbourhood best of particle k is `guides[chosen[k]]`."""
        x, v, pool, width = swarm.points, self.rows, self.pool, self.rows.shape[1]
        inertia, limit, low, high = self.inertia, self.limit, self.walls.low, self.walls.high
        c_p, c_n = self.personal_weight * 2.0**-32, self.neighbourhood_weight * 2.0**-32
        for k in range(swarm.size):
            own, guide = k * width, element(chosen, k) * width
            random.fill(pool)
            for i in range(0, len(low), LANES):
                here = load(x, own + i, LANES)
                step = inertia * load(v, own + i, LANES)
                r = convert(load(pool, 2 * i, LANES), np.float64)
                step += c_p * r * (load(bests.points, own + i, LANES) - here)
                r = convert(load(pool, 2 * i + LANES, LANES), np.float64)
                step += c_n * r * (load(guides, guide + i, LANES) - here)
                step = where(step < limit, step, limit)
                store(v, own + i, where(step > -limit, step, -limit))
        # A loop of its own is quicker, since the CPU overlaps short chains of operations better.
        for k in range(swarm.size):
            own, margins = k * width, splat(0, LANES)  # negative if any distance to a wall is
            for i in range(0, len(low), LANES):
                here = load(x, own + i, LANES) + load(v, own + i, LANES)
                store(x, own + i, here)
                margins |= reinterpret(here - load(low, i, LANES), np.int64)
                margins |= reinterpret(load(high, i, LANES) - here, np.int64)
            if pack(margins < 0):
                for i in range(len(low)):
                    if not low[i] <= x[k, i] <= high[i]:
                        x[k, i] = self.walls.confine(i, x[k, i])
                        v[k, i] *= REBOUND if self.walls.reflect else 1.0
