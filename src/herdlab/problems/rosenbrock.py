import numpy as np
from pydantic import Field

from herdlab.core.kernel import kernel
from herdlab.core.limits import MAX_VARIABLES
from herdlab.core.objective import Objective
from herdlab.core.simd import lane_numbers, load, splat, total, where
from herdlab.core.struct import Struct
from herdlab.problems.parts.box import BoxProblem


class Rosenbrock(BoxProblem):
    """Minimise Σ 100(x_i² − x_{i+1})² + (1 − x_i)²."""

    n: int = Field(30, ge=2, le=MAX_VARIABLES, description="Number of variables.")

    def build(self) -> Objective:
        return self.objective(RosenbrockState, zero_at=1)


class RosenbrockState(Struct):
    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        sums = splat(0.0, 8)
        for i in range(0, len(x) - 1, 8):
            here = load(x, i, 8)
            across, along = here * here - load(x, i + 1, 8), 1.0 - here
            terms = 100.0 * across * across + along * along
            sums += terms if i + 8 < len(x) else where(lane_numbers(8) < len(x) - 1 - i, terms, 0.0)
        return total(sums)
