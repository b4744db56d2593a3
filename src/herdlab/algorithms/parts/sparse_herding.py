"""Herding on a list of features, each the product of some variables, in time linear in the list.

An undecided variable counts as 0, so a feature enters the field of the last of its variables. On
all pairs, that is the pass of `greedy.py`.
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
from herdlab.core.simd import element, load, splat, store, where
from herdlab.core.struct import Constant, Struct
from herdlab.core.tally import Tally


class SparseHerd(Struct):
    """Features 0 to n − 1 are the variables, and the rows of `sets` follow.

    Several `streams` herd towards the one target side by side, each with its own weights in a lane
    of a vector. That makes a sample about as many times cheaper.
    """

    n: int
    width: Constant  # of `sets`, whose shorter rows are filled with n: a variable that is always 1
    streams: Constant
    permute: Constant
    unset: Constant  # the value of an unset variable: 0 or −1
    offset: float
    single_weight: float
    selection: int
    count: int  # samples so far, in each stream
    sets: np.ndarray
    starts: np.ndarray  # where each variable's rows of `links` begin
    links: np.ndarray  # a feature, then its other variables
    target: np.ndarray
    weights: np.ndarray  # Δ − offset, by feature and stream
    values: np.ndarray  # the sample, by variable and stream
    winner: np.ndarray
    moments: np.ndarray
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
        """Sort the features by their variables, by counting."""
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
        """The number of rows is a multiple of `streams`."""
        values, length = self.values, points.shape[1]
        for first in range(0, len(points), self.streams):
            self.sample()
            for i in range(self.n):
                for s in range(self.streams):
                    bit = np.uint8(element(values, i * self.streams + s) > 0)
                    store(points, (first + s) * length + i, bit)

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
        # Δ already holds the next sample's μ, which moves too.
        share, step, push = (
            np.float32(1 / self.selection),
            np.float32(rate),
            np.float32(rate + pull),
        )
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
