"""Herding: bit strings whose first and second moments follow a target μ, with error O(1/t).

Sample t greedily maximises ⟨Δ, Φ(x)⟩, where Δ = t·μ − Σ_{s<t} Φ(x_s). The variants differ in
the value of an unset variable, in an offset on Δ (½ minimises ‖Δ − Φ(x)‖), and in the order.
"""

import math
from numbers import Integral
from typing import Any, Literal

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.greedy import BLOCK, LANES, SET, SIGN, Greedy
from herdlab.algorithms.parts.population import Population
from herdlab.core.arrays import aligned, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.parameters import Parameters
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import convert, element, exact_muladd, load, store, where
from herdlab.core.struct import Constant
from herdlab.core.tally import Tally

UNSET_AND_OFFSET = {"max": (0, 0.0), "min": (0, 0.5), "spin": (-1, 0.0)}
UNROLLED_UP_TO = 128
PAGE = 4096  # at other distances, the CPU mistakes loads from one matrix for stores to the other


class Variant(Parameters):
    herding: Literal["max", "min", "spin"] = Field(
        "spin", description="On bits by inner product (max) or by norm (min), or on spins."
    )
    permute: bool = Field(True, description="Decide each sample's bits in a fresh random order.")
    pair_weight: float = Field(1, ge=1e-3, le=1e3, description="How often a pair i < j counts.")


class Herd(Greedy):
    """Starts at the moments of the uniform distribution."""

    offset: float
    count: int  # samples so far
    unsets: np.ndarray  # n times `unset`, and zeros for the padding
    winners: np.ndarray
    one_winner: Constant

    def __init__(self, n: int, variant: Variant, random: Random, selection: int = 1) -> None:
        unset, offset = UNSET_AND_OFFSET[variant.herding]
        rows, width = padded(n, BLOCK), padded(n, LANES)
        check_size(f"herding's matrices at n={n}", 2 * 4 * (rows + 1) * width)
        super().__init__(
            n=n,
            rows=rows,
            permute=int(variant.permute),
            known_width=width if width <= UNROLLED_UP_TO else 0,
            unset=unset,
            offset=offset,
            single_weight=1 / variant.pair_weight,
            target=zeros((rows + 1, width), np.float32, PAGE),
            excess=zeros((rows + 1, width), np.float32, PAGE),
            previous=zeros(width, np.float32),
            field=zeros(width, np.float32),
            unsets=aligned(unset * (np.arange(width) < n), np.float32),
            signs=aligned([SIGN] * LANES, np.uint32),
            order=aligned(np.arange(rows), np.uint32),
            pool=new_pool(rows, np.uint32),
            random=random,
            one_winner=int(selection == 1),
            winners=zeros((selection, width), np.float32),
        )
        mean = (1 + unset) / 2
        self.aim(mean, mean * mean)

    def aim(self, first: Any, second: Any) -> None:
        """Set the target, before the first sample."""
        self.target[: self.n, : self.n], self.target[-1, : self.n] = second, first
        np.subtract(self.offset, self.target, out=self.excess)
        np.fill_diagonal(self.excess[: self.n], SET)

    def break_ties(self) -> None:
        """A zero field gives bit 0. A slight random field instead treats 0 and 1 alike."""
        self.excess[-1, : self.n] += (self.random.uniforms(self.n) - 0.5) / 64

    @kernel
    def discrepancy(self) -> float:
        """‖μ − the samples' mean of Φ‖, over the variables and the pairs i < j."""
        x, excess, squares = self.previous, self.excess, 0.0
        for i in range(self.n):
            squares += (excess[self.rows, i] + x[i] - self.offset) ** 2
            for j in range(i + 1, self.n):
                squares += (excess[i, j] + x[i] * x[j] - self.offset) ** 2
        return math.sqrt(squares) / self.count

    @kernel
    def sample(self, x: np.ndarray) -> None:
        """Write the next sample's bits into a padded row. The first is uniformly random."""
        if self.count:
            self.decide()
        else:
            for i in range(self.n):
                self.field[i] = SET if self.random.uniform() < 0.5 else 0.0
        self.count += 1
        for i in range(0, self.width(), LANES):
            bits = load(self.field, i, LANES) > SET / 2
            store(self.previous, i, where(bits, 1, load(self.unsets, i, LANES)))
            store(x, i, convert(bits, np.uint8))

    @kernel
    def sample_rows(self, points: np.ndarray) -> None:
        for k in range(len(points)):
            self.sample(points[k])

    @kernel
    def populate(self, population: Population, tally: Tally) -> None:
        """Sample and evaluate, in batches: the two would else evict each other from the cache."""
        batch = 2**24 // (self.n * self.width()) + 1
        for start in range(0, population.size, batch):
            end = min(start + batch, population.size)
            self.sample_rows(population.points[start:end])
            population.evaluate(tally, start, end)

    @kernel
    def learn(self, population: Population, rate: float, pull: float) -> None:
        """Move μ by `rate` towards the moments μ* of the best ranked, and Δ by pull·(μ* − μ)."""
        winners, width = self.winners, self.width()
        for k in range(len(winners)):
            for j in range(0, width, LANES):
                bits = load(population.points[population.order[k]], j, LANES)
                store(winners[k], j, where(bits != 0, 1, load(self.unsets, j, LANES)))
        self.move_row(self.rows, True, np.float32(rate), np.float32(pull))
        for i in range(self.n - 1, -1, -1):  # the last rows are still in the cache
            self.move_row(i, False, np.float32(rate), np.float32(pull))

    @kernel
    def move_row(self, i: int, singles: bool, rate: Any, pull: Any) -> None:
        winners, target, excess, width = self.winners, self.target, self.excess, self.width()
        count, one = 1 if self.one_winner else len(winners), np.float32(1)
        share, first = np.float32(1 / count), one if singles else element(winners, i)
        for j in range(0, width, LANES):
            if self.permute or singles or j + LANES > i:
                moments = first * load(winners, j, LANES)
                for k in range(width, count * width, width):
                    value = one if singles else element(winners, k + i)
                    moments = exact_muladd(value, load(winners, k + j, LANES), moments)
                at = i * width + j
                old_target, old_excess = load(target, at, LANES), load(excess, at, LANES)
                error = share * moments - old_target
                store(target, at, old_target + rate * error)
                store(excess, at, old_excess - pull * error)


def herd(first: Any, second: Any, count: int, *, seed: int = 0, **variant: Any) -> np.ndarray:
    """`count` rows of bits, herded towards the means `first` and the pair moments `second`.

    The moments are of 0/1 variables, or of spins for `herding="spin"`. Of `second`, only the part
    above the diagonal is read. `variant` takes `herding`, `permute` and `pair_weight`.
    """
    chosen, first, second = Variant.parse(**variant), np.asarray(first), np.asarray(second)
    n, (unset, _) = first.size, UNSET_AND_OFFSET[chosen.herding]
    if n == 0 or first.shape != (n,) or second.shape != (n, n):
        raise ValueError("first should be n numbers, and second an n × n matrix")
    second = np.triu(second, 1)
    if not all(((unset <= moments) & (moments <= 1)).all() for moments in (first, second)):
        raise ValueError(f"moments for {chosen.herding} herding should lie from {unset:g} to 1")
    if not all(isinstance(number, Integral) and number >= 0 for number in (count, seed)):
        raise ValueError(f"count={count!r} and seed={seed!r} should be whole numbers from 0")
    state = Herd(n, chosen, Random(seed, "search"))
    state.aim(first, second + second.T)
    points = zeros((count, padded(n, LANES)), np.uint8)
    step = 2**27 // n**2 + 1  # a fraction of a second, so that Ctrl-C gets through
    for start in range(0, count, step):
        state.sample_rows(points[start : start + step])
    return points[:, :n]
