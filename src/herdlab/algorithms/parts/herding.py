"""Herding: bit strings whose first and second moments follow a target μ, with error O(1/t).

Sample t greedily maximises ⟨Δ, Φ(x)⟩, where Δ = t·μ − Σ_{s<t} Φ(x_s). The variants differ in
the value of an unset variable, in an offset on Δ (½ minimises ‖Δ − Φ(x)‖), and in the order.
"""

import math
from typing import Any

import numpy as np

from herdlab.algorithms.parts.greedy import BLOCK, SET, SIGN, Greedy
from herdlab.algorithms.parts.order import Order
from herdlab.algorithms.parts.population import Population, chances_near
from herdlab.algorithms.parts.variant import Variant
from herdlab.algorithms.parts.weights import LANES, Lesson
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, store, where
from herdlab.core.struct import Constant
from herdlab.core.tally import Tally

UNROLLED_UP_TO = 128
PAGE = 4096  # at other distances, the CPU mistakes loads from one matrix for stores to the other


class Herd(Greedy):
    """Starts at the moments of the uniform distribution."""

    n: int
    offset: float
    count: int  # samples so far
    lazy: Constant  # learning waits for the next sample, which pays for one winner at large n
    unsets: np.ndarray  # a sample with no variable set, padding and the constant 1 included

    def __init__(self, n: int, variant: Variant, random: Random, selection: int = 1) -> None:
        unset, offset = variant.unset, variant.offset
        rows, width = padded(n, BLOCK), padded(n, LANES)
        check_size(f"herding's matrices at n={n}", 2 * 4 * (rows + 1) * width)
        known_width = width if width <= UNROLLED_UP_TO else 0
        # In fixed order every row needs the last vector and few need the first, so pad the first.
        lead = width - rows if known_width and not variant.permute else 0
        unsets = np.zeros((width + LANES) | LANES)  # an odd count of cache lines spreads `winners`
        unsets[lead : lead + n], unsets[lead + rows] = unset, 1
        super().__init__(
            n=n,
            rows=rows,
            lead=lead,
            permute=int(variant.permute),
            known_width=known_width,
            unset=unset,
            offset=offset,
            single_weight=1 / variant.pair_weight,
            target=zeros((rows + 1, width), np.float32, PAGE),
            excess=zeros((rows + 1, width), np.float32, PAGE),
            previous=aligned(unsets, np.float32),
            field=zeros(width, np.float32),
            unsets=aligned(unsets, np.float32),
            signs=aligned([SIGN] * LANES, np.uint32),
            order=Order(n, rows),
            random=random,
            lazy=int(selection == 1 and not known_width),
            one_winner=int(selection == 1),
            winners=aligned(np.broadcast_to(unsets, (selection, len(unsets))), np.float32),
        )
        mean = (1 + unset) / 2
        self.aim(mean, mean * mean)

    def aim(self, first: Any, second: Any) -> None:
        """Set the target, before the first sample."""
        columns = slice(self.lead, self.lead + self.n)
        self.target[: self.n, columns], self.target[-1, columns] = second, first
        np.subtract(self.offset, self.target, out=self.excess)
        np.fill_diagonal(self.excess[: self.n, columns], SET)

    def aim_near(self, start: np.ndarray | None) -> None:
        """Make the first samples resemble `start`, if there is one."""
        if start is not None:
            means = (self.unset + (1 - self.unset) * chances_near(start)).astype(np.float32)
            self.aim(means, np.outer(means, means))

    def break_ties(self) -> None:
        """A zero field gives bit 0. A slight random field instead treats 0 and 1 alike."""
        self.excess[-1, self.lead :][: self.n] += (self.random.uniforms(self.n) - 0.5) / 64

    @kernel(allocates=False)
    def discrepancy(self) -> float:
        """‖μ − the samples' mean of Φ‖, over the variables and the pairs i < j."""
        lesson, squares = self.lesson(self.learning), 0.0
        for i in range(self.n):
            squares += self.error(self.rows, i, lesson) ** 2
            for j in range(i + 1, self.n):
                squares += self.error(i, j, lesson) ** 2
        return math.sqrt(squares) / self.count

    @kernel(allocates=False)
    def error(self, i: int, j: int, lesson: Lesson) -> float:
        """Σ Φ_ij − count·μ_ij, over all samples so far."""
        a, b = self.variable(i), self.variable(j)
        excess = self.learned(a, b.column, b.previous, lesson)[1]
        return excess + a.previous * b.previous - self.offset

    @kernel(allocates=False)
    def sample(self, x: np.ndarray) -> None:
        """Write the next sample's bits into a padded row. The first is uniformly random."""
        if not self.count:
            for i in range(self.n):
                self.field[self.lead + i] = SET if self.random.uniform() < 0.5 else 0.0
        elif self.lazy and self.learning:  # each case is compiled on its own
            self.decide(True)
        else:
            self.decide(False)
        self.count, self.learning = self.count + 1, False
        for i in range(0, self.width(), LANES):
            bits = load(self.field, self.lead + i, LANES) > SET / 2
            by_column = load(self.field, i, LANES) > SET / 2
            store(self.previous, i, where(by_column, 1, load(self.unsets, i, LANES)))
            store(x, i, convert(bits, np.uint8))

    @kernel(allocates=False)
    def sample_rows(self, points: np.ndarray) -> None:
        for k in range(len(points)):
            self.sample(points[k])

    @kernel(allocates=False)
    def populate(self, population: Population, tally: Tally) -> None:
        """Sample and evaluate, in batches: the two would else evict each other from the cache."""
        batch = population.size if tally.batched else 2**24 // (self.n * self.width()) + 1
        for start in range(0, population.size, batch):
            end = min(start + batch, population.size)
            self.sample_rows(population.points[start:end])
            population.evaluate(tally, start, end)

    @kernel(allocates=False)
    def learn(self, population: Population, rate: float, pull: float) -> None:
        """Move μ by `rate` towards the moments μ* of the best ranked, and Δ by pull·(μ* − μ)."""
        for k in range(len(self.winners)):
            for i in range(0, self.width(), LANES):
                bits, j = load(population.points[population.order[k]], i, LANES), self.lead + i
                store(self.winners[k], j, where(bits != 0, 1, load(self.unsets, j, LANES)))
        self.rate, self.pull, self.learning = rate, pull, self.lazy != 0
        if not self.lazy:
            lesson = self.lesson(True)
            self.learn_row(self.variable(self.rows), True, lesson)
            for k in range(self.n - 1, -1, -1):  # the last rows are still in the cache
                self.learn_row(self.turn(k), self.permute != 0, lesson)


def herding_cost(n: int) -> tuple[float, float]:
    """The seconds for a sample, and the bytes. Large matrices no longer fit the CPU's caches."""
    return 8e-8 + (1.2e-10 if n < 1500 else 2.5e-10) * n**2, 10 * n**2
