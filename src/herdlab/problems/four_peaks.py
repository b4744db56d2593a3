import numpy as np
from pydantic import Field

from herdlab.core.bits import end_of_ones, start_of_zeros
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.limits import MAX_VARIABLES
from herdlab.core.objective import Objective
from herdlab.problems.leading_ones import Head


class FourPeaks(Problem):
    """Maximise max(leading ones, trailing zeros), plus n if both exceed the threshold."""

    n: Size = 100
    threshold: int = Field(
        10, ge=0, le=MAX_VARIABLES, description="Length that both runs must exceed for the bonus."
    )

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1e-11 * self.n, flip_seconds=2e-9)

    def build(self) -> Objective:
        n, shortest = self.n, self.threshold + 1
        optimum = 2 * n - shortest if 2 * shortest <= n else n
        return Objective(n, True, lambda: Ends(n=n, threshold=self.threshold), optimum=optimum)


class Ends(Head):
    """The state of Four Peaks, which keeps both the leading ones and the trailing zeros."""

    n: int
    threshold: int
    tail_start: int  # where the current point's trailing zeros start

    @kernel(allocates=False)
    def value(self, head: int, tail_start: int) -> float:
        tail = self.n - tail_start
        return max(head, tail) + self.n * (min(head, tail) > self.threshold)

    @kernel(allocates=False)
    def tail_start_after_flip(self, x: np.ndarray, i: int) -> int:
        return start_of_zeros(x, i) if i + 1 == self.tail_start else max(i + 1, self.tail_start)

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return self.value(end_of_ones(x, 0), start_of_zeros(x, self.n))

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.head, self.tail_start = end_of_ones(x, 0), start_of_zeros(x, self.n)
        return self.value(self.head, self.tail_start)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.value(self.head_after_flip(x, i), self.tail_start_after_flip(x, i))

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.head, self.tail_start = self.head_after_flip(x, i), self.tail_start_after_flip(x, i)
