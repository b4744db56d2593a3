import numpy as np
from pydantic import field_validator

from herdlab.core.arrays import aligned, padded
from herdlab.core.component import InstanceSeed, Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.core.simd import load, product, splat, where
from herdlab.core.struct import Struct

LARGEST = 1000


class EqualProducts(Problem):
    """Split n random numbers in (0, 1) in two, and minimise the difference of the two products."""

    n: Size = 100
    seed: InstanceSeed = 0

    @field_validator("n")
    @classmethod
    def _no_underflow(cls, n: int) -> int:
        if n > LARGEST:
            raise ValueError(f"should be at most {LARGEST}, or the products underflow to a false 0")
        return n

    def numbers(self) -> np.ndarray:
        return Random(self.seed, "instance").uniforms(self.n)

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 2e-10 * self.n)

    def build(self) -> Objective:
        numbers = aligned(np.ones(padded(self.n, 16)), float)
        numbers[: self.n] = self.numbers()
        return Objective(self.n, False, lambda: Products(numbers=numbers))


class Products(Struct):
    numbers: np.ndarray

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        inside = outside = splat(1.0, 16)
        for i in range(0, len(x), 16):
            chosen, numbers = load(x, i, 16) != 0, load(self.numbers, i, 16)
            inside = where(chosen, inside * numbers, inside)
            outside = where(chosen, outside, outside * numbers)
        return abs(product(inside) - product(outside))
