from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally


class LocalSearch(Algorithm):
    """Hill climbing by random single flips, with restarts. A flip or a restart is a generation."""

    patience: Count | None = Field(
        None, description="Rejections in a row before a restart; by default n/2, at least 50."
    )
    strict: bool = Field(True, description="Reject flips that leave the value unchanged.")

    scores_start: ClassVar = True

    def estimated_cost(self, n: int) -> SearchCost:
        return SearchCost(8e-9, bytes=8 * n, flips=1)

    def search(self, evaluator: Evaluator) -> None:
        patience = self.patience or max(evaluator.n // 2, 50)
        climb(evaluator.tally, evaluator.first_bits(), patience, self.strict)


@kernel(allocates=False)
def climb(tally: Tally, x: np.ndarray, patience: int, strict: bool) -> None:
    random = tally.random
    while tally.running:
        score, rejections = tally.start(x), 0
        tally.end_generation()
        while rejections < patience:
            tried = tally.try_flip(random.below(len(x)))
            rejections += 1
            if tried > score or (tried == score and not strict):
                tally.commit()
                score, rejections = tried, 0
            tally.end_generation()
        random.bits(x)
