from typing import ClassVar

from pydantic import Field

from herdlab.algorithms.parts.marginals import Marginals
from herdlab.algorithms.parts.population import Population, Selecting
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class Pbil(Algorithm, Selecting):
    """Population-based incremental learning: each bit's probability follows the selected."""

    learning_rate: float | None = Field(
        None, ge=0, le=1, description="α; by default 100/K for K generations, at most 0.1."
    )

    probes: ClassVar = {"probabilities": "each bit's chance of being 1"}

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population
        return SearchCost(2.5e-8 + 4e-10 * n, bytes=(size + 20) * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        rate = self.learning_rate
        if rate is None:
            rate = min(100 / evaluator.horizon(self.population), 0.1)
        estimate(evaluator, self.population, self.selection, rate, margin=0.0)


def estimate(evaluator: Evaluator, size: int, selection: int, rate: float, margin: float) -> None:
    """UMDA is this loop too, with other numbers."""
    marginals, population = Marginals(evaluator.n), Population(evaluator, size)
    evaluator.watch(probabilities=marginals.probabilities)
    _estimate(evaluator.tally, marginals, population, selection, rate, margin)


@kernel
def _estimate(
    tally: Tally,
    marginals: Marginals,
    population: Population,
    selection: int,
    rate: float,
    margin: float,
) -> None:
    while tally.running:
        marginals.populate(population, tally)
        population.rank(selection)
        marginals.learn(population, selection, rate, margin)
        tally.end_generation()
