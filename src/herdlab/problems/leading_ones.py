import numpy as np

from herdlab.core.bits import end_of_ones
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.struct import Struct


class LeadingOnes(Problem):
    """Maximise the number of ones before the first zero."""

    n: Size = 100

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1e-11 * self.n, flip_seconds=2e-9)

    def build(self) -> Objective:
        return Objective(self.n, True, Head, optimum=self.n)


class Head(Struct):
    """The state of LeadingOnes."""

    head: int  # how many ones the current point starts with

    @kernel(allocates=False)
    def head_after_flip(self, x: np.ndarray, i: int) -> int:
        return end_of_ones(x, i + 1) if i == self.head else min(i, self.head)

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return end_of_ones(x, 0)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.head = end_of_ones(x, 0)
        return self.head

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.head_after_flip(x, i)

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.head = self.head_after_flip(x, i)
