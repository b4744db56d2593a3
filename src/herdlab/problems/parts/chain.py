"""Summation cancellation: Σ|y_k| along the chain y_k = v_k + link(y_{k−1})."""

import numpy as np
from pydantic import field_validator

from herdlab.core.bits import big_endian
from herdlab.core.component import Problem, Size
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

    @kernel
    def step(self, y: float, hundredths: int) -> float:
        """The next y, in units of 1/`unit`."""
        return y + hundredths

    @kernel
    def evaluate(self, x: np.ndarray) -> float:
        y = total = 0.0
        for start in range(0, len(x), BITS):
            y = self.step(y, big_endian(x, start, BITS) - ZERO)
            total += abs(y)
        return total / self.unit

    @kernel
    def follow(self, first: int, changed: int, keep: bool) -> float:
        """The value with one number changed; the chain before it stands."""
        y, total = self.ys[first], self.sums[first]
        for k in range(first, len(self.hundredths)):
            y = self.step(y, changed if k == first else self.hundredths[k])
            total += abs(y)
            if keep:
                self.ys[k + 1], self.sums[k + 1] = y, total
        return total / self.unit

    @kernel
    def flipped(self, i: int) -> int:
        return ((self.hundredths[i // BITS] + ZERO) ^ (ZERO >> i % BITS)) - ZERO

    @kernel
    def start(self, x: np.ndarray) -> float:
        for k in range(len(self.hundredths)):
            self.hundredths[k] = big_endian(x, k * BITS, BITS) - ZERO
        return self.follow(0, self.hundredths[0], True)

    @kernel
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.follow(i // BITS, self.flipped(i), False)

    @kernel
    def commit(self, x: np.ndarray, i: int) -> None:
        self.hundredths[i // BITS] = self.flipped(i)
        self.follow(i // BITS, self.hundredths[i // BITS], True)


class ChainProblem(Problem):
    n: Size = 99

    @field_validator("n")
    @classmethod
    def _whole_numbers(cls, n: int) -> int:
        if n % BITS:
            raise ValueError(f"should be a multiple of {BITS}, the bits in a number")
        return n

    def objective(self, chain: type[Chain], unit: float) -> Objective:
        count = self.n // BITS

        def new_state() -> Chain:
            ys, sums = np.zeros((2, count + 1))
            return chain(unit=unit, hundredths=np.zeros(count, np.int64), ys=ys, sums=sums)

        return Objective(self.n, False, new_state, optimum=0)
