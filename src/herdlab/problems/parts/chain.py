"""Summation cancellation: Σ|y_k| along the chain y_k = v_k + link(y_{k−1})."""

import numpy as np
from pydantic import field_validator

from herdlab.core.bits import big_endian
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.struct import Struct

BITS = 9
ZERO = 2 ** (BITS - 1)


class Chain(Struct):
    unit: float
    hundredths: np.ndarray  # of the current point, as are y and the sum before each of them
    ys: np.ndarray
    sums: np.ndarray
    tried: np.ndarray  # y after each number, as far as the flip just tried reaches
    tried_end: int

    @kernel
    def step(self, y: float, hundredths: int) -> float:
        """The next y, in units of 1/`unit`."""
        return y + hundredths

    @kernel
    def evaluate(self, x: np.ndarray) -> float:
        y = self.step(0.0, big_endian(x, 0, BITS) - ZERO)
        total = abs(y)
        for start in range(BITS, len(x), BITS):
            y = self.step(y, big_endian(x, start, BITS) - ZERO)
            total += abs(y)
        return total / self.unit

    @kernel
    def follow(self, first: int, changed: int) -> float:
        """The value with one number changed. The chain before it stands."""
        ys, tried, hundredths = self.ys, self.tried, self.hundredths
        y = tried[first] = self.step(ys[first], changed)
        total, k = self.sums[first] + abs(y), first + 1
        while k < len(hundredths) and y != ys[k]:
            y = tried[k] = self.step(y, hundredths[k])
            total, k = total + abs(y), k + 1
        self.tried_end = k
        for rest in range(k + 1, len(ys)):  # the change has died out
            total += abs(ys[rest])
        return total / self.unit

    @kernel
    def keep(self, first: int) -> None:
        """Make the chain just followed the current one."""
        for k in range(first, len(self.hundredths)):
            if k < self.tried_end:
                self.ys[k + 1] = self.tried[k]
            self.sums[k + 1] = self.sums[k] + abs(self.ys[k + 1])

    @kernel
    def flipped(self, i: int) -> int:
        return ((self.hundredths[i // BITS] + ZERO) ^ (ZERO >> i % BITS)) - ZERO

    @kernel
    def start(self, x: np.ndarray) -> float:
        for k in range(len(self.hundredths)):
            self.hundredths[k] = big_endian(x, k * BITS, BITS) - ZERO
            self.ys[k + 1] = np.nan
        value = self.follow(0, self.hundredths[0])
        self.keep(0)
        return value

    @kernel
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.follow(i // BITS, self.flipped(i))

    @kernel
    def commit(self, x: np.ndarray, i: int) -> None:
        self.hundredths[i // BITS] = self.flipped(i)
        self.keep(i // BITS)


class ChainProblem(Problem):
    n: Size = 99

    @field_validator("n")
    @classmethod
    def _whole_numbers(cls, n: int) -> int:
        if n % BITS:
            raise ValueError(f"should be a multiple of {BITS}, the bits in a number")
        return n

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 6e-10 * self.n, flip_seconds=2e-10 * self.n, bytes=8 * self.n)

    def objective(self, chain: type[Chain], unit: float) -> Objective:
        count = self.n // BITS

        def new_state() -> Chain:
            ys, sums, tried = np.zeros((3, count + 1))
            return chain(
                unit=unit, hundredths=np.zeros(count, np.int64), ys=ys, sums=sums, tried=tried
            )

        return Objective(self.n, False, new_state, optimum=0)
