"""Herding's greedy step, as one pass over the matrices.

Variable i is set if its field, Δ_i + Σ Δ_ij·x_j over the variables j decided before it, is
positive. Once i is decided, the pass brings row i of the symmetric Δ up to date, and adds it to all
the fields. In fixed order, only the part from the diagonal on is needed. Rows are taken in blocks
of four, so that the fields are read and written less often.
"""

from typing import Any

import numpy as np

from herdlab.algorithms.parts.order import Order
from herdlab.algorithms.parts.weights import LANES, Pass, Variable, Weights
from herdlab.core.kernel import kernel
from herdlab.core.simd import element, exact_muladd, load, reinterpret, splat, store
from herdlab.core.struct import Constant

BLOCK = 4
AHEAD = 2 * BLOCK  # the shuffle keeps this far ahead of the pass, so that the two overlap in time
SET = 1e30  # the diagonal's value, so that setting a variable leaves a mark in its own field
SIGN_MASK, SIGN_SHIFT = -(2**31), 31  # for a float32 that is read as an int32


class Greedy(Weights):
    """The weights, with what a pass needs to decide the variables one after another."""

    permute: Constant
    unset: Constant  # the value of an unset variable: 0 or −1
    single_weight: float  # of a first moment, relative to a pair
    field: np.ndarray  # by column; negated, like `excess`
    sign: np.ndarray  # SIGN_MASK or SIGN_SHIFT. If LLVM knew it, it would emit slower blends
    order: Order

    @kernel(allocates=False)
    def decide(self, plan: Pass) -> None:
        """Leave the next sample in `field`: the set variables are those above SET / 2."""
        field, width, singles = self.field, self.width(), self.variable(self.rows)
        one, single_weight = np.float32(1), np.float32(self.single_weight)
        for j in range(0, width, LANES):
            store(field, j, self.update(singles, self.columns(j), plan) * single_weight)

        for k in range(0, self.rows, BLOCK):
            a, b, c, d = self.turn(k), self.turn(k + 1), self.turn(k + 2), self.turn(k + 3)
            # The fields do not hold the six pairs within the block yet.
            fa = splat(element(field, a.column), LANES)
            fb = element(field, b.column) + self.times(fa, self.current(a, b, plan)[1])
            fc = element(field, c.column) + self.times(fa, self.current(a, c, plan)[1])
            fd = element(field, d.column) + self.times(fa, self.current(a, d, plan)[1])
            fc += self.times(fb, self.current(b, c, plan)[1])
            fd += self.times(fb, self.current(b, d, plan)[1])
            fd += self.times(fc, self.current(c, d, plan)[1])
            xa, xb = self.times(fa, one), self.times(fb, one)
            xc, xd = self.times(fc, one), self.times(fd, one)

            if self.permute:
                for step in range(BLOCK):
                    self.order.swap(k + AHEAD + step)
            for j in range(0, width, LANES):
                if self.permute or j + LANES > a.column:
                    columns, sums = self.columns(j), load(field, j, LANES)
                    sums = exact_muladd(xa, self.update(a, columns, plan), sums)
                    sums = exact_muladd(xb, self.update(b, columns, plan), sums)
                    sums = exact_muladd(xc, self.update(c, columns, plan), sums)
                    sums = exact_muladd(xd, self.update(d, columns, plan), sums)
                    store(field, j, sums)

    @kernel(allocates=False)
    def turn(self, k: int) -> Variable:
        """The variable that is decided k-th."""
        return self.variable(element(self.order.variables, k) if self.permute else k)

    @kernel(allocates=False)
    def times(self, field: Any, factor: Any) -> Any:
        """`factor` times the variable with this field: 1 if the field is negative, else `unset`.

        Each decision waits for the one before, and bit operations shorten that wait.
        """
        bits, sign = reinterpret(field, np.int32), load(self.sign, 0, LANES)
        if self.unset:
            product = bits & sign ^ reinterpret(splat(-factor, LANES), np.int32)
        else:
            product = bits >> sign & reinterpret(splat(factor, LANES), np.int32)
        return reinterpret(product, np.float32)
