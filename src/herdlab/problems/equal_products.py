from typing import Any

import numpy as np
from pydantic import field_validator

from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.component import InstanceSeed, Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.core.simd import element, lane_numbers, load, product, splat, store, where
from herdlab.core.struct import Struct

LARGEST = 1000
LANES = 16  # partial products. Their number decides how the value is rounded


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
        return FunctionCost(self.n, 2e-10 * self.n, flip_seconds=1e-8)

    def build(self) -> Objective:
        numbers = aligned(np.ones(padded(self.n, LANES)), float)
        numbers[: self.n] = self.numbers()
        factors = np.c_[np.ones(len(numbers)), numbers]

        def new_state() -> Products:
            return Products(numbers=numbers, factors=factors, partial=zeros((2, LANES), float))

        return Objective(self.n, False, new_state)


class Products(Struct):
    """Lane l of a partial product holds the numbers l, l + LANES, and so on. A flip changes one."""

    numbers: np.ndarray
    factors: np.ndarray  # 1 and the number, so that a bit chooses between them without a branch
    partial: np.ndarray  # the current point's partial products, for the set and the unset bits

    @kernel(allocates=False)
    def partial_products(self, x: np.ndarray) -> tuple[Any, Any]:
        inside = outside = splat(1.0, LANES)
        for i in range(0, len(x), LANES):
            chosen, numbers = load(x, i, LANES) != 0, load(self.numbers, i, LANES)
            inside = where(chosen, inside * numbers, inside)
            outside = where(chosen, outside, outside * numbers)
        return inside, outside

    @kernel(allocates=False)
    def flipped(self, x: np.ndarray, i: int) -> tuple[Any, Any]:
        """The partial products with bit i flipped."""
        inside = outside = 1.0
        for j in range(i % LANES, len(x), LANES):
            place = 2 * j + ((element(x, j) ^ (j == i)) & 1)
            inside *= element(self.factors, place)
            outside *= element(self.factors, place ^ 1)
        changed, partial = lane_numbers(LANES) == i % LANES, self.partial
        return (
            where(changed, inside, load(partial, 0, LANES)),
            where(changed, outside, load(partial, LANES, LANES)),
        )

    @kernel(allocates=False)
    def keep(self, inside: Any, outside: Any) -> None:
        store(self.partial, 0, inside)
        store(self.partial, LANES, outside)

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return _difference(*self.partial_products(x))

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        inside, outside = self.partial_products(x)
        self.keep(inside, outside)
        return _difference(inside, outside)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return _difference(*self.flipped(x, i))

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.keep(*self.flipped(x, i))


@kernel(allocates=False)
def _difference(inside: Any, outside: Any) -> float:
    return abs(product(inside) - product(outside))
