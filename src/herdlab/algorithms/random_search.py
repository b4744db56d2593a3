from typing import ClassVar

import numpy as np

from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class RandomSearch(Algorithm):
    """Independent uniform points, on bits or in the box. Each is a generation."""

    kinds: ClassVar = ("bits", "reals")

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(2e-8 + 1.5e-10 * n, bytes=24 * n)

    def search(self, evaluator: Evaluator) -> None:
        if evaluator.bounds is None:
            sample_bits(evaluator.tally, evaluator.new_point())
        else:
            sample_box(evaluator.tally, evaluator.new_point(), *map(np.array, evaluator.bounds))


@kernel
def sample_bits(tally: Tally, x: np.ndarray) -> None:
    while tally.running:
        tally.random.bits(x)
        tally.score_in_place(x)
        tally.end_generation()


@kernel
def sample_box(tally: Tally, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    while tally.running:
        for i in range(len(x)):
            x[i] = min(low[i] + tally.random.uniform() * (high[i] - low[i]), high[i])
        tally.score_in_place(x)
        tally.end_generation()
