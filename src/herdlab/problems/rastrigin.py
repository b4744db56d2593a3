import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import load, splat, total
from herdlab.core.struct import Struct
from herdlab.core.trigonometry import versine
from herdlab.problems.parts.box import BoxProblem


class Rastrigin(BoxProblem):
    """Minimise Σ x_i² − 10 cos 2πx_i + 10."""

    def build(self) -> Objective:
        return self.objective(RastriginState, zero_at=0)


class RastriginState(Struct):
    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        sums = splat(0.0, 16)
        for i in range(0, len(x), 16):
            here = load(x, i, 16)
            sums += here * here + 10.0 * versine(2 * np.pi * here)
        return total(sums)
