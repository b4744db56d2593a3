import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import load, splat, total
from herdlab.core.struct import Struct
from herdlab.problems.parts.box import BoxProblem


class Sphere(BoxProblem):
    """Minimise Σ x_i²."""

    def build(self) -> Objective:
        return self.objective(SphereState, zero_at=0)


class SphereState(Struct):
    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        sums = splat(0.0, 8)
        for i in range(0, len(x), 8):
            here = load(x, i, 8)
            sums += here * here
        return total(sums)
