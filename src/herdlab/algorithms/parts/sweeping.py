"""Annealing in sweeps over the bits, which needs no knowledge of the function's scale."""

import math

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

# The share of worsening flips that are accepted: at first, by the number of sweeps; and at last.
HOTTEST, HEAT_A_SWEEP, COLDEST = 0.2, 0.006, 0.0005
STEERING = 0.02  # how far one flip moves the temperature towards that share


class Sweeping(Struct):
    order: np.ndarray
    flips: int  # at most
    budget: int  # by which the walk must be cold; a timed run revises it under way
    endless: bool  # flips may outrun a timed run's estimate, so only the clock ends the walk

    def __init__(self, n: int) -> None:
        super().__init__(order=np.arange(n))

    @kernel(allocates=False)
    def anneal(self, tally: Tally, x: np.ndarray) -> None:
        """Walk from `x`, while the share of worsening flips that it accepts falls geometrically."""
        random, n, budget = tally.random, len(x), self.budget
        length = min(self.flips, (budget - tally.evaluations) // tally.span)
        if length <= 0 and not self.endless:
            return
        share, cooling = _course(0, max(length, 1), n)
        score, temperature, place, step = tally.start(x), 0.0, 0, 0
        random.shuffle(self.order)
        while step < length or self.endless:
            if self.budget != budget:
                budget = self.budget
                length = step + 1 + max(budget - tally.evaluations, 0) // tally.span
                share, cooling = _course(step, length, n)
            step += 1
            place, share = place + 1 if place + 1 < n else 0, share * cooling
            tried = tally.try_flip(self.order[place])
            accepted, loss = tried >= score, score - tried
            if not accepted and loss < math.inf:
                temperature = temperature or loss / 8
                accepted = metropolis(loss / temperature, random.uniform())
                temperature *= 1 + STEERING * (share - accepted)
            if accepted:
                tally.commit()
                score = tried
        tally.slow_down()


@kernel(allocates=False)
def _course(step: int, length: int, n: int) -> tuple[float, float]:
    """The share to accept at this step, and the factor by which each step lowers it."""
    first = min(HOTTEST, HEAT_A_SWEEP * length / n)
    fall = math.log(min(COLDEST / first, 1.0)) / length
    return first * math.exp(fall * step), math.exp(fall)


@kernel(allocates=False)
def metropolis(cost: float, draw: float) -> bool:
    """draw < exp(−cost). A bound on exp settles most rejections without it."""
    return draw * (1 + cost * (1 + cost * (0.5 + cost * 0.125))) < 1 and draw < math.exp(-cost)
