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
        None,
        ge=1,
        description="The factor by which the inverse temperature β grows at each step of cooling; "
        "by default 1.05, or more on budgets below 4,000.",
    )
    acceptances: Count | None = Field(
        None, description="Worsening flips accepted at each β; by default budget/4,000."
    )
    initial_acceptance: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Chance, at the first β, of accepting an average worsening; by default 0.6, "
        "or 1/(n + 1) from a `start`, so as not to lose it.",
    )
    calibration: Count = Field(
        100, description="How many worsening flips are tried first, to find that average."
    )

    scores_start: ClassVar = True
    probes: ClassVar = {"temperature": "1/β"}

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(1e-8, bytes=8 * n, flips=1)

    def search(self, evaluator: Evaluator) -> None:
        schedule, has_start = CoolingSchedule(), evaluator.start is not None

        def plan() -> None:
            steps = evaluator.horizon(1)
            schedule.trials = steps // 20
            schedule.acceptances = self.acceptances or max(steps // 4000, 1)
            schedule.cooling = self.cooling or 1.05 ** max(4000 / steps, 1)

        evaluator.plan(plan)
        x = evaluator.first_bits() if has_start else evaluator.new_point()
        loss = average_loss(evaluator.tally, x, has_start, self.calibration, schedule)
        acceptance = self.initial_acceptance or (1 / (evaluator.n + 1) if has_start else 0.6)
        schedule.beta = -math.log(acceptance) / loss
        evaluator.watch(temperature=lambda: 1 / schedule.beta)
        anneal(evaluator.tally, x, has_start, schedule)


class CoolingSchedule(Struct):
    """The cooling schedule. A run with a time limit revises it as it goes."""

    trials: int  # the most flips that calibration may try
    beta: float  # the inverse temperature
    cooling: float
    acceptances: int


@kernel(allocates=False)
def average_loss(
    tally: Tally, x: np.ndarray, has_start: bool, wanted: int, schedule: CoolingSchedule
) -> float:
    """The mean loss of worsening flips at `x`, or else at random points; 1 if there is none."""
    total, found, trials, score = 0.0, 0, 0, 0.0
    while trials < schedule.trials and found < wanted:
        if not has_start:
            tally.random.bits(x)
        if not (has_start and trials):
            score = tally.start(x)
        loss = score - tally.try_flip(tally.random.below(len(x)))
        if 0 < loss < math.inf:
            total, found = total + loss, found + 1
        trials += 1
    return total / found if found else 1.0


@kernel(allocates=False)
def anneal(tally: Tally, x: np.ndarray, has_start: bool, schedule: CoolingSchedule) -> None:
    random, accepted = tally.random, 0
    if not has_start:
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
