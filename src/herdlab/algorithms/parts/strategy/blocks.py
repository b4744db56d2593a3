"""Linear algebra on block-diagonal matrices, in one order of summation on every CPU.

A matrix has a row for each variable, which holds only the columns of that variable's block. With a
single block, that is an ordinary matrix. Vectors are padded with zeros to whole blocks.
"""

from typing import Any

import numpy as np

from herdlab.core.arrays import padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.simd import convert, element, lane_numbers, load, splat, sqrt, store, total, where
from herdlab.core.struct import Constant, Struct

LANES = 16
LEAST_PIVOT = 0.01  # lets a matrix be factored even if an update has made it indefinite


@kernel(allocates=False)
def scale(x: np.ndarray, factor: float) -> None:
    for j in range(0, x.size, LANES):
        store(x, j, factor * load(x, j, LANES))


@kernel(allocates=False)
def clear(x: np.ndarray) -> None:
    for j in range(0, x.size, LANES):
        store(x, j, splat(x.dtype.type(0), LANES))


class BlockAlgebra(Struct):
    n: int
    width: int  # of a block, rounded up to a multiple of LANES
    length: int  # of a padded vector
    firsts: np.ndarray  # the first variable of each one's block
    short: Constant  # n ≤ LANES; kernels are compiled apart for this, as most loops then vanish

    def __init__(self, n: int, block: int) -> None:
        width = padded(min(block, n), LANES)
        check_size(f"the covariance matrix and its factors at n={n}", 48 * n * width)
        firsts, length = np.arange(n) // width * width, padded(n, width)
        super().__init__(n=n, width=width, length=length, firsts=firsts, short=int(n <= LANES))

    def vector(self, dtype: type = np.float32) -> np.ndarray:
        return zeros(self.length, dtype)

    def vectors(self, count: int) -> np.ndarray:
        return zeros((count, self.length), np.float32)

    def matrix(self, diagonal: float = 0, dtype: type = np.float32) -> np.ndarray:
        matrix = zeros((self.n, self.width), dtype)
        if diagonal:
            rows = np.arange(self.n)
            matrix[rows, rows - self.firsts] = diagonal
        return matrix

    @kernel(allocates=False)
    def columns(self) -> int:
        """`width`, `length` and `firsts` are read by kernels, so as to be constants if `short`."""
        return LANES if self.short else self.width

    @kernel(allocates=False)
    def span(self) -> int:
        return LANES if self.short else self.length

    @kernel(allocates=False)
    def first(self, i: int) -> int:
        return 0 if self.short else element(self.firsts, i)

    @kernel(allocates=False)
    def dot(self, x: np.ndarray, y: np.ndarray) -> float:
        sums = splat(np.float32(0), LANES)
        for j in range(0, LANES if self.short else len(x), LANES):
            sums += load(x, j, LANES) * load(y, j, LANES)
        return float(total(sums))

    @kernel(allocates=False)
    def mix(self, x: np.ndarray, a: float, b: float, y: np.ndarray) -> None:
        """x ← a·x + b·y."""
        for j in range(0, self.span(), LANES):
            store(x, j, a * load(x, j, LANES) + b * load(y, j, LANES))

    @kernel(allocates=False)
    def assign(self, x: np.ndarray, factor: float, y: np.ndarray) -> None:
        """x ← factor·y."""
        for j in range(0, self.span(), LANES):
            store(x, j, factor * load(y, j, LANES))

    @kernel(allocates=False)
    def combined(
        self, weights: np.ndarray, at: int, step: int, rows: np.ndarray, start: int, count: int
    ) -> Any:
        """LANES columns of a weighted sum of `count` rows, from the flat index `start`.

        The weights begin at the flat index `at`, and lie `step` apart.
        """
        even = odd = splat(rows.dtype.type(0), LANES)  # two sums, which the CPU can overlap
        width = LANES if self.short else rows.shape[1]
        while count > 1:
            even += element(weights, at) * load(rows, start, LANES)
            odd += element(weights, at + step) * load(rows, start + width, LANES)
            at, start, count = at + 2 * step, start + 2 * width, count - 2
        if count:
            even += element(weights, at) * load(rows, start, LANES)
        return even + odd

    @kernel(allocates=False)
    def multiply(self, product: np.ndarray, x: np.ndarray, matrix: np.ndarray, upper: bool) -> None:
        """product ← x·matrix. The zeros of an `upper` triangular one are skipped."""
        width, first, column = self.columns(), 0, 0
        for j in range(0, self.span(), LANES):
            count = min(column + LANES if upper else width, self.n - first)
            store(product, j, self.combined(x, first, 1, matrix, first * width + column, count))
            column += LANES
            if column == width:
                first, column = first + width, 0

    @kernel(allocates=False)
    def compose(self, product: np.ndarray, upper: np.ndarray, matrix: np.ndarray) -> None:
        """product ← upper·matrix, for an upper triangular one. `product` may be `matrix`."""
        width = self.columns()
        for i in range(self.n):
            first = self.first(i)
            at, count = i * width + i - first, min(first + width, self.n) - i
            for j in range(i * width, (i + 1) * width, LANES):
                store(product, j, self.combined(upper, at, 1, matrix, j, count))

    @kernel(allocates=False)
    def transpose(self, matrix: np.ndarray) -> None:
        width = self.columns()
        for i in range(self.n):
            first = self.first(i)
            for k in range(first, i):
                below, above = i * width + k - first, k * width + i - first
                kept = element(matrix, below)
                store(matrix, below, element(matrix, above))
                store(matrix, above, kept)

    @kernel(allocates=False)
    def add_outer(self, matrix: np.ndarray, weight: float, x: np.ndarray) -> None:
        """matrix += weight·xxᵀ."""
        width, n, first, column = self.columns(), self.n, 0, 0
        for j in range(0, self.span(), LANES):
            part, at = weight * load(x, j, LANES), first * width + column
            for i in range(first, min(first + width, n)):
                store(matrix, at, load(matrix, at, LANES) + element(x, i) * part)
                at += width
            column += LANES
            if column == width:
                first, column = first + width, 0

    @kernel(allocates=False)
    def add_identity(self, matrix: np.ndarray, weight: float) -> None:
        for i in range(self.n):
            at = i * self.columns() + i - self.first(i)
            store(matrix, at, element(matrix, at) + np.float32(weight))

    @kernel(allocates=False)
    def trace(self, matrix: np.ndarray) -> float:
        sum_ = 0.0
        for i in range(self.n):
            sum_ += element(matrix, i * self.columns() + i - self.first(i))
        return sum_

    @kernel(allocates=False)
    def factor(self, upper: np.ndarray, matrix: np.ndarray) -> None:
        """Cholesky's upperᵀ·upper = matrix, for a matrix near the identity."""
        width = self.columns()
        for i in range(self.n):
            first = self.first(i)
            place, top, inverse = i - first, first * width, np.float32(0)
            for j in range(place // LANES * LANES, width, LANES):
                rest = load(matrix, i * width + j, LANES)
                rest -= self.combined(upper, top + place, width, upper, top + j, place)
                if j <= place:
                    columns = convert(lane_numbers(LANES), np.int32) + j
                    store(upper, i * width + j, rest)
                    pivot = max(element(upper, i * width + place), np.float32(LEAST_PIVOT))
                    rest = where(columns > place, rest, 0)
                    rest = where(columns == place, pivot, rest)
                    inverse = np.float32(1) / sqrt(pivot)
                store(upper, i * width + j, inverse * rest)

    @kernel(allocates=False)
    def invert(self, inverse: np.ndarray, upper: np.ndarray) -> None:
        """Invert an upper triangular matrix by back substitution."""
        width = self.columns()
        for i in range(self.n - 1, -1, -1):
            first = self.first(i)
            place, count = i - first, min(first + width, self.n) - i - 1
            at = i * width + place
            reciprocal = np.float32(1) / element(upper, at)
            for j in range(place // LANES * LANES, width, LANES):
                columns = convert(lane_numbers(LANES), np.int32) + j
                rest = self.combined(upper, at + 1, 1, inverse, (i + 1) * width + j, count)
                store(
                    inverse, i * width + j, where(columns == place, reciprocal, -reciprocal * rest)
                )
