import numpy as np

from herdlab.core.arrays import aligned
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import load, product, splat, total
from herdlab.core.struct import Struct
from herdlab.core.trigonometry import versine
from herdlab.problems.parts.box import BoxProblem


class Griewank(BoxProblem):
    """Minimise 1 + Σ x_i²/4000 − Π cos(x_i/√i)."""

    def build(self) -> Objective:
        frequencies = aligned(1 / np.sqrt(np.arange(1, self.n + 1)), float)
        return self.objective(lambda: GriewankState(frequencies=frequencies), zero_at=0)


class GriewankState(Struct):
    frequencies: np.ndarray

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        squares, cosines = splat(0.0, 16), splat(1.0, 16)
        for i in range(0, len(x), 16):
            here = load(x, i, 16)
            squares += here * here
            cosines *= 1.0 - versine(here * load(self.frequencies, i, 16))
        return total(squares) / 4000 + (1.0 - product(cosines))
