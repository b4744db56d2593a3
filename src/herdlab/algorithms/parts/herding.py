"""Herding: bit strings whose first and second moments follow a target μ, with error O(1/t).

Sample t greedily maximises ⟨Δ, Φ(x)⟩, where Δ = t·μ − Σ_{s<t} Φ(x_s). The variants differ in
the value of an unset variable, in an offset on Δ (½ minimises ‖Δ − Φ(x)‖), and in the order.
"""

import math
from typing import Any

import numpy as np
from numba import types

from herdlab.algorithms.parts.greedy import AHEAD, BLOCK, SET, SIGN_MASK, SIGN_SHIFT, Greedy
from herdlab.algorithms.parts.order import Order
from herdlab.algorithms.parts.population import Population, chances_near
from herdlab.algorithms.parts.variant import Variant
from herdlab.algorithms.parts.weights import LANES
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.numba_internals.calls import call_kernel
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, splat, store, where
from herdlab.core.tally import Tally

BITS_AT_ONCE = 16  # a sample is written in such pieces, so its row is padded to a multiple
# Kernels that are compiled for one length of row are quicker, but each takes seconds to compile.
# Shorter rows than these are quick anyway, and longer ones would gain nothing.
KNOWN_WIDTHS = range(65, 129)
# The CPU matches loads with earlier stores by their place in a page of memory, so it matters how
# many floats later in a page the second matrix starts. These were the quickest in measurements.
PAGE, STAGGER = 4096, 0 if LANES == 16 else 528


class Herd(Greedy):
    """A herd of all single variables and pairs. Its first target is the uniform distribution."""

    n: int
    offset: float
    count: int  # samples so far
    unsets: np.ndarray  # a sample with no variable set, padding and the constant 1 included
    random: Random
    sampler_address: int  # of `_sample_rows`, which so is not compiled again into each caller

    def __init__(self, n: int, variant: Variant, random: Random, selection: int = 1) -> None:
        unset, offset = variant.unset, variant.offset
        rows, width = padded(n, BLOCK), padded(n, LANES)
        entries = (rows + 1) * width
        check_size(f"herding's matrices at n={n}", 2 * 4 * entries)
        known_width = width if width in KNOWN_WIDTHS else 0
        # In fixed order every row needs the last vector and few need the first, so pad the first.
        lead = width - rows if known_width and not variant.permute else 0
        # An odd number of cache lines keeps the rows of `winners` from competing in the cache.
        unsets = np.zeros(padded(width + 1, 16) | 16)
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
            excess=zeros(STAGGER + entries, np.float32, PAGE)[STAGGER:].reshape(-1, width),
            older=zeros(len(unsets), np.float32),
            newer=zeros(len(unsets), np.float32),
            field=zeros(width, np.float32),
            unsets=aligned(unsets, np.float32),
            sign=aligned([SIGN_MASK if unset else SIGN_SHIFT] * LANES, np.int32),
            order=Order(n, rows),
            random=random,
            one_winner=int(selection == 1),
            winners=aligned(np.broadcast_to(unsets, (selection, len(unsets))), np.float32),
        )
        sampler: Any = Herd._sample_rows
        self.sampler_address = sampler.address(types.none, self._numba_type_, types.uint8[:, ::1])
        mean = (1 + unset) / 2
        self.aim(mean, mean * mean)

    def aim(self, first: Any, second: Any) -> None:
        """Set the target's first and second moments, before the first sample."""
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
        """Add a little noise to the fields, since a field of exactly zero always gives bit 0."""
        self.excess[-1, self.lead :][: self.n] += (self.random.uniforms(self.n) - 0.5) / 64

    @kernel(allocates=False)
    def discrepancy(self) -> float:
        """‖μ − the samples' mean of Φ‖, over the variables and the pairs i < j."""
        squares = 0.0
        for i in range(self.n):
            squares += self.error(self.rows, i) ** 2
            for j in range(i + 1, self.n):
                squares += self.error(i, j) ** 2
        return math.sqrt(squares) / self.count

    @kernel(allocates=False)
    def error(self, i: int, j: int) -> float:
        """Σ Φ_ij − count·μ_ij, over all samples so far."""
        a, b = self.variable(i), self.variable(j)
        excess = self.learned(a, b, self.plan(True, True, False))[1]
        return excess + a.newer * b.newer - self.offset

    @kernel(allocates=False)
    def sample_rows(self, points: np.ndarray) -> None:
        """Write the next samples' bits into padded rows. The very first is uniformly random."""
        call_kernel(self.sampler_address, (self, points))

    @kernel(allocates=False)
    def _sample_rows(self, points: np.ndarray) -> None:
        field, ends_pair = self.field, False
        for k in range(len(points)):
            # No pair of passes may be left open at the end, since learning may change μ next.
            opens_pair = (len(points) - k) % 2 == 0 and self.count > 0
            if self.permute and self.count:
                self.order.draw(self.random)
                self.order.settle(0, AHEAD)
            # Each call of `decide` is compiled for its own plan. The last one can do everything.
            if not self.count:
                for i in range(self.n):
                    field[self.lead + i] = SET if self.random.uniform() < 0.5 else 0.0
            elif ends_pair:
                self.decide(self.plan(False, False, False))
            elif opens_pair and not (self.rate or self.pull):
                self.decide(self.plan(True, False, True))
            else:
                self.decide(self.plan(True, True, opens_pair))
            if not (opens_pair or ends_pair):
                for j in range(0, self.width() + 1, LANES):
                    store(self.older, j, splat(np.float32(0), LANES))
            self.read_sample(self.older if opens_pair else self.newer, points[k])
            self.count, self.rate, self.pull, ends_pair = self.count + 1, 0.0, 0.0, opens_pair

    @kernel(allocates=False)
    def read_sample(self, values: np.ndarray, bits: np.ndarray) -> None:
        """Turn the fields into the variables' values, by column, and into bits."""
        for j in range(0, self.width() + 1, BITS_AT_ONCE):
            chosen = load(self.field, j, BITS_AT_ONCE) > SET / 2
            store(values, j, where(chosen, 1, load(self.unsets, j, BITS_AT_ONCE)))
            if j < self.width():
                chosen = load(self.field, self.lead + j, BITS_AT_ONCE) > SET / 2
                store(bits, j, convert(chosen, np.uint8))

    @kernel(allocates=False)
    def populate(self, population: Population, tally: Tally) -> None:
        """Sample and evaluate in batches, so that the two seldom evict each other's data.

        A batch has an even size, as passes come in pairs, and is short enough for Ctrl-C.
        """
        batch = population.size if tally.batched else 2**23 // (self.n * self.width()) * 2 + 2
        for start in range(0, population.size, batch):
            end = min(start + batch, population.size)
            self.sample_rows(population.points[start:end])
            population.evaluate(tally, start, end)

    @kernel(allocates=False)
    def learn(self, population: Population, rate: float, pull: float) -> None:
        """Move μ by `rate` towards the moments μ* of the best ranked, and Δ by pull·(μ* − μ).

        This only takes note. The next sample's pass does the work.
        """
        for k in range(len(self.winners)):
            for i in range(0, self.width(), LANES):
                bits, j = load(population.points[population.order[k]], i, LANES), self.lead + i
                store(self.winners[k], j, where(bits != 0, 1, load(self.unsets, j, LANES)))
        self.rate, self.pull = rate, pull


def herding_cost(n: int) -> tuple[float, float]:
    """The seconds for a sample, and the bytes. Large matrices no longer fit the CPU's caches."""
    return 8e-8 + (1.2e-10 if n < 1500 else 2.5e-10) * n**2, 10 * n**2
