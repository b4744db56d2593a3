"""Herding's two matrices, the target μ and the weights Δ, and their deferred updates.

Each sample x adds μ − Φ(x) to Δ, and learning moves both matrices. Reading and writing them takes
most of herding's time, so these updates wait for the pass that a later sample makes anyway.

Passes come in pairs. The first writes Δ back with the next sample's μ added in advance, so that the
second neither reads μ nor writes anything. Each entry still undergoes the same operations in the
same order, and so is rounded exactly as if it had been updated at once.
"""

from typing import Any, NamedTuple

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.simd import REGISTER_BYTES, element, exact_muladd, load, load_like, store
from herdlab.core.struct import Constant, Struct

LANES = REGISTER_BYTES // 4  # lanes never mix here, so their number cannot change a result


class Pass(NamedTuple):
    """What one pass does to the matrices.

    Learning moves μ by rate·(μ* − μ) and Δ by pull·(μ* − μ), where μ* is the winners' moments.
    """

    writes: bool  # false for the second pass of a pair
    learns: bool
    advance: Any  # 1 for the first pass of a pair, else 0
    rate: Any
    pull: Any


class Variable(NamedTuple):
    """A variable, or a vector of consecutive ones, with its values in the pending updates."""

    row: int  # as a flat index
    column: int
    older: Any
    newer: Any
    winning: Any  # in the first winner


class Weights(Struct):
    """A matrix has a row for each variable, padded to whole blocks.

    One more variable, numbered `rows`, is always 1, so that its row holds the first moments.
    """

    rows: int
    known_width: Constant  # the length of a row if the kernels are compiled for it, else 0
    lead: Constant  # the columns of padding before the first variable's
    target: np.ndarray  # μ
    excess: np.ndarray  # offset − Δ, so that the sign bit of a field also settles ties
    older: np.ndarray  # the sample whose μ is in `excess`, but not its Φ(x); zeros if none is
    newer: np.ndarray  # the sample after it, of which neither is
    winners: np.ndarray
    one_winner: Constant
    rate: float  # of the pending learning, like `pull`; both are 0 if there is none
    pull: float

    @kernel(allocates=False)
    def width(self) -> int:
        return self.known_width or self.target.shape[1]

    @kernel(allocates=False)
    def plan(self, writes: bool, learns: bool, advance: bool) -> Pass:
        rate, pull = np.float32(self.rate), np.float32(self.pull)
        return Pass(writes, learns, np.float32(advance), rate, pull)

    @kernel(allocates=False)
    def variable(self, i: int) -> Variable:
        j = self.lead + i
        older, newer = element(self.older, j), element(self.newer, j)
        return Variable(i * self.width(), j, older, newer, element(self.winners, j))

    @kernel(allocates=False)
    def columns(self, j: int) -> Variable:
        """The vector of variables from column j on."""
        older, newer = load(self.older, j, LANES), load(self.newer, j, LANES)
        return Variable(0, j, older, newer, load(self.winners, j, LANES))

    @kernel(allocates=False)
    def learned(self, a: Variable, b: Variable, plan: Pass) -> tuple[Any, Any]:
        """The pair's `target` and `excess`, after the older sample and any learning."""
        at, winners = a.row + b.column, self.winners
        target = load_like(self.target, at, b.older)
        excess = exact_muladd(a.older, b.older, load_like(self.excess, at, b.older))
        if not plan.learns:
            return target, excess
        if self.one_winner:
            error = exact_muladd(a.winning, b.winning, np.float32(-1) * target)
        else:
            moments = a.winning * b.winning
            for k in range(1, len(winners)):
                start = k * winners.shape[1]
                others = load_like(winners, start + b.column, b.older)
                moments = exact_muladd(element(winners, start + a.column), others, moments)
            error = np.float32(1 / len(winners)) * moments - target
        return target + plan.rate * error, excess - plan.pull * error

    @kernel(allocates=False)
    def current(self, a: Variable, b: Variable, plan: Pass) -> tuple[Any, Any]:
        """The pair's `target` and `excess`, after all pending updates."""
        target, excess = self.learned(a, b, plan)
        return target, exact_muladd(a.newer, b.newer, excess - target) if plan.writes else excess

    @kernel(allocates=False)
    def update(self, a: Variable, b: Variable, plan: Pass) -> Any:
        """Store what the pass changes in a's row and b's columns. Return the current `excess`."""
        target, excess = self.current(a, b, plan)
        if plan.learns:
            store(self.target, a.row + b.column, target)
        if plan.writes:
            store(self.excess, a.row + b.column, exact_muladd(-plan.advance, target, excess))
        return excess
