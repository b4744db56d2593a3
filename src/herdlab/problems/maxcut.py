from pathlib import Path

import numpy as np
from pydantic import Field

from herdlab.core.component import Problem
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.formats.quadratic import read_graph
from herdlab.problems.parts.exact import summable
from herdlab.problems.parts.quadratic import quadratic, quadratic_cost


class MaxCut(Problem):
    """Maximise the weight of the edges between the two sides of a graph's cut."""

    path: Path = Field(description="A rudy or Gset file.")

    def estimated_cost(self) -> FunctionCost:
        return quadratic_cost(self.file_bytes())

    def build(self) -> Objective:
        n, i, j, weights = read_graph(self.path)
        w = summable(weights)
        # An edge is cut by x_i + x_j − 2·x_i·x_j.
        terms = map(np.concatenate, ([i, j, i], [i, j, j], [w, w, -2 * w]))
        return Objective(n, True, quadratic(n, *terms), cheap_flips=n // 16)
