"""Herding's two matrices, the target μ and the weights Δ, which are brought up to date lazily.

A sample adds μ − Φ(x) to Δ, and learning moves both. Each would cost a pass over the matrices, so
each can be left pending until the next sample, which reads every entry anyway.
"""

from typing import Any, NamedTuple

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.simd import element, exact_muladd, load_like, splat, store
from herdlab.core.struct import Constant, Struct

LANES = 16


class Lesson(NamedTuple):
    """Learning moves μ by rate·(μ* − μ) and Δ by pull·(μ* − μ), μ* being the winners' moments."""

    pending: bool
    rate: Any
    pull: Any


class Variable(NamedTuple):
    row: int  # as a flat index
    column: int
    previous: Any  # its value in the previous sample
    winning: Any  # and in the first winner


class Weights(Struct):
    """A matrix has a row for each variable, padded to whole blocks.

    One more variable, `rows`, is always 1, so that its row holds the first moments.
    """

    rows: int
    known_width: Constant  # or 0; short rows are worth compiling for
    lead: Constant  # the columns of padding before the first variable's
    target: np.ndarray
    excess: np.ndarray  # offset − Δ, whose sign bit then decides ties too
    previous: np.ndarray
    winners: np.ndarray
    one_winner: Constant
    learning: bool  # is pending
    rate: float
    pull: float

    @kernel(allocates=False)
    def width(self) -> int:
        return self.known_width or self.target.shape[1]

    @kernel(allocates=False)
    def lesson(self, pending: bool) -> Lesson:
        return Lesson(pending, np.float32(self.rate), np.float32(self.pull))

    @kernel(allocates=False)
    def variable(self, i: int) -> Variable:
        j = self.lead + i
        return Variable(i * self.width(), j, element(self.previous, j), element(self.winners, j))

    @kernel(allocates=False)
    def learned(self, a: Variable, j: int, x: Any, lesson: Lesson) -> tuple[Any, Any]:
        """`target` and `excess` after any learning: in a's row, from j on, as many as x has."""
        at, winners = a.row + j, self.winners
        target, excess = load_like(self.target, at, x), load_like(self.excess, at, x)
        if not lesson.pending:
            return target, excess
        count = 1 if self.one_winner else len(winners)
        moments = a.winning * load_like(winners, j, x)
        for k in range(1, count):
            start = k * winners.shape[1]
            value, others = element(winners, start + a.column), load_like(winners, start + j, x)
            moments = exact_muladd(value, others, moments)
        error = np.float32(1 / count) * moments - target
        return target + lesson.rate * error, excess - lesson.pull * error

    @kernel(allocates=False)
    def peek(self, a: Variable, b: Variable, lesson: Lesson) -> float:
        """One entry of `excess`, as `update` will leave it."""
        target, excess = self.learned(a, b.column, b.previous, lesson)
        return exact_muladd(a.previous, b.previous, excess - target)

    @kernel(allocates=False)
    def update(self, a: Variable, j: int, x: Any, lesson: Lesson) -> Any:
        """Apply what is pending to one vector of a's row; x is the previous sample there."""
        target, excess = self.learned(a, j, x, lesson)
        excess = exact_muladd(a.previous, x, excess - target)
        if lesson.pending:
            store(self.target, a.row + j, target)
        store(self.excess, a.row + j, excess)
        return excess

    @kernel(allocates=False)
    def learn_row(self, a: Variable, whole: bool, lesson: Lesson) -> None:
        """Apply the learning alone to a's row, or to its part from the diagonal on."""
        for j in range(0, self.width(), LANES):
            if whole or j + LANES > a.column:
                target, excess = self.learned(a, j, splat(a.winning, LANES), lesson)
                store(self.target, a.row + j, target)
                store(self.excess, a.row + j, excess)
