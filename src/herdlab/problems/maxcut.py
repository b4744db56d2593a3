from typing import Literal, cast

import numpy as np
from pydantic import Field

from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.formats.entries import Entries
from herdlab.formats.matrices import GraphMatrix
from herdlab.formats.quadratic import read_graph
from herdlab.problems.parts.exact import summable
from herdlab.problems.parts.given import FileOrMatrix
from herdlab.problems.parts.quadratic import quadratic, quadratic_cost


class MaxCut(FileOrMatrix):
    """Maximise the weight of the edges between the two sides of a graph's cut."""

    matrix: GraphMatrix | None = Field(
        None, description="The weights, symmetric or one triangle: NumPy, SciPy sparse, or rows."
    )
    format: Literal["auto", "rudy", "edges", "dimacs", "ioh", "matrix_market"] = Field(
        "auto",
        description="The file's format; auto takes the one that the file names, or else rudy.",
    )

    def estimated_cost(self) -> FunctionCost:
        return quadratic_cost(self.file_bytes())

    def build(self) -> Objective:
        edges = read_graph(self.path, self.format) if self.path else self.matrix
        n, i, j, weights = cast(Entries, edges)
        w = summable(weights)
        # An edge is cut by x_i + x_j − 2·x_i·x_j.
        terms = map(np.concatenate, ([i, j, i], [i, j, j], [w, w, -2 * w]))
        return Objective(
            n, True, quadratic(n, *terms), cheap_flips=n // 16, interactions=lambda: np.c_[i, j]
        )
