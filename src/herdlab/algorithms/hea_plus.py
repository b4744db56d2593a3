from typing import ClassVar

from pydantic import Field

from herdlab.algorithms.hea import Hea
from herdlab.algorithms.parts.herding import Herd, Variant, herding_cost
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.tabu import Tabu
from herdlab.core.component import Algorithm, Count, Probability
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.limits import UNLIMITED
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

SIZE = 10


class HeaPlus(Algorithm):
    """Permuted spin HEA with its memory and its pull set apart, and some winners polished."""

    turnover: float = Field(
        3, ge=0, description="α·K: how often the target renews in K generations."
    )
    pull: tuple[Probability, Probability] = Field(
        (0.2, 0.8), description="w, towards the latest winner: at the start, and at the end."
    )
    polish: float = Field(0.4, ge=0, lt=1, description="Share of the budget for tabu search.")
    rounds: Count = Field(16, description="Winners that it polishes, evenly spaced.")
    kick: Probability = Field(0.1, description="Chance that a tabu step takes any flip.")

    probes: ClassVar = Hea.probes

    def estimated_cost(self, n: int) -> SearchCost:
        seconds, size = herding_cost(n)
        herded = 1 - self.polish
        return SearchCost(herded * seconds, size, flips=self.polish, generation=SIZE / herded)

    def search(self, evaluator: Evaluator) -> None:
        n, cost = evaluator.n, SIZE / (1 - self.polish)
        herd = Herd(n, Variant(herding="spin", permute=True), evaluator.random)
        herd.aim_near(evaluator.start)
        herd.break_ties()
        evaluator.watch(discrepancy=herd.discrepancy)
        tabu, schedule = Tabu(n, 0, self.kick), Schedule(first_pull=self.pull[0])

        def plan() -> None:
            generations = evaluator.horizon(cost)
            schedule.period = max(generations // self.rounds, 1)
            schedule.rate = min(self.turnover / generations, 1.0)
            schedule.growth = (self.pull[1] - self.pull[0]) / generations
            tabu.length = int(min(schedule.period * (cost - SIZE), UNLIMITED))

        evaluator.plan(plan)
        evolve(evaluator.tally, herd, Population(evaluator, SIZE), tabu, schedule)


class Schedule(Struct):
    period: int  # generations between two polishes
    rate: float
    first_pull: float
    growth: float


@kernel
def evolve(
    tally: Tally, herd: Herd, population: Population, tabu: Tabu, schedule: Schedule
) -> None:
    unpolished = 0
    while tally.running:
        herd.populate(population, tally)
        population.rank(1)
        unpolished += 1
        if tabu.length and unpolished >= schedule.period:
            tabu.polish(tally, population.points[population.order[0]][: population.n])
            unpolished = 0
        pull = SIZE * (schedule.first_pull + schedule.growth * tally.generations)
        herd.learn(population, schedule.rate, pull)
        tally.end_generation()
