"""The states of MaxSAT. Its value is the soft clauses' total cost, less that of all broken ones."""

from collections.abc import Callable

import numpy as np

from herdlab.core.arrays import padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.simd import (
    element,
    lane_numbers,
    load,
    pack,
    popcount,
    splat,
    total,
    trailing_zeros,
)
from herdlab.core.struct import Struct
from herdlab.problems.parts.exact import rounded, summable
from herdlab.problems.parts.sparse import grouped

TILE = 16  # `PackedCounts` takes this many words of 64 clauses at a time


def clause_states(
    n: int, starts: np.ndarray, literals: np.ndarray, costs: np.ndarray, hard: np.ndarray
) -> Callable[[], Struct]:
    """A function that makes states. A literal's code is 2·variable + the bit that satisfies it."""
    m, costs = len(costs), summable(costs)
    base = costs[~hard].sum(keepdims=True)
    pairs = np.repeat(np.arange(m) * 2 * n, np.diff(starts)) + 2 * np.abs(literals) - 2
    pairs = np.sort(pairs + (literals > 0), kind="stable")
    # Increments count a clause's true literals: drop repeats, and let tautologies cost nothing.
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    clauses, codes = np.divmod(pairs, 2 * n)
    unweighted = bool((costs == 1).all()) and not hard.any()
    costs[clauses[1:][np.diff(pairs >> 1) == 0]] = 0
    order, firsts = grouped(codes, 2 * n)
    instance = {"base": base, "costs": costs, "starts": firsts}
    instance["clauses"] = clauses[order].astype(np.uint32)
    state: type[Struct] = Counts
    width = padded(m, 64 * TILE) // 64
    if unweighted and n * width <= 4 * len(literals):
        state, instance["satisfies"] = PackedCounts, zeros((2 * n, width), np.int64)
        np.bitwise_or.at(instance["satisfies"], (codes, clauses >> 6), 1 << (clauses & 63))
    return lambda: state(
        **instance,
        true_literals=zeros(m, np.int32),
        scratch=zeros(m, np.int32),
        value=np.zeros(2, costs.dtype),
    )


class Counts(Struct):
    """Counts the true literals of each clause, so that a flip visits only its own clauses."""

    base: np.ndarray  # one number: the total cost of the soft clauses
    costs: np.ndarray
    starts: np.ndarray  # where each literal's part of `clauses` starts
    clauses: np.ndarray  # those in which each literal occurs
    true_literals: np.ndarray  # of each clause, at the current point
    scratch: np.ndarray  # the same for a full evaluation
    value: np.ndarray  # of the current point, and of the flip just tried

    @kernel(allocates=False)
    def add(self, counts: np.ndarray, code: int, amount: int) -> None:
        """Add to the counts of the clauses in which this literal occurs."""
        clauses = self.clauses
        for k in range(self.starts[code], self.starts[code + 1]):
            counts[element(clauses, k)] += amount

    @kernel(allocates=False)
    def cost_at(self, code: int, count: int) -> complex:
        """The cost of this literal's clauses that have `count` true literals."""
        cost = self.costs.dtype.type(0)
        for k in range(self.starts[code], self.starts[code + 1]):
            clause = element(self.clauses, k)
            cost += self.costs[clause] * (self.true_literals[clause] == count)
        return cost

    @kernel(allocates=False)
    def exact_value(self, x: np.ndarray, counts: np.ndarray) -> complex:
        for clause in range(len(counts)):
            counts[clause] = 0
        for i in range(len(x)):
            self.add(counts, 2 * i + (x[i] & 1), 1)
        value = self.base[0]
        for first in range(0, len(counts), 64):
            broken = pack((load(counts, first, 64) == 0) & (lane_numbers(64) < len(counts) - first))
            while broken:
                value -= element(self.costs, first + trailing_zeros(broken))
                broken &= broken - 1
        return value

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return rounded(self.exact_value(x, self.scratch))

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.value[0] = self.exact_value(x, self.true_literals)
        return rounded(self.value[0])

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        true = 2 * i + (x[i] & 1)
        self.value[1] = self.value[0] - self.cost_at(true, 1) + self.cost_at(true ^ 1, 0)
        return rounded(self.value[1])

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        true = 2 * i + (x[i] & 1)
        self.add(self.true_literals, true, -1)
        self.add(self.true_literals, true ^ 1, 1)
        self.value[0] = self.value[1]


class PackedCounts(Counts):
    """With few variables and no weights, a full evaluation is a union of sets of clauses."""

    satisfies: np.ndarray  # for each literal, a bit for each clause

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        width, count = self.satisfies.shape[1], splat(0, TILE)
        for word in range(0, width, TILE):
            satisfied = splat(0, TILE)
            for i in range(len(x)):
                satisfied |= load(self.satisfies, (2 * i + (x[i] & 1)) * width + word, TILE)
            count += popcount(satisfied)
        return total(count)
