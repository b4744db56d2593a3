import math
from typing import ClassVar

from pydantic import Field

from herdlab.algorithms.hea import Hea
from herdlab.algorithms.parts.features import FeatureChoice, Features, Sets, resolved
from herdlab.algorithms.parts.herds import AnyHerd, herd_cost, is_dense, new_herd
from herdlab.algorithms.parts.polishing import ANNEALED_SHARE, Polisher
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.variant import Variant
from herdlab.algorithms.parts.visited import NewPoints, Visited
from herdlab.core.component import Algorithm, Probability
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.limits import UNLIMITED
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

ALL_PAIRS_UP_TO = 200
DENSE_POPULATION = 10  # the points of a generation, on all pairs
STREAMS = 16  # on other features, a generation has one point from each of this many herds
HIGHEST_RATE = 0.2  # of α; with more, a short run would only sample copies of its first winner


class HeaPlus(Algorithm):
    """An improved permuted spin HEA, followed by a local search from its best point."""

    features: FeatureChoice = Field(
        "auto", description="As for hea. auto is all pairs up to n = 200, and learned ones above."
    )
    turnover: float | None = Field(
        None,
        ge=0,
        description="The learning rate α times the number of generations; by default 3 on all "
        "pairs, and otherwise 10.",
    )
    pull: tuple[Probability, Probability] = Field(
        (0.2, 0.8),
        description="How hard the latest winner pulls the samples, in the first generation and "
        "in the last.",
    )
    polish: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Share of the budget for the local search; by default from 0.9 on small "
        "budgets down to 0.4.",
    )
    mutate: bool = Field(True, description="Let the local search flip several bits at once.")
    merge: bool = Field(True, description="Let the local search merge pairs of points.")
    remember: bool = Field(
        True, description="Look up points that were evaluated before, unless there is noise."
    )

    probes: ClassVar = Hea.probes

    def space(self, n: int) -> Features | Sets:
        return resolved(self.features, auto="all" if n <= ALL_PAIRS_UP_TO else "learned")

    def herded_share(self, evaluations_per_bit: float) -> float:
        if self.polish is not None:
            return 1 - self.polish
        return min(max(0.05 + 0.18 * math.log10(evaluations_per_bit), 0.1), 0.6)

    def estimated_cost(self, n: int) -> SearchCost:
        seconds, size = herd_cost(n, self.space(n), STREAMS)
        herded = self.herded_share(math.inf)
        flips = ANNEALED_SHARE * (1 - herded)
        return SearchCost(5e-8 + herded * seconds, size, flips, generation=STREAMS / herded)

    def search(self, evaluator: Evaluator) -> None:
        n, space, tally = evaluator.n, self.space(evaluator.n), evaluator.tally
        size, streams = (DENSE_POPULATION, 1) if is_dense(space) else (STREAMS, STREAMS)
        turnover = (3 if is_dense(space) else 10) if self.turnover is None else self.turnover
        herd = new_herd(evaluator, Variant(herding="spin", permute=True), space, streams=streams)
        herd.break_ties()
        # Without a local search, nothing could use the evaluations that the memory saves.
        visited = Visited(n, self.remember and not evaluator.noisy and self.polish != 0)
        polisher, schedule = Polisher(evaluator, visited, self.mutate, self.merge), Schedule()

        def plan() -> None:
            # The evaluations of a generation, with its share of the local search.
            cost = size / self.herded_share(evaluator.horizon(size) * size / n)
            schedule.generations = generations = evaluator.horizon(cost)
            schedule.rate = min(turnover / generations, HIGHEST_RATE)
            first, last = (size // streams * pull for pull in self.pull)
            schedule.first_pull, schedule.pull_growth = first, (last - first) / generations
            allowed = evaluator.generation_limit * cost * tally.span  # by a limit on generations
            polisher.end = int(min(evaluator.budget, allowed, UNLIMITED))

        evaluator.plan(plan)
        population = Population(evaluator, size)
        evolve(tally, herd, population, NewPoints(evaluator, size, visited), schedule)
        polisher.polish()
        evaluator.end_generation()


class Schedule(Struct):
    generations: int
    rate: float
    first_pull: float  # w, times the samples that each stream has in a generation
    pull_growth: float


@kernel(allocates=False)
def evolve(
    tally: Tally, herd: AnyHerd, population: Population, new_points: NewPoints, schedule: Schedule
) -> None:
    """Herd for the scheduled generations. The caller ends the last, after its local search."""
    while tally.running:
        herd.sample_rows(population.points)
        new_points.evaluate(tally, population)
        population.rank(1)
        pull = schedule.first_pull + schedule.pull_growth * tally.generations
        herd.learn(population, schedule.rate, pull)
        if tally.generations + 1 >= schedule.generations:
            return
        tally.end_generation()
