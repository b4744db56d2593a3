import math
from typing import ClassVar

from pydantic import Field

from herdlab.algorithms.pbil import Pbil, estimate_marginals
from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator


class Umda(Algorithm):
    """Univariate marginal distribution algorithm: sample the selected points' bit frequencies."""

    population: Count | None = Field(
        None, description="Points sampled in a generation; by default √budget, from 10 to 10,000."
    )
    fraction: float = Field(0.25, gt=0, le=1, description="The share of them that is selected.")
    margins: bool = Field(True, description="Keep each probability 1/n away from 0 and 1.")

    probes: ClassVar = Pbil.probes

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population or 10_000
        return SearchCost(6e-8 + 4e-10 * n, bytes=(size + 20) * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        size = self.population or min(max(math.isqrt(evaluator.horizon(1)), 10), 10_000)
        margin = min(1 / evaluator.n, 0.25) if self.margins else 0.0
        estimate_marginals(
            evaluator, size, math.ceil(self.fraction * size), rate=lambda: 1.0, margin=margin
        )
