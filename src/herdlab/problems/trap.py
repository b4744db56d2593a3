from typing import Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.bits import word_at
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import popcount
from herdlab.core.struct import Struct


class Trap(Problem):
    """Maximise a sum of traps: k bits with u ones give k if u = k, and else k − 1 − u."""

    n: Size = 100
    k: int = Field(5, ge=1, le=63, description="Bits in a block; it divides n.")

    @model_validator(mode="after")
    def _whole_blocks(self) -> Self:
        if self.n % self.k:
            raise ValueError(f"n={self.n} should be a multiple of k={self.k}")
        return self

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 2e-10 * self.n, flip_seconds=4e-9)

    def build(self) -> Objective:
        n, k = self.n, self.k
        return Objective(
            n,
            True,
            lambda: TrapBlocks(k=k),
            optimum=n,
            interactions=lambda: np.arange(n).reshape(-1, k),
        )


class TrapBlocks(Struct):
    k: int
    value: int  # of the current point
    tried: int  # the value of the flip just tried

    @kernel(allocates=False)
    def block(self, word: int) -> int:
        """The value of the block in a word's lowest k bits."""
        ones = popcount(word & ((1 << self.k) - 1))
        return self.k if ones == self.k else self.k - 1 - ones

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> int:
        value = 0
        for start in range(0, len(x), self.k):
            value += self.block(word_at(x, start))
        return value

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.value = self.evaluate(x)
        return self.value

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        place = i % self.k
        word = word_at(x, i - place)
        self.tried = self.value - self.block(word) + self.block(word ^ (1 << place))
        return self.tried

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.value = self.tried
