from collections.abc import Callable
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.herding import Herd, herding_cost
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import check_size

LARGEST_GENERATION = 4096


class FixedTarget(Algorithm, Variant):
    """Herding without learning, to study it alone. The fixed target is the moments of a Markov
    chain along the bits. Each generation adds a fifth to the samples, and at most 4,096.
    """

    sampler: Literal["herded", "independent"] = Field(
        "herded", description="Herd towards the chain's moments, or draw from the chain itself."
    )
    correlation: float = Field(
        0, ge=-1, le=1, description="The correlation between neighbouring bits."
    )

    probes: ClassVar = {
        "discrepancy": "‖target moment − the moment of all samples so far‖, over bits and pairs"
    }

    def estimated_cost(self, n: int) -> SearchCost:
        seconds, size = herding_cost(n)
        return SearchCost(
            4 * seconds + 2e-5, size + 40 * n * (n + LARGEST_GENERATION), generation=600
        )

    def search(self, evaluator: Evaluator) -> None:
        n, count = evaluator.n, 0
        check_size(f"the moments at n={n}", 8 * n * n)
        powers = np.cumprod(np.r_[1, np.full(n - 1, self.correlation)])
        spins = powers[np.abs(np.subtract.outer(np.arange(n), np.arange(n)))]
        target, sums = (1 + spins) / 4, np.zeros((n, n))  # with the means on their diagonals
        sample = self._sampler(evaluator, spins, target)
        evaluator.watch(discrepancy=lambda: np.sqrt(np.sum(np.triu(sums / count - target) ** 2)))
        while evaluator.running:
            points = evaluator.new_points(min(1 + count // 5, LARGEST_GENERATION))
            sample(points)
            for x in points:
                evaluator.tally.score_in_place(x[:n])
            bits = points[:, :n].astype(float)
            sums += bits.T @ bits  # whole numbers, and so the same with any BLAS
            count += len(points)
            evaluator.end_generation()

    def _sampler(
        self, evaluator: Evaluator, spins: np.ndarray, bits: np.ndarray
    ) -> Callable[[np.ndarray], None]:
        """A function that fills rows with samples, given the pair moments of spins and of bits."""
        n = evaluator.n
        if self.sampler == "herded":
            herd = Herd(n, self, evaluator.random)
            herd.aim(*((0, spins) if self.herding == "spin" else (0.5, bits)))
            return herd.sample_rows
        flip_chances = np.r_[0.5, np.full(n - 1, (1 - self.correlation) / 2)]

        def draw(points: np.ndarray) -> None:
            flips = evaluator.random.uniforms(len(points) * n).reshape(-1, n) < flip_chances
            points[:, :n] = np.logical_xor.accumulate(flips, axis=1)

        return draw
