import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.algorithms.hea import Hea
from herdlab.algorithms.parts.features import Choice, Features, Sets, resolved
from herdlab.algorithms.parts.herds import AnyHerd, herd_cost, is_dense, new_herd
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sweeping import Sweeping
from herdlab.algorithms.parts.tabu import Tabu
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.component import Algorithm, Count, Probability
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.limits import UNLIMITED
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

ALL_PAIRS_UP_TO = 200
SIZE = 10  # of a generation on all pairs
STREAMS = 16  # and on other features, where each of its points has a stream of its own


class HeaPlus(Algorithm):
    """Permuted spin HEA with its memory and its pull set apart, some winners polished, and a
    final annealing.
    """

    features: Choice = Field(
        "auto", description="As for hea. auto is all pairs up to n = 200, and learned ones above."
    )
    turnover: float | None = Field(
        None,
        ge=0,
        description="α·K: how often the target renews in K generations; 3 on all pairs, else 10.",
    )
    pull: tuple[Probability, Probability] = Field(
        (0.2, 0.8), description="w, towards the latest winner: at the start, and at the end."
    )
    mirror: int = Field(
        2,
        ge=0,
        lt=UNLIMITED,
        description="Generations between tries of a winner's complement, or 0.",
    )
    polish: float = Field(
        0.2, ge=0, lt=1, description="Share of the budget before annealing that is for tabu search."
    )
    rounds: Count = Field(32, description="The most winners that it polishes, evenly spaced.")
    kick: Probability = Field(0.1, description="Chance that a tabu step takes any flip.")
    anneal: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Share of the budget for annealing; from 0.9 on small budgets down to 0.3.",
    )

    probes: ClassVar = Hea.probes

    def space(self, n: int) -> Features | Sets:
        return resolved(self.features, auto="all" if n <= ALL_PAIRS_UP_TO else "learned")

    def annealed_share(self, evaluations_a_bit: float) -> float:
        if self.anneal is not None:
            return self.anneal
        return min(max(1.05 - 0.27 * math.log10(evaluations_a_bit), 0.3), 0.9)

    def estimated_cost(self, n: int) -> SearchCost:
        seconds, size = herd_cost(n, self.space(n), STREAMS)
        herded = (1 - self.polish) * (1 - self.annealed_share(math.inf))
        return SearchCost(herded * seconds, size, flips=1 - herded, generation=STREAMS / herded)

    def search(self, evaluator: Evaluator) -> None:
        n, space = evaluator.n, self.space(evaluator.n)
        size, streams = (SIZE, 1) if is_dense(space) else (STREAMS, STREAMS)
        turnover = (3 if is_dense(space) else 10) if self.turnover is None else self.turnover
        herd = new_herd(evaluator, Variant(herding="spin", permute=True), space, streams=streams)
        herd.break_ties()
        cost, tabu, sweeping = size / (1 - self.polish), Tabu(n, 0, self.kick), Sweeping(n)
        mirrored = 1 / self.mirror if self.mirror else 0
        schedule = Schedule(first_pull=self.pull[0], samples=size // streams, mirror=self.mirror)

        def plan() -> None:
            anneal = self.annealed_share(evaluator.horizon(cost) * cost / n)
            generations = evaluator.horizon((cost + mirrored) / (1 - anneal))
            # A polish is worth its start only if it can try every bit.
            rounds = min(self.rounds, int(generations * (cost - size) / n) + 1)
            schedule.period = max(generations // rounds, 1)
            schedule.rate = min(turnover / generations, 1.0)
            schedule.growth = (self.pull[1] - self.pull[0]) / generations
            tabu.length = int(min(schedule.period * (cost - size), UNLIMITED))
            schedule.generations, sweeping.budget = generations, evaluator.budget
            flips = generations * (cost + mirrored) * anneal / (1 - anneal)
            sweeping.flips = int(min(flips, UNLIMITED))

        evaluator.plan(plan)
        timed = evaluator.timer is not None and evaluator.generation_limit == UNLIMITED
        sweeping.endless = timed and self.anneal != 0
        evolve(evaluator.tally, herd, Population(evaluator, size), tabu, sweeping, schedule)


class Schedule(Struct):
    generations: int  # the last of which ends with the annealing
    period: int  # generations between two polishes
    mirror: int  # and between two complements
    rate: float
    samples: int  # of one stream in a generation
    first_pull: float
    growth: float


@kernel(allocates=False)
def evolve(
    tally: Tally,
    herd: AnyHerd,
    population: Population,
    tabu: Tabu,
    sweeping: Sweeping,
    schedule: Schedule,
) -> None:
    unpolished, annealed = 0, False
    while tally.running:
        herd.populate(population, tally)
        population.rank(1)
        winner = population.points[population.order[0]][: population.n]
        if schedule.mirror and (tally.generations + 1) % schedule.mirror == 0:
            try_complement(tally, winner, population.scores[population.order[0]])
        unpolished += 1
        if tabu.length and unpolished >= schedule.period:
            tabu.polish(tally, winner)
            unpolished = 0
        if not annealed and tally.generations + 1 >= schedule.generations:
            sweeping.anneal(tally, tally.best)
            annealed = True
        pull = schedule.samples * (schedule.first_pull + schedule.growth * tally.generations)
        herd.learn(population, schedule.rate, pull)
        tally.end_generation()


@kernel(allocates=False)
def try_complement(tally: Tally, x: np.ndarray, score: float) -> None:
    """Replace `x` by its complement, if that is better."""
    complement(x)
    if tally.score(x) <= score:
        complement(x)


@kernel(allocates=False)
def complement(x: np.ndarray) -> None:
    for i in range(len(x)):
        x[i] ^= 1
