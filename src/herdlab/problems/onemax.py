import numpy as np

from herdlab.core.component import Problem, Size
from herdlab.core.objective import Objective
from herdlab.problems.parts.unitation import Unitation


class OneMax(Problem):
    """Maximise the number of ones."""

    n: Size = 100

    def build(self) -> Objective:
        values = np.arange(self.n + 1.0)
        return Objective(self.n, True, lambda: Unitation(values=values), optimum=self.n)
