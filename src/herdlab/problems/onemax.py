import numpy as np

from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.problems.parts.unitation import Unitation


class OneMax(Problem):
    """Maximise the number of ones."""

    n: Size = 100

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 2e-11 * self.n, flip_seconds=2e-9, bytes=8 * self.n)

    def build(self) -> Objective:
        values = np.arange(self.n + 1.0)
        return Objective(self.n, True, lambda: Unitation(values=values), optimum=self.n)
