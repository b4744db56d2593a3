from pathlib import Path
from typing import Literal

from pydantic import Field

from herdlab.core.component import Problem
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.formats.quadratic import read_qubo
from herdlab.problems.parts.exact import summable
from herdlab.problems.parts.quadratic import quadratic, quadratic_cost


class Qubo(Problem):
    """Optimise x'Qx over bits, with Q from a file."""

    path: Path = Field(description="The instance file.")
    format: Literal["orlib", "biqmac", "qbsolv"] = Field(description="Its format.")
    instance: int | None = Field(None, ge=1, description="Which one, in an orlib file of several.")
    maximize: bool | None = Field(None, description="The sense; by default, true for orlib only.")

    def estimated_cost(self) -> FunctionCost:
        return quadratic_cost(self.file_bytes())

    def build(self) -> Objective:
        n, rows, columns, weights = read_qubo(self.path, self.format, self.instance)
        maximize = self.format == "orlib" if self.maximize is None else self.maximize
        states = quadratic(n, rows, columns, summable(weights))
        return Objective(n, maximize, states, cheap_flips=n // 16)
