import numpy as np
from numba import njit
from pydantic import Field

import herdlab


class Swaps(herdlab.Algorithm):
    """Flip a few bits at once, and keep the change unless it is worse."""

    most: int = Field(2, ge=1, description="The most bits that one step flips.")

    def search(self, evaluator: herdlab.Evaluator) -> None:
        climb(evaluator.tally, evaluator.new_point(), self.most)


@njit
def climb(tally: herdlab.Tally, x: np.ndarray, most: int) -> None:
    tally.random.bits(x)
    best = tally.score(x)
    while tally.running:
        tally.end_generation()
        y = x.copy()
        for _ in range(1 + tally.random.below(most)):
            y[tally.random.below(len(y))] ^= 1
        score = tally.score(y)
        if score >= best:
            x, best = y, score
