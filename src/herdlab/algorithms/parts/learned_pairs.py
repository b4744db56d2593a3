"""Herding on pairs that are chosen again and again, by their correlation among past winners."""

import math
from typing import Any

import numpy as np

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sparse_herding import SparseHerd
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.arrays import aligned, zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import convert, element, load, popcount, splat, store

LANES = 8
WORDS = 8  # a variable's history has one bit for each remembered winner, in this many words
REMEMBERED = 64 * WORDS  # they are spaced so that they reach as far back as the target does
RENEW_EVERY = REMEMBERED // 4
WINDOW = 1024  # a renewal tries only this many partners for a variable, so its time is linear in n


class LearningHerd(SparseHerd):
    """Each variable has `slots` rows of `sets`. They pair it with its `degree` most correlated
    partners, and with random ones.
    """

    degree: int
    slots: int
    history: np.ndarray  # by word and variable
    remembered: int  # winners so far
    due: float  # grows with each generation; at 1, the winner is remembered
    means: np.ndarray  # of each variable's history, as spins
    scales: np.ndarray  # 1 / its standard deviation
    correlations: np.ndarray  # of one variable with a window of others
    best: np.ndarray  # that variable's best partners so far
    best_strengths: np.ndarray  # their absolute correlations, in falling order

    def __init__(
        self, n: int, degree: int, variant: Variant, random: Random, selection: int, streams: int
    ) -> None:
        degree = min(degree, n - 1)
        slots = degree + degree // 2
        own, history = np.repeat(np.arange(n), slots), new_pool(WORDS * n, np.uint64)
        others = (random.uniforms(n * slots) * (n - 1)).astype(np.int64)
        random.fill(history)
        super().__init__(
            n,
            np.c_[own, others + (others >= own)],
            variant,
            random,
            selection,
            streams,
            degree=degree,
            slots=slots,
            history=aligned(history[: WORDS * n].reshape(WORDS, n), np.uint64),
            means=zeros(n, np.float32),
            scales=zeros(n, np.float32),
            correlations=zeros(WINDOW, np.float32),
            best=zeros(degree, np.int64),
            best_strengths=zeros(degree, np.float32),
        )

    @kernel(allocates=False)
    def learn(self, population: Population, rate: float, pull: float) -> None:
        self.move(population, rate, pull)
        self.due += rate * REMEMBERED
        if self.due >= 1 and self.degree:
            self.due %= 1.0
            self.remember(population.points[population.order[0]])
            if self.remembered % RENEW_EVERY == 0:
                self.renew()

    @kernel(allocates=False)
    def remember(self, x: np.ndarray) -> None:
        row, place = self.history[self.remembered // 64 % WORDS], np.uint64(self.remembered % 64)
        for i in range(self.n):
            kept = element(row, i) & ~(np.uint64(1) << place)
            store(row, i, kept | np.uint64(element(x, i)) << place)
        self.remembered += 1

    @kernel(allocates=False)
    def renew(self) -> None:
        """Choose every variable's partners again."""
        for i in range(self.n):
            ones = np.int64(0)
            for word in range(WORDS):
                ones += np.int64(popcount(self.history[word, i]))
            mean = 2 * ones / REMEMBERED - 1
            self.means[i], self.scales[i] = mean, 1 / (math.sqrt(1 - mean * mean) + 1e-3)
        for i in range(self.n):
            self.find_partners(i)
            self.take_partners(i)
        self.link()

    @kernel(allocates=False)
    def correlate(self, i: int, first: int, count: int) -> None:
        """Leave in `correlations` those of variable i with `count` variables from `first` on."""
        history, n, means, scales = self.history, self.n, self.means, self.scales
        for j in range(first, first + count, LANES):
            differences = splat(np.uint64(0), LANES)
            for word in range(WORDS):
                own = element(history, word * n + i)
                differences += popcount(load(history, word * n + j, LANES) ^ own)
            differing = convert(convert(differences, np.int32), np.float32)
            moment = np.float32(1) - differing * np.float32(2 / REMEMBERED)
            covariance = moment - element(means, i) * load(means, j, LANES)
            correlations = covariance * element(scales, i) * load(scales, j, LANES)
            store(self.correlations, j - first, correlations)

    @kernel(allocates=False)
    def correlation(self, i: int, j: Any) -> np.float32:
        self.correlate(i, j, 1)
        return self.correlations[0]

    @kernel(allocates=False)
    def find_partners(self, i: int) -> None:
        """Leave in `best` the most correlated of i's present partners and of a window of others."""
        for k in range(self.degree):
            self.best[k], self.best_strengths[k] = i, -1
        for f in range(i * self.slots, (i + 1) * self.slots):
            j = np.int64(self.sets[f, 1])
            self.offer(j, abs(self.correlation(i, j)))
        first = WINDOW * self.random.below((self.n + WINDOW - 1) // WINDOW)
        count = min(WINDOW, self.n - first)
        self.correlate(i, first, count)
        weakest = self.best_strengths[self.degree - 1]
        for k in range(count):
            strength = abs(element(self.correlations, k))
            if strength > weakest and first + k != i:
                self.offer(first + k, strength)
                weakest = self.best_strengths[self.degree - 1]

    @kernel(allocates=False)
    def offer(self, j: Any, strength: Any) -> None:
        """Insert j into `best`, which is sorted, unless it is there already or too weak."""
        best, strengths, place = self.best, self.best_strengths, self.degree - 1
        if self.place_of(j) >= 0 or strength <= strengths[place]:
            return
        while place and strengths[place - 1] < strength:
            best[place], strengths[place] = best[place - 1], strengths[place - 1]
            place -= 1
        best[place], strengths[place] = j, strength

    @kernel(allocates=False)
    def place_of(self, j: Any) -> int:
        for k in range(self.degree):
            if self.best[k] == j:
                return k
        return -1

    @kernel(allocates=False)
    def take_partners(self, i: int) -> None:
        """Pairs that stay keep their weights. The others become new best or random pairs."""
        rows = range(i * self.slots, (i + 1) * self.slots)
        for f in rows:  # i itself marks a slot as free, and an entry of `best` as placed
            place = self.place_of(np.int64(self.sets[f, 1]))
            if place >= 0:
                self.best[place] = i
            else:
                self.sets[f, 1] = i
        place = 0
        for f in rows:
            if self.sets[f, 1] == i:
                while place < self.degree and self.best[place] == i:
                    place += 1
                other = self.random.below(self.n - 1)
                self.start_pair(
                    f, i, self.best[place] if place < self.degree else other + (other >= i)
                )
                place += 1

    @kernel(allocates=False)
    def start_pair(self, f: int, i: int, j: int) -> None:
        """Make row f the pair (i, j). Its target has the winners' correlation, if feasible."""
        a, b = np.float64(self.target[i]), np.float64(self.target[j])
        if self.unset == 0:
            a, b = 2 * a - 1, 2 * b - 1
        spread = math.sqrt(max((1 - a * a) * (1 - b * b), 0.0))
        moment = min(max(a * b + self.correlation(i, j) * spread, abs(a + b) - 1), 1 - abs(a - b))
        target = np.float32(moment if self.unset else (1 + a + b + moment) / 4)
        self.sets[f, 1], self.target[self.n + f] = j, target
        weights = splat(target - np.float32(self.offset), self.streams)
        store(self.weights, (self.n + f) * self.streams, weights)
