"""Summation cancellation: Σ|y_k| along the chain y_k = v_k + g(y_{k−1}).

Each number v_k is coded in 9 bits, and g is the identity or the sine.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from herdlab.core.bits import word_at
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.struct import Struct

BITS = 9
# What each of a number's bits adds to it, in hundredths, and the number with none set.
CODINGS = {
    "offset": ([256, 128, 64, 32, 16, 8, 4, 2, 1], -256),
    "twos_complement": ([-256, 1, 2, 4, 8, 16, 32, 64, 128], 0),
}


class Chain(Struct):
    """The chain in which g is the identity. A flip changes it only from its own number on."""

    unit: float  # y is held multiplied by this
    at_zero: float  # the value given for a sum of 0
    numbers: np.ndarray  # in hundredths, by their bits, the first in the lowest place
    codes: np.ndarray  # the bits of the current point's numbers
    hundredths: np.ndarray  # the current point's numbers
    ys: np.ndarray  # y before each of them
    sums: np.ndarray  # Σ|y| before each of them
    tried: np.ndarray  # y after each number, as far as the flip just tried reaches
    tried_end: int
    # A search that is stuck tries the same flips again and again, so their values are kept.
    moves: int  # how often the current point has changed
    flip_values: np.ndarray
    flip_moves: np.ndarray  # `moves` at the time when each flip's value was computed
    followed: int  # the flip that `tried` belongs to

    @kernel(allocates=False)
    def step(self, y: float, hundredths: int) -> float:
        """The next y, in units of 1/`unit`."""
        return y + hundredths

    @kernel(allocates=False)
    def value(self, total: float) -> float:
        return total / self.unit if total else self.at_zero

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        y = self.step(0.0, self.numbers[_code(x, 0)])
        total = abs(y)
        for start in range(BITS, len(x), BITS):
            y = self.step(y, self.numbers[_code(x, start)])
            total += abs(y)
        return self.value(total)

    @kernel(allocates=False)
    def follow(self, first: int, changed: int) -> float:
        """The value if the number at `first` is `changed`. The chain before it stays the same."""
        ys, tried, hundredths = self.ys, self.tried, self.hundredths
        y = tried[first] = self.step(ys[first], changed)
        total, k = self.sums[first] + abs(y), first + 1
        while k < len(hundredths) and y != ys[k]:
            y = tried[k] = self.step(y, hundredths[k])
            total, k = total + abs(y), k + 1
        self.tried_end = k
        for rest in range(k + 1, len(ys)):  # from here on, y is the same as before
            total += abs(ys[rest])
        return self.value(total)

    @kernel(allocates=False)
    def keep(self, first: int) -> None:
        """Make the chain just followed the current one."""
        self.moves += 1
        for k in range(first, len(self.hundredths)):
            if k < self.tried_end:
                self.ys[k + 1] = self.tried[k]
            self.sums[k + 1] = self.sums[k] + abs(self.ys[k + 1])

    @kernel(allocates=False)
    def flipped(self, i: int) -> int:
        """The number that holds bit i, with this bit flipped."""
        return self.numbers[self.codes[i // BITS] ^ 1 << i % BITS]

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        for k in range(len(self.hundredths)):
            self.codes[k] = _code(x, k * BITS)
            self.hundredths[k] = self.numbers[self.codes[k]]
            self.ys[k + 1] = np.nan
        value = self.follow(0, self.hundredths[0])
        self.keep(0)
        return value

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        if self.flip_moves[i] != self.moves:
            self.flip_values[i] = self.follow(i // BITS, self.flipped(i))
            self.flip_moves[i], self.followed = self.moves, i
        return self.flip_values[i]

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        if self.followed != i:
            self.follow(i // BITS, self.flipped(i))
        self.hundredths[i // BITS] = self.flipped(i)
        self.codes[i // BITS] ^= 1 << i % BITS
        self.keep(i // BITS)


@kernel(allocates=False)
def _code(x: np.ndarray, start: int) -> int:
    return word_at(x, start) & (1 << BITS) - 1


class ChainProblem(Problem):
    """The parameters that both kinds of cancellation share."""

    n: Size = 99
    coding: Literal["offset", "twos_complement"] = Field(
        "offset",
        description="How 9 bits give a number. With offset, they are an unsigned number less 256, "
        "from the highest bit on. With twos_complement, as in HNCO, the sign bit comes first, and "
        "then the others from the lowest on.",
    )
    bar_optimum: bool = Field(False, description="Give the one optimal point the value infinity.")

    @field_validator("n")
    @classmethod
    def _whole_numbers(cls, n: int) -> int:
        if n % BITS:
            raise ValueError(f"should be a multiple of {BITS}, the bits in a number")
        return n

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 6e-10 * self.n, flip_seconds=2e-10 * self.n, bytes=24 * self.n)

    def objective(self, chain: type[Chain], unit: float) -> Objective:
        count, (worths, none_set) = self.n // BITS, CODINGS[self.coding]
        numbers = (np.arange(2**BITS)[:, None] >> np.arange(BITS) & 1) @ worths + none_set
        shared = {"unit": unit, "numbers": numbers, "at_zero": math.inf if self.bar_optimum else 0}

        def new_state() -> Chain:
            ys, sums, tried = np.zeros((3, count + 1))
            codes, hundredths = np.zeros((2, count), np.int64)
            return chain(
                **shared,
                codes=codes,
                hundredths=hundredths,
                ys=ys,
                sums=sums,
                tried=tried,
                flip_values=np.zeros(self.n),
                flip_moves=np.zeros(self.n, np.int64),
            )

        return Objective(self.n, False, new_state, optimum=None if self.bar_optimum else 0)
