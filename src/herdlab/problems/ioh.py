from importlib.util import find_spec
from typing import Literal

from pydantic import Field

from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Kind, Objective
from herdlab.problems.parts.function import Function


class Ioh(Problem):
    """A problem of IOHexperimenter's PBO or BBOB suite. It needs the extra `ioh`."""

    suite: Literal["pbo", "bbob"] = Field(description="PBO is on bits, BBOB on reals.")
    function: int = Field(ge=1, le=25, description="Its number in the suite.")
    instance: int = Field(1, ge=1, description="The suite's instance.")
    n: Size

    @property
    def kind(self) -> Kind:
        return "bits" if self.suite == "pbo" else "reals"

    def estimated_cost(self) -> FunctionCost:
        rotated = self.suite == "bbob"
        return FunctionCost(self.n, 2e-6 + 5e-8 * self.n + 1e-9 * rotated * self.n**2)

    def build(self) -> Objective:
        if not find_spec("ioh"):
            raise ValueError("this problem needs the ioh package: pip install ioh")
        import ioh

        suite = getattr(ioh.ProblemClass, self.suite.upper())
        function = ioh.get_problem(self.function, self.instance, self.n, suite)
        return Function.around(function, {}).build()
