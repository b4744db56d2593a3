"""The function c + Σ h_i x_i + Σ_{i<j} q_ij x_i x_j on bits, with dense or sparse terms.

Both keep the field h_i + Σ_j q_ij x_j of the current point, which is what flipping bit i adds.
"""

import math
from collections.abc import Callable

import numpy as np

from herdlab.core.arrays import aligned, copy, padded, zeros
from herdlab.core.bits import word_at
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.simd import convert, element, load, splat, store, total, trailing_zeros, where
from herdlab.core.struct import Struct
from herdlab.problems.parts.exact import rounded
from herdlab.problems.parts.sparse import grouped

DENSE_FROM = 1 / 64  # the share of nonzero entries from which a matrix beats a list of the terms
DECIMALS_DENSE_FROM = 1 / 8  # the same for decimal weights, which take up to four times the memory


def quadratic(
    n: int, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
) -> Callable[[], Struct]:
    """A function that makes states for Σ w·x[row]·x[column], with `summable` weights."""
    linear = np.zeros(n, weights.dtype)
    pair = rows != columns
    np.add.at(linear, rows[~pair], weights[~pair])
    rows, columns, weights = rows[pair], columns[pair], weights[pair]
    if n <= 4096 and 2 * len(weights) >= DENSE_FROM * n * n:
        whole = weights.dtype == float and not (weights % 1).any() and not (linear % 1).any()
        if whole or 2 * len(weights) >= DECIMALS_DENSE_FROM * n * n:
            upper = np.diag(linear)
            np.add.at(upper, (rows, columns), weights)
            if upper.dtype == float:
                return _dense_from_floats(upper)
            coarse, fine = _dense_from_floats(upper.real), _dense_from_floats(upper.imag)
            return lambda: Split(coarse=coarse(), fine=fine())
    order, starts = grouped(np.concatenate([rows, columns]), n)
    terms = {
        "linear": linear,
        "rows": rows.astype(np.uint32),
        "columns": columns.astype(np.uint32),
        "weights": weights,
        "starts": starts,
        "neighbours": np.concatenate([columns, rows]).astype(np.uint32)[order],
        "couplings": np.tile(weights, 2)[order],
    }
    return lambda: Sparse(**terms, field=np.zeros_like(linear), value=np.zeros_like(linear[:1]))


def quadratic_cost(file_bytes: int) -> FunctionCost:
    """The cost of a file's function, assuming a dozen bytes a term and five terms a variable."""
    terms = max(file_bytes // 12, 500)
    return FunctionCost(terms // 5, 1e-9 * terms, flip_seconds=2e-8, bytes=480 * terms)


def _dense_from_floats(upper: np.ndarray) -> Callable[[], Struct]:
    """`dense` for summable weights. They are whole multiples of a power of two, its `unit`."""
    finest = math.frexp(np.abs(upper).sum())[1] - 60
    steps = np.ldexp(upper, -finest).astype(np.int64)
    bits = int(np.bitwise_or.reduce(steps, axis=None)) or 1
    spare = (bits & -bits).bit_length() - 1
    steps >>= spare
    return dense(steps + steps.T, constant=0, unit=math.ldexp(1, finest + spare))


def dense(matrix: np.ndarray, constant: int, unit: float) -> Callable[[], Struct]:
    """A function that makes states for unit·(constant + x'Mx/2).

    M is a symmetric matrix of integers, with an even diagonal.
    """
    n, starts = len(matrix), np.arange(0, len(matrix), 64)
    # Narrow entries halve the time. They are summed 64 at a time, and those sums in a wider type.
    sums = np.array([np.add.reduceat(np.abs(row), starts) for row in matrix])
    narrow, wide = (np.int32 if s.max() < 2**31 else np.int64 for s in (sums, 2 * sums.sum(1)))
    rows = zeros((n, padded(n, 16)), narrow)
    rows[:, :n] = matrix
    linear = aligned(matrix.diagonal() // 2, wide)
    return lambda: Dense(
        matrix=rows, linear=linear, constant=constant, unit=unit, field=zeros(n, wide)
    )


class Dense(Struct):
    """The terms as a matrix of integers, whose sums are exact."""

    matrix: np.ndarray
    linear: np.ndarray  # h, which is half of the diagonal
    constant: int
    unit: float
    field: np.ndarray  # here with M_ii·x_i added
    value: int  # of the current point, in units

    @kernel(allocates=False)
    def block_sums(self, x: np.ndarray, first: int, column: int) -> np.ndarray:
        """The sums in 64 columns, over those of 64 rows whose bits are set in x."""
        matrix, word = self.matrix, word_at(x, first)
        sums = splat(matrix.dtype.type(0), 64)
        while word:
            sums += load(matrix, (first + trailing_zeros(word)) * matrix.shape[1] + column, 64)
            word &= word - 1
        return convert(sums, self.field.dtype)

    @kernel(allocates=False)
    def gain(self, x: np.ndarray, i: int) -> int:
        """What flipping bit i adds to the value."""
        return (1 - 2 * x[i]) * self.field[i] + 2 * x[i] * self.linear[i]

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        twice = 0
        for column in range(0, len(x), 64):
            sums = self.block_sums(x, column, column)
            for first in range(0, column, 64):  # by symmetry, these count for those below too
                sums += self.block_sums(x, first, column) << 1
            twice += _chosen_total(x, column, sums)
        return self.unit * (self.constant + twice // 2)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        twice = 0
        for column in range(0, len(x), 64):
            sums = self.block_sums(x, 0, column)
            for first in range(64, len(x), 64):
                sums += self.block_sums(x, first, column)
            store(self.field, column, sums + load(self.linear, column, 64))
            twice += _chosen_total(x, column, sums)
        self.value = self.constant + twice // 2
        return self.unit * self.value

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.unit * (self.value + self.gain(x, i))

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.value += self.gain(x, i)
        matrix, field, sign = self.matrix, self.field, 1 - 2 * x[i]
        for j in range(0, len(x), 16):
            change = sign * load(matrix, i * matrix.shape[1] + j, 16)
            store(field, j, load(field, j, 16) + convert(change, field.dtype))


@kernel(allocates=False)
def _chosen_total(x: np.ndarray, start: int, sums: np.ndarray) -> int:
    """The total of the sums at the set bits from `start` on."""
    return total(convert(where(load(x, start, 64) != 0, sums, 0), np.int64))


class Split(Struct):
    """The sum of two dense functions, for weights that `summable` has split in two."""

    coarse: Dense
    fine: Dense

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return self.coarse.evaluate(x) + self.fine.evaluate(x)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        return self.coarse.start(x) + self.fine.start(x)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.coarse.try_flip(x, i) + self.fine.try_flip(x, i)

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.coarse.commit(x, i)
        self.fine.commit(x, i)


class Sparse(Struct):
    """The terms as a list, and again by variable."""

    linear: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    starts: np.ndarray  # where each variable's part of the next two arrays starts
    neighbours: np.ndarray
    couplings: np.ndarray
    field: np.ndarray
    value: np.ndarray  # one number, of the weights' type

    @kernel(allocates=False)
    def exact_value(self, x: np.ndarray) -> complex:
        value = self.linear.dtype.type(0)
        for i in range(len(x)):
            value += self.linear[i] * x[i]
        for k in range(len(self.weights)):
            value += self.weights[k] * (x[self.rows[k]] & x[self.columns[k]])
        return value

    @kernel(allocates=False)
    def spread(self, i: int, sign: float) -> None:
        """Update the fields of the neighbours of bit i, which is set (1) or cleared (−1)."""
        field, neighbours, couplings = self.field, self.neighbours, self.couplings
        for k in range(self.starts[i], self.starts[i + 1]):
            field[element(neighbours, k)] += sign * element(couplings, k)

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return rounded(self.exact_value(x))

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        copy(self.field, self.linear)
        for i in range(len(x)):
            if x[i]:
                self.spread(i, 1.0)
        self.value[0] = self.exact_value(x)
        return rounded(self.value[0])

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return rounded(self.value[0] + (1 - 2 * x[i]) * self.field[i])

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.value[0] += (1 - 2 * x[i]) * self.field[i]
        self.spread(i, 1.0 - 2 * x[i])
