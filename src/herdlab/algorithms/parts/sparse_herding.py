"""Herding on a list of features, each the product of some variables, in time linear in the list.

A sample's variables are decided one by one. An undecided variable counts as 0, so a feature only
affects the last of its variables. On all pairs, this is the same pass as in `greedy.py`.
"""

import math
from typing import Any

import numpy as np

from herdlab.algorithms.parts.order import Order
from herdlab.algorithms.parts.population import Population, chances_near
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.arrays import aligned, zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import element, load, pack, splat, store, where
from herdlab.core.struct import Constant, Struct
from herdlab.core.tally import Tally


class SparseHerd(Struct):
    """Features 0 to n − 1 are the variables, and the rows of `sets` follow.

    Up to 16 `streams` herd towards the same target side by side. Each has its own weights, in one
    lane of a vector, so sampling them all costs little more than sampling one.
    """

    n: int
    width: Constant  # of `sets`; short rows are padded with n, the index of a constant 1
    streams: Constant
    permute: Constant
    unset: Constant  # the value of an unset variable: 0 or −1
    offset: float
    single_weight: float  # of a variable's own feature, relative to the others
    selection: int  # how many of the best points it learns from
    count: int  # samples so far, in each stream
    sets: np.ndarray
    starts: np.ndarray  # where each variable's rows of `links` begin
    links: np.ndarray  # each row is a feature of that variable, then the feature's other variables
    target: np.ndarray
    weights: np.ndarray  # Δ − offset, by feature and stream
    values: np.ndarray  # the sample, by variable and stream
    packed: np.ndarray  # the same, with one bit for each stream
    winner: np.ndarray  # a selected point's values
    moments: np.ndarray  # the selected points' sums of each feature
    order: Order
    random: Random

    def __init__(
        self,
        n: int,
        sets: np.ndarray,
        variant: Variant,
        random: Random,
        selection: int = 1,
        streams: int = 1,
        **subclass_fields: Any,
    ) -> None:
        size, width = n + len(sets), sets.shape[1]
        super().__init__(
            n=n,
            width=width,
            streams=streams,
            permute=int(variant.permute),
            unset=variant.unset,
            offset=variant.offset,
            single_weight=1 / variant.pair_weight,
            sets=aligned(sets, np.uint32),
            starts=zeros(n + 2, np.uint32),
            links=zeros((int((sets < n).sum()), width), np.uint32),
            target=zeros(size, np.float32),
            weights=zeros((size, streams), np.float32),
            values=aligned(np.ones((n + 1, streams)), np.float32),
            packed=zeros(n, np.uint16),
            winner=aligned(np.ones(n + 1), np.float32),
            moments=zeros(size, np.float32),
            order=Order(n, n),
            random=random,
            selection=selection,
            **subclass_fields,
        )
        self.link()
        mean = (1 + variant.unset) / 2
        self.aim(mean, mean ** (sets < n).sum(axis=1))

    def aim(self, first: Any, others: Any) -> None:
        """Set the target, before the first sample."""
        self.target[: self.n], self.target[self.n :] = first, others
        self.weights[:] = self.target[:, None] - self.offset

    def aim_near(self, start: np.ndarray | None) -> None:
        """Make the first samples resemble `start`, if there is one."""
        if start is not None:
            means = self.unset + (1 - self.unset) * chances_near(start)
            self.aim(means, np.append(means, 1)[self.sets].prod(axis=1))

    def break_ties(self) -> None:
        """A zero field gives bit 0. A slight random field instead treats 0 and 1 alike."""
        draws = self.random.uniforms(self.n * self.streams).reshape(self.n, self.streams)
        self.weights[: self.n] -= (draws - 0.5) / 64

    @kernel(allocates=False)
    def link(self) -> None:
        """Fill `links` and `starts` from `sets`, by a counting sort."""
        n, starts, sets = self.n, self.starts, self.sets
        for i in range(n + 2):
            starts[i] = 0
        for at in range(sets.size):
            if element(sets, at) < n:
                starts[element(sets, at) + 2] += 1
        for i in range(2, n + 2):
            starts[i] += starts[i - 1]
        for f in range(len(sets)):
            for k in range(self.width):
                i = sets[f, k]
                if i < n:
                    row = starts[i + 1]
                    starts[i + 1] += 1
                    for other in range(self.width):
                        self.links[row, other] = sets[f, other]
                    self.links[row, k], self.links[row, 0] = sets[f, 0], n + f

    @kernel(allocates=False)
    def lanes(self, array: np.ndarray, row: int) -> Any:
        return load(array, row * self.streams, self.streams)

    @kernel(allocates=False)
    def sample(self) -> None:
        """Leave the next sample of each stream in `values`. The first is uniformly random."""
        n, values, weights, target, sets = self.n, self.values, self.weights, self.target, self.sets
        if self.count:
            self.decide()
        else:
            for at in range(n * self.streams):
                store(values, at, np.float32(1 if self.random.uniform() < 0.5 else self.unset))
        self.count += 1
        for i in range(n):
            error = element(target, i) - self.lanes(values, i)
            store(weights, i * self.streams, self.lanes(weights, i) + error)
        for f in range(len(sets)):
            product = self.lanes(values, element(sets, f * self.width))
            for k in range(1, self.width):
                product *= self.lanes(values, element(sets, f * self.width + k))
            error = element(target, n + f) - product
            store(weights, (n + f) * self.streams, self.lanes(weights, n + f) + error)

    @kernel(allocates=False)
    def decide(self) -> None:
        """The greedy pass: set each variable in turn by the sign of its field."""
        values, weights, links, starts = self.values, self.weights, self.links, self.starts
        unset = splat(np.float32(self.unset), self.streams)
        for i in range(self.n):
            store(values, i * self.streams, splat(np.float32(0), self.streams))
        if self.permute:
            self.order.draw(self.random)
            self.order.settle(0, self.n)
        for turn in range(self.n):
            i = element(self.order.variables, turn)
            field = self.lanes(weights, i) * np.float32(self.single_weight)
            for row in range(element(starts, i), element(starts, i + 1)):
                term = self.lanes(weights, element(links, row * self.width))
                for k in range(1, self.width):
                    term *= self.lanes(values, element(links, row * self.width + k))
                field += term
            store(values, i * self.streams, where(field > 0, 1, unset))

    @kernel(allocates=False)
    def sample_rows(self, points: np.ndarray) -> None:
        """Fill the rows with samples. Their number must be a multiple of `streams`."""
        n, packed, length = self.n, self.packed, points.shape[1]
        for first in range(0, len(points), self.streams):
            self.sample()
            for i in range(n):
                store(packed, i, np.uint16(pack(self.lanes(self.values, i) > 0)))
            for stream in range(self.streams):
                for i in range(n):
                    bit = np.uint8(element(packed, i) >> stream & 1)
                    store(points, (first + stream) * length + i, bit)

    @kernel(allocates=False)
    def populate(self, population: Population, tally: Tally) -> None:
        self.sample_rows(population.points)
        population.evaluate(tally, 0, population.size)

    @kernel(allocates=False)
    def learn(self, population: Population, rate: float, pull: float) -> None:
        self.move(population, rate, pull)

    @kernel(allocates=False)
    def move(self, population: Population, rate: float, pull: float) -> None:
        """Move μ by `rate` towards the moments μ* of the best ranked, and Δ by pull·(μ* − μ)."""
        n, winner, moments, sets = self.n, self.winner, self.moments, self.sets
        for f in range(len(moments)):
            store(moments, f, np.float32(0))
        for rank in range(self.selection):
            x = population.points[population.order[rank]]
            for i in range(n):
                store(winner, i, np.float32(1 if element(x, i) else self.unset))
                store(moments, i, element(moments, i) + element(winner, i))
            for f in range(len(sets)):
                product = element(winner, element(sets, f * self.width))
                for k in range(1, self.width):
                    product *= element(winner, element(sets, f * self.width + k))
                store(moments, n + f, element(moments, n + f) + product)
        share, step = np.float32(1 / self.selection), np.float32(rate)
        push = np.float32(rate + pull)  # Δ already includes μ for the next sample, and μ moves
        target, weights = self.target, self.weights
        for f in range(len(moments)):
            error = share * element(moments, f) - element(target, f)
            store(target, f, element(target, f) + step * error)
            store(weights, f * self.streams, self.lanes(weights, f) + push * error)

    @kernel(allocates=False)
    def discrepancy(self) -> float:
        """‖μ − the samples' mean of Φ‖, over the features."""
        squares = 0.0
        for f in range(len(self.target)):
            error = 0.0
            for s in range(self.streams):
                error += self.weights[f, s] + self.offset - self.target[f]
            squares += error**2
        return math.sqrt(squares) / (self.count * self.streams)
