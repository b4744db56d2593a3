from typing import Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.problems.parts.unitation import Unitation


class Jump(Problem):
    """Maximise the number of ones, except that the value is 0 in a gap just short of all ones."""

    n: Size = 100
    gap: int = Field(5, ge=1, description="Flips needed to cross the gap.")

    @model_validator(mode="after")
    def _gap_fits(self) -> Self:
        if self.gap > self.n:
            raise ValueError(f"gap={self.gap} should be at most n={self.n}")
        return self

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 2e-11 * self.n, flip_seconds=2e-9, bytes=8 * self.n)

    def build(self) -> Objective:
        values = np.arange(self.n + 1.0)
        values[self.n - self.gap + 1 : self.n] = 0
        return Objective(self.n, True, lambda: Unitation(values=values), optimum=self.n)
