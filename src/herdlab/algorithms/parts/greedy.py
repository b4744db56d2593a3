"""Herding's greedy step, as one pass over the matrices.

Variable i is set if its field Δ_i + Σ_{j decided} Δ_ij·x_j is positive. On deciding it, the pass
brings row i of the symmetric Δ up to date, and adds it to the field. In fixed order, only the part
from the diagonal on is needed. Rows go four at a time, so that the field is written less often.
"""

from typing import Any

import numpy as np

from herdlab.algorithms.parts.order import Order
from herdlab.algorithms.parts.weights import LANES, Variable, Weights
from herdlab.core.arrays import in_registers
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import element, exact_muladd, load, reinterpret, splat, store, where
from herdlab.core.struct import Constant

BLOCK = 4
AHEAD = 2 * BLOCK  # the order is drawn this far ahead, while the pass waits for memory
SET = 1e30  # on the diagonal, so that setting a variable marks its own field
SIGN, MINUS_ONE = 0x80000000, 0xBF800000  # as float32 bits


class Greedy(Weights):
    permute: Constant
    unset: Constant  # the value of an unset variable: 0 or −1
    single_weight: float
    field: np.ndarray  # by column; negated, like `excess`
    signs: np.ndarray  # SIGN in each lane
    order: Order
    random: Random

    @kernel(allocates=False)
    def decide(self, learning: bool) -> None:
        """Leave the next sample in `field`: the set variables are those above SET / 2."""
        field, width, lesson = self.field, self.width(), self.lesson(learning)
        # Fixed order waits on the decisions, which LLVM makes slower if it knows this mask.
        signs = splat(np.uint32(SIGN), LANES) if self.permute else load(self.signs, 0, LANES)
        unset, single_weight = np.float32(self.unset), np.float32(self.single_weight)
        if self.permute:
            self.order.draw(self.random)
            self.order.settle(0, min(AHEAD, self.rows))
        previous, singles = in_registers(self.previous, self.known_width), self.variable(self.rows)
        for j in range(0, width, LANES):
            entries = self.update(singles, j, load(previous, j, LANES), lesson)
            store(field, j, entries * single_weight)

        running = in_registers(field, self.known_width)  # `field` itself is read in any order
        for k in range(0, self.rows, BLOCK):
            a, b, c, d = self.turn(k), self.turn(k + 1), self.turn(k + 2), self.turn(k + 3)
            # The six pairs within the block, which the field does not hold yet.
            xa = _value(splat(element(field, a.column), LANES), unset, signs)
            fb = exact_muladd(xa, self.peek(a, b, lesson), element(field, b.column))
            fc = exact_muladd(xa, self.peek(a, c, lesson), element(field, c.column))
            fd = exact_muladd(xa, self.peek(a, d, lesson), element(field, d.column))
            xb = _value(fb, unset, signs)
            fc = exact_muladd(xb, self.peek(b, c, lesson), fc)
            fd = exact_muladd(xb, self.peek(b, d, lesson), fd)
            xc = _value(fc, unset, signs)
            xd = _value(exact_muladd(xc, self.peek(c, d, lesson), fd), unset, signs)

            if self.permute and k + AHEAD < self.rows:
                self.order.settle(k + AHEAD, BLOCK)
            for j in range(0, width, LANES):
                if self.permute or j + LANES > a.column:
                    x, sums = load(previous, j, LANES), load(running, j, LANES)
                    sums = exact_muladd(xa, self.update(a, j, x, lesson), sums)
                    sums = exact_muladd(xb, self.update(b, j, x, lesson), sums)
                    sums = exact_muladd(xc, self.update(c, j, x, lesson), sums)
                    sums = exact_muladd(xd, self.update(d, j, x, lesson), sums)
                    store(running, j, sums)
                    store(field, j, sums)

    @kernel(allocates=False)
    def turn(self, k: int) -> Variable:
        """The variable that is decided k-th."""
        return self.variable(element(self.order.variables, k) if self.permute else k)


@kernel(allocates=False)
def _value(field: Any, unset: Any, signs: Any) -> Any:
    """1 if the field is negative, else `unset`; bit operations are quicker than a comparison."""
    spin = reinterpret(reinterpret(field, np.uint32) & signs ^ MINUS_ONE, np.float32)
    return spin if unset < 0 else where(spin > unset, spin, unset)
