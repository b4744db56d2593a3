import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.sweeping import metropolis
from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class Annealing(Algorithm):
    """Simulated annealing by single flips, with geometric cooling. A flip is a generation."""

    cooling: float | None = Field(
        None, ge=1, description="Ratio of successive β; 1.05, or more on budgets below 4,000."
    )
    acceptances: Count | None = Field(
        None, description="Worsening flips accepted at each β; by default budget/4,000."
    )
    initial_acceptance: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Chance, at the first β, of accepting an average worsening; by default 0.6, "
        "or 1/(n + 1) from a `start`, which more would melt.",
    )
    calibration: Count = Field(100, description="Worsening flips from which that average comes.")

    scores_start: ClassVar = True
    probes: ClassVar = {"temperature": "1/β"}

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(1e-8, bytes=8 * n, flips=1)

    def search(self, evaluator: Evaluator) -> None:
        schedule, given = Schedule(), evaluator.start is not None

        def plan() -> None:
            steps = evaluator.horizon(1)
            schedule.trials = steps // 20
            schedule.acceptances = self.acceptances or max(steps // 4000, 1)
            schedule.cooling = self.cooling or 1.05 ** max(4000 / steps, 1)

        evaluator.plan(plan)
        x = evaluator.first_bits() if given else evaluator.new_point()
        loss = average_loss(evaluator.tally, x, given, self.calibration, schedule)
        acceptance = self.initial_acceptance or (1 / (evaluator.n + 1) if given else 0.6)
        schedule.beta = -math.log(acceptance) / loss
        evaluator.watch(temperature=lambda: 1 / schedule.beta)
        anneal(evaluator.tally, x, given, schedule)


class Schedule(Struct):
    trials: int  # the most that calibration may take
    beta: float
    cooling: float
    acceptances: int


@kernel(allocates=False)
def average_loss(
    tally: Tally, x: np.ndarray, given: bool, wanted: int, schedule: Schedule
) -> float:
    """The mean loss of worsening flips at the given or at random points; 1 if there is none."""
    total, found, trials, score = 0.0, 0, 0, 0.0
    while trials < schedule.trials and found < wanted:
        if not given:
            tally.random.bits(x)
        if not (given and trials):
            score = tally.start(x)
        loss = score - tally.try_flip(tally.random.below(len(x)))
        if 0 < loss < math.inf:
            total, found = total + loss, found + 1
        trials += 1
    return total / found if found else 1.0


@kernel(allocates=False)
def anneal(tally: Tally, x: np.ndarray, given: bool, schedule: Schedule) -> None:
    random, accepted = tally.random, 0
    if not given:
        random.bits(x)
    score = tally.start(x)
    tally.end_generation()
    while tally.running:
        tried = tally.try_flip(random.below(len(x)))
        if tried >= score or metropolis(schedule.beta * (score - tried), random.uniform()):
            tally.commit()
            accepted += tried < score
            score = tried
            if accepted >= schedule.acceptances:
                schedule.beta, accepted = schedule.beta * schedule.cooling, 0
        tally.end_generation()
