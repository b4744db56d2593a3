from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.marginals import Marginals
from herdlab.algorithms.parts.population import Population, Selecting
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class Pbil(Algorithm, Selecting):
    """Population-based incremental learning: each bit's probability follows the best points."""

    learning_rate: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The learning rate α; by default 100/K for K generations, at most 0.1.",
    )

    probes: ClassVar = {"probabilities": "each bit's chance of being 1"}

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population
        return SearchCost(2.5e-8 + 4e-10 * n, bytes=(size + 20) * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        def rate() -> float:
            default = min(100 / evaluator.horizon(self.population), 0.1)
            return default if self.learning_rate is None else self.learning_rate

        estimate_marginals(evaluator, self.population, self.selection, rate, margin=0.0)


def estimate_marginals(
    evaluator: Evaluator, size: int, selection: int, rate: Callable[[], float], margin: float
) -> None:
    """The search of PBIL, and of UMDA, which only has other parameters."""
    marginals, population = Marginals(evaluator.n, evaluator.start), Population(evaluator, size)
    evaluator.watch(probabilities=marginals.probabilities)
    planned = np.zeros(1)
    evaluator.plan(lambda: planned.fill(rate()))
    evolve(evaluator.tally, marginals, population, selection, planned, margin)


@kernel(allocates=False)
def evolve(
    tally: Tally,
    marginals: Marginals,
    population: Population,
    selection: int,
    rate: np.ndarray,
    margin: float,
) -> None:
    while tally.running:
        marginals.populate(population, tally)
        population.rank(selection)
        marginals.learn(population, selection, rate[0], margin)
        tally.end_generation()
