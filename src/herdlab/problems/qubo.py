from typing import Literal, cast

import numpy as np
from pydantic import Field

from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.formats.entries import Entries
from herdlab.formats.matrices import FormMatrix
from herdlab.formats.quadratic import read_qubo
from herdlab.problems.parts.exact import summable
from herdlab.problems.parts.given import FileOrMatrix
from herdlab.problems.parts.quadratic import quadratic, quadratic_cost

Format = Literal["auto", "orlib", "biqmac", "mqlib", "qbsolv", "coo", "dense", "matrix_market"]


class Qubo(FileOrMatrix):
    """Optimise x'Qx over bits, with Q from a file or a matrix."""

    matrix: FormMatrix | None = Field(None, description="Q itself: NumPy, SciPy sparse, or rows.")
    format: Format = Field("auto", description="The file's format, unless the file names it.")
    instance: int | None = Field(None, ge=1, description="Which one, in an orlib file of several.")
    maximize: bool | None = Field(
        None, description="The sense; by default, true for orlib and mqlib only."
    )

    def estimated_cost(self) -> FunctionCost:
        return quadratic_cost(self.file_bytes())

    def build(self) -> Objective:
        entries = read_qubo(self.path, self.format, self.instance) if self.path else self.matrix
        n, rows, columns, weights = cast(Entries, entries)
        maximize = self.format in ("orlib", "mqlib") if self.maximize is None else self.maximize
        states = quadratic(n, rows, columns, summable(weights))
        return Objective(
            n, maximize, states, cheap_flips=n // 16, interactions=lambda: np.c_[rows, columns]
        )
