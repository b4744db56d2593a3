import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.features import FeatureChoice, resolved
from herdlab.algorithms.parts.herds import AnyHerd, herd_cost, new_herd
from herdlab.algorithms.parts.population import Population, Selecting
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class Hea(Algorithm, Selecting, Variant):
    """Berny's herding evolutionary algorithm: herd towards the moments of the best points."""

    learning_rate: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The learning rate α. By default it is e/decay, "
        "or without decay 1/K for K generations.",
    )
    decay: float | None = Field(
        None,
        gt=0,
        description="The time τ over which the rate decays: generation k learns at α·exp(−k/τ). "
        "By default there is no decay, except for K/2 in fixed order when α is not given.",
    )
    weights: Literal["closed_form", "recursion"] = Field(
        "closed_form",
        description="Herding's weights are Δ = t·μ − ΣΦ(x) with the current target μ, or follow "
        "the recursion Δ += μ − Φ(x) that the paper prints.",
    )
    features: FeatureChoice = Field(
        "all",
        description="The products of bits that are herded besides the bits: all pairs, none, "
        "random, band, declared, learned, or index sets. See [Features](features.md).",
    )

    probes: ClassVar = {
        "discrepancy": "‖target moment − the moment of all samples so far‖; "
        "under the recursion, the target is the mean of those so far"
    }

    def schedule(self, generations: int) -> tuple[float, float]:
        """α and τ. The defaults keep k·α_k ≤ 1, beyond which herding loses its target."""
        if self.learning_rate is not None:
            return self.learning_rate, self.decay or math.inf
        if self.permute and not self.decay:
            return 1 / generations, math.inf
        decay = self.decay or generations / 2
        return min(math.e / decay, 1.0), decay

    def estimated_cost(self, n: int) -> SearchCost:
        seconds, size = herd_cost(n, resolved(self.features))
        return SearchCost(seconds, size + 5 * self.population * n, generation=self.population)

    def search(self, evaluator: Evaluator) -> None:
        herd = new_herd(evaluator, self, resolved(self.features), self.selection)
        population, learning = Population(evaluator, self.population), np.zeros(2)
        evaluator.plan(
            lambda: np.copyto(learning, self.schedule(evaluator.horizon(self.population)))
        )
        closed_form = self.weights == "closed_form"
        evolve(evaluator.tally, herd, population, self.selection, learning, closed_form)


@kernel(allocates=False)
def evolve(
    tally: Tally,
    herd: AnyHerd,
    population: Population,
    selection: int,
    learning: np.ndarray,
    closed_form: bool,
) -> None:
    while tally.running:
        herd.populate(population, tally)
        population.rank(selection)
        rate, decay = learning[0], learning[1]
        alpha = rate * math.exp(-(tally.generations + 1) / decay)
        # In closed form, Δ holds t·μ and so moves t times as far as μ. In the recursion it stays.
        herd.learn(population, alpha, herd.count * alpha if closed_form else 0.0)
        tally.end_generation()
