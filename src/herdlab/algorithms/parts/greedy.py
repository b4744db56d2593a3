"""Herding's greedy step, as one pass over the matrices.

Variable i is set if its field Δ_i + Σ_{j decided} Δ_ij·x_j is positive. On deciding it, the pass
brings row i of the symmetric Δ up to date with the previous sample, and adds it to the field.
Rows go four at a time, so that the field is read and written a quarter as often.
"""

from typing import Any

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import (
    convert,
    element,
    exact_muladd,
    lane_numbers,
    load,
    reinterpret,
    splat,
    store,
    where,
)
from herdlab.core.struct import Constant, Struct

LANES = 16
BLOCK = 4
AHEAD = 2 * BLOCK  # the order is drawn this far ahead, while the pass waits for memory
SET = 1e30  # on the diagonal, so that setting a variable marks its own field
SIGN, MINUS_ONE = 0x80000000, 0xBF800000  # as float32 bits


class Greedy(Struct):
    """A matrix has a row for each variable, padded to whole blocks, and then the first moments.

    In fixed order, only the part from the diagonal on is kept up to date.
    """

    n: int
    rows: int
    permute: Constant
    known_width: Constant  # or 0; short rows are worth compiling for
    unset: Constant  # the value of an unset variable: 0 or −1
    single_weight: float
    target: np.ndarray
    excess: np.ndarray  # offset − Δ, as of the previous sample: a sign bit then decides ties too
    previous: np.ndarray
    field: np.ndarray  # negated, like `excess`
    signs: np.ndarray  # SIGN in each lane
    order: np.ndarray
    pool: np.ndarray
    random: Random

    @kernel
    def width(self) -> int:
        return self.known_width or len(self.field)

    @kernel
    def decide(self) -> None:
        """Leave the next sample in `field`: the set variables are those above SET / 2."""
        excess, target, previous, field = self.excess, self.target, self.previous, self.field
        order, pool = self.order, self.pool
        rows, width, unset = self.rows, self.width(), np.float32(self.unset)
        # Fixed order waits on the decisions, which LLVM makes slower if it knows this mask.
        signs = splat(np.uint32(SIGN), LANES) if self.permute else load(self.signs, 0, LANES)
        if self.permute:
            self.draw_swaps()
            for k in range(0, min(AHEAD, rows), BLOCK):
                _swap(order, pool, k)
        for j in range(0, width, LANES):
            singles = _update(excess, target, rows * width + j, 1, load(previous, j, LANES))
            store(field, j, singles * self.single_weight)

        for k in range(0, rows, BLOCK):
            a, b, c, d = k, k + 1, k + 2, k + 3
            if self.permute:
                a, b = element(order, a), element(order, b)
                c, d = element(order, c), element(order, d)
            pa, pb = element(previous, a), element(previous, b)
            pc, pd = element(previous, c), element(previous, d)
            ra, rb, rc, rd = a * width, b * width, c * width, d * width

            # The six pairs within the block, which the field does not hold yet.
            xa = _value(splat(element(field, a), LANES), unset, signs)
            fb = exact_muladd(xa, _peek(excess, target, ra + b, pa, pb), element(field, b))
            fc = exact_muladd(xa, _peek(excess, target, ra + c, pa, pc), element(field, c))
            fd = exact_muladd(xa, _peek(excess, target, ra + d, pa, pd), element(field, d))
            xb = _value(fb, unset, signs)
            fc = exact_muladd(xb, _peek(excess, target, rb + c, pb, pc), fc)
            fd = exact_muladd(xb, _peek(excess, target, rb + d, pb, pd), fd)
            xc = _value(fc, unset, signs)
            xd = _value(exact_muladd(xc, _peek(excess, target, rc + d, pc, pd), fd), unset, signs)

            if self.permute and k + AHEAD < rows:
                _swap(order, pool, k + AHEAD)
            for j in range(0 if self.permute else k & -LANES, width, LANES):
                p, sums = load(previous, j, LANES), load(field, j, LANES)
                sums = exact_muladd(xa, _update(excess, target, ra + j, pa, p), sums)
                sums = exact_muladd(xb, _update(excess, target, rb + j, pb, p), sums)
                sums = exact_muladd(xc, _update(excess, target, rc + j, pc, p), sums)
                sums = exact_muladd(xd, _update(excess, target, rd + j, pd, p), sums)
                store(field, j, sums)

    @kernel
    def draw_swaps(self) -> None:
        """Fisher and Yates's partner for each place. The padding stays last."""
        n, pool = self.n, self.pool
        self.random.fill(pool)
        for k in range(0, self.rows, 8):
            places = lane_numbers(8) + k
            steps = convert(load(pool, k, 8), np.int64) * where(places < n, n - places, 0) >> 32
            store(pool, k, convert(places + steps, np.uint32))


@kernel
def _swap(order: np.ndarray, partners: np.ndarray, block: int) -> None:
    for step in range(BLOCK):
        partner, moved = element(partners, block + step), element(order, block + step)
        store(order, block + step, element(order, partner))
        store(order, partner, moved)


@kernel
def _value(field: Any, unset: Any, signs: Any) -> Any:
    """1 if the field is negative, else `unset`; bit operations are quicker than a comparison."""
    spin = reinterpret(reinterpret(field, np.uint32) & signs ^ MINUS_ONE, np.float32)
    return spin if unset < 0 else where(spin > unset, spin, unset)


@kernel
def _peek(excess: np.ndarray, target: np.ndarray, at: int, x_i: float, x_j: float) -> float:
    """One entry, as `_update` will leave it."""
    return exact_muladd(x_i, x_j, element(excess, at) - element(target, at))


@kernel
def _update(excess: np.ndarray, target: np.ndarray, at: int, x_i: float, x: Any) -> Any:
    """Δ += μ − Φ(x), on one vector of a row."""
    entries = exact_muladd(x_i, x, load(excess, at, LANES) - load(target, at, LANES))
    store(excess, at, entries)
    return entries
