"""Tabu search by single flips, which polishes a point."""

import numpy as np

from herdlab.core.arrays import copy
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

SHORTEST_TENURE, TENURE_SPREAD = 0.02, 0.08  # steps for which a flipped bit is tabu, over n


class Tabu(Struct):
    length: int  # flips tried in one polish
    kick: float
    order: np.ndarray
    free_from: np.ndarray  # the step at which each bit may be flipped again
    step: int
    place: int  # in `order`, which the steps go through in turn

    def __init__(self, n: int, length: int, kick: float) -> None:
        super().__init__(length=length, kick=kick, order=np.arange(n), free_from=np.zeros(n, int))

    @kernel(allocates=False)
    def polish(self, tally: Tally, x: np.ndarray) -> None:
        """Replace `x` by the best point of a walk from it."""
        random, n = tally.random, len(x)
        score = best = tally.start(x)
        random.shuffle(self.order)
        self.step += n  # frees every bit
        end = tally.evaluations + self.length * tally.span
        while tally.evaluations < end:
            self.step += 1
            i, score = self.choose(tally, score, random.uniform() < self.kick)
            tally.commit()
            tenure = int(SHORTEST_TENURE * n) + random.below(int(TENURE_SPREAD * n) + 1)
            self.free_from[i] = self.step + 1 + tenure
            if score >= best:
                best = score
                copy(x, tally.current)
        tally.slow_down()

    @kernel(allocates=False)
    def choose(self, tally: Tally, score: float, any_will_do: bool) -> tuple[int, float]:
        """Try free flips up to the first that improves, or else settle for the least bad."""
        chosen, chosen_score, n = -1, score, len(self.order)
        for _ in range(n):
            self.place = self.place + 1 if self.place + 1 < n else 0
            i = self.order[self.place]
            if self.free_from[i] <= self.step:
                tried = tally.try_flip(i)
                if tried > score or any_will_do:
                    return i, tried
                if chosen < 0 or tried > chosen_score:
                    chosen, chosen_score = i, tried
        return chosen, tally.try_flip(chosen)  # only the flip just tried can be committed
