import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class Annealing(Algorithm):
    """Simulated annealing by single flips, with geometric cooling. A flip is a generation."""

    cooling: float | None = Field(
        None, ge=1, description="Ratio of successive β; 1.05, or more on budgets below 4,000."
    )
    acceptances: Count | None = Field(
        None, description="Worsening flips accepted at each β; by default budget/4,000."
    )
    initial_acceptance: float = Field(
        0.6, gt=0, lt=1, description="Chance, at the first β, of accepting an average worsening."
    )
    calibration: Count = Field(100, description="Worsening flips from which that average comes.")

    probes: ClassVar = {"temperature": "1/β"}

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(1e-8, bytes=8 * n, flips=1)

    def search(self, evaluator: Evaluator) -> None:
        steps, x = evaluator.horizon(1), evaluator.new_point()
        acceptances = self.acceptances or max(steps // 4000, 1)
        cooling = self.cooling or 1.05 ** max(4000 / steps, 1)
        loss = average_loss(evaluator.tally, x, self.calibration, steps // 20)
        beta = np.array([-math.log(self.initial_acceptance) / loss])
        evaluator.watch(temperature=lambda: 1 / beta[0])
        anneal(evaluator.tally, x, beta, cooling, acceptances)


@kernel
def average_loss(tally: Tally, x: np.ndarray, wanted: int, trials: int) -> float:
    """The mean loss of worsening flips at random points, or 1 if the trials find none."""
    total, found = 0.0, 0
    while trials and found < wanted:
        tally.random.bits(x)
        loss = tally.start(x) - tally.try_flip(tally.random.below(len(x)))
        if 0 < loss < math.inf:
            total, found = total + loss, found + 1
        trials -= 1
    return total / found if found else 1.0


@kernel
def anneal(tally: Tally, x: np.ndarray, beta: np.ndarray, cooling: float, acceptances: int) -> None:
    random, accepted = tally.random, 0
    random.bits(x)
    score = tally.start(x)
    tally.end_generation()
    while tally.running:
        tried = tally.try_flip(random.below(len(x)))
        if tried >= score or _metropolis(beta[0] * (score - tried), random.uniform()):
            tally.commit()
            accepted += tried < score
            score = tried
            if accepted == acceptances:
                beta[0], accepted = beta[0] * cooling, 0
        tally.end_generation()


@kernel
def _metropolis(cost: float, draw: float) -> bool:
    """draw < exp(−cost). A bound on exp settles most rejections without it."""
    return draw * (1 + cost * (1 + cost * (0.5 + cost * 0.125))) < 1 and draw < math.exp(-cost)
