from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.wheel import spin
from herdlab.core.arrays import aligned
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import mean_gap
from herdlab.core.tally import Tally


class OnePlusOne(Algorithm):
    """The (1+1) EA: mutate one point, and keep the child unless it is worse.

    A child that equals its parent is drawn again, and costs no evaluation.
    """

    mutation: Literal["standard", "heavy_tailed"] = Field(
        "standard",
        description="Flip each bit with chance c/n: for a fixed c, or one drawn from 1 to n/2.",
    )
    strength: float = Field(1, ge=1e-3, description="c, for standard mutation.")
    exponent: float = Field(1.5, gt=1, le=50, description="β: heavy-tailed c has weight 1/c^β.")

    small_steps: ClassVar = True
    scores_start: ClassVar = True

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(6e-8 + 1e-11 * n, bytes=40 * n)

    def search(self, evaluator: Evaluator) -> None:
        n = evaluator.n
        strengths = [self.strength] if self.mutation == "standard" else range(1, max(n // 2, 1) + 1)
        weights = [(k + 1) ** -self.exponent for k in range(len(strengths))]
        wheel = aligned(np.cumsum(weights), float)
        gaps = np.array([mean_gap(min(c / n, 1)) for c in strengths])
        mutate(evaluator.tally, evaluator.first_bits(), np.zeros(n, np.uint32), wheel, gaps)


@kernel(allocates=False)
def mutate(
    tally: Tally, x: np.ndarray, flipped: np.ndarray, wheel: np.ndarray, gaps: np.ndarray
) -> None:
    """`wheel` chooses a mutation rate, and `gaps` has each rate's mean gap between flipped bits."""
    random = tally.random
    score = tally.score_in_place(x)
    tally.recommend()
    tally.end_generation()
    while tally.running:
        count, gap = 0, gaps[spin(wheel, random.uniform())]
        i = random.skip(gap)
        while i < len(x):
            x[i] ^= 1
            flipped[count], count = i, count + 1
            i += 1 + random.skip(gap)
        if count == 0:
            continue
        tried = tally.score_in_place(x)
        if tried >= score:
            score = tried
            tally.recommend()
        else:
            for k in range(count):
                x[flipped[k]] ^= 1
        tally.end_generation()
