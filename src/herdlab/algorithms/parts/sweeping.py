"""Simulated annealing in sweeps over the bits, which needs no knowledge of the function's scale.

The schedule sets the share of worsening flips to accept, and the temperature is adapted to it.
"""

import math

import numpy as np

from herdlab.algorithms.parts.visited import Visited
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

# The first share grows with the number of sweeps, since a short walk cannot recover from much heat.
SHARE_PER_SWEEP, HIGHEST_SHARE, LAST_SHARE = 0.008, 0.25, 0.0005
ADAPTATION = 0.05  # the relative fall of the temperature when a worsening flip is accepted
REHEATING = 0.2  # its relative rise over a sweep of known points, which lets the walk leave them


class Sweeping(Struct):
    visited: Visited
    order: np.ndarray

    def __init__(self, n: int, visited: Visited) -> None:
        super().__init__(visited=visited, order=np.arange(n))

    @kernel(allocates=False)
    def anneal(self, tally: Tally, x: np.ndarray, flips: int) -> None:
        """Walk from `x` until `flips` flips have been evaluated. It ends at `tally.current`."""
        random, visited, n = tally.random, self.visited, len(x)
        share = min(HIGHEST_SHARE, SHARE_PER_SWEEP * flips / n)
        cooling = math.exp(math.log(min(LAST_SHARE / share, 1.0)) / flips)
        code, temperature, place, reheating = visited.hash_of(x), 0.0, 0, 1 + REHEATING / n
        score = visited.remember(code, tally.start(x))
        random.shuffle(self.order)
        while flips > 0:
            place = place + 1 if place + 1 < n else 0
            i, draw = self.order[place], random.uniform()
            neighbour = code ^ visited.keys[i]
            known = visited.knows(neighbour)
            if known:
                tried, temperature = visited.recall(neighbour), temperature * reheating
            else:
                tried = visited.remember(neighbour, tally.try_flip(i))
            accepted, loss = tried >= score, score - tried
            if not accepted and loss < math.inf:
                temperature = temperature or loss / 8
                accepted = metropolis(loss / temperature, draw)
                temperature *= 1 + ADAPTATION * (share - accepted)
            if accepted:
                if known:  # only a flip that has just been evaluated can be committed
                    tally.try_flip(i)
                tally.commit()
                score, code = tried, neighbour
            if accepted or not known:
                flips, share = flips - 1, share * cooling
        tally.slow_down()


@kernel(allocates=False)
def metropolis(cost: float, draw: float) -> bool:
    """Whether draw < exp(−cost). A cheap bound on exp settles most rejections."""
    return draw * (1 + cost * (1 + cost * (0.5 + cost * 0.125))) < 1 and draw < math.exp(-cost)
