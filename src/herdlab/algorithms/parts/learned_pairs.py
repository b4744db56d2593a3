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
from herdlab.core.simd import element, popcount, splat, store

WORDS = 8  # of each variable's history
REMEMBERED = 64 * WORDS  # winners, spaced so as to reach as far back as the target does
RENEW_EVERY = REMEMBERED // 4
WINDOW = 1024  # variables that one renewal tries as partners of each; it keeps the time linear


class LearningHerd(SparseHerd):
    """Each variable owns `slots` rows of `sets`: its `degree` best partners, and random ones."""

    degree: int
    slots: int
    history: np.ndarray  # by word and variable
    remembered: int
    due: float  # the share of the way to the next remembered winner
    means: np.ndarray  # of each variable's history, as spins
    scales: np.ndarray  # 1 / its standard deviation
    strengths: np.ndarray  # of one variable's pairs in a window
    best: np.ndarray
    best_strengths: np.ndarray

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
            strengths=zeros(WINDOW, np.float32),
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
    def correlation(self, i: int, j: Any) -> np.float32:
        history, n, differences = self.history, self.n, np.int64(0)
        for word in range(WORDS):
            both = element(history, word * n + i) ^ element(history, word * n + j)
            differences += np.int64(popcount(both))
        moment = np.float32(1) - np.float32(differences) * np.float32(2 / REMEMBERED)
        covariance = moment - element(self.means, i) * element(self.means, j)
        return covariance * element(self.scales, i) * element(self.scales, j)

    @kernel(allocates=False)
    def find_partners(self, i: int) -> None:
        """Leave in `best` the strongest of i's present partners and of one window of others."""
        for k in range(self.degree):
            self.best[k], self.best_strengths[k] = i, -1
        for f in range(i * self.slots, (i + 1) * self.slots):
            j = np.int64(self.sets[f, 1])
            self.offer(j, abs(self.correlation(i, j)))
        first = WINDOW * self.random.below((self.n + WINDOW - 1) // WINDOW)
        count, strengths = min(WINDOW, self.n - first), self.strengths
        for k in range(count):
            store(strengths, k, abs(self.correlation(i, first + k)))
        weakest = self.best_strengths[self.degree - 1]
        for k in range(count):
            if element(strengths, k) > weakest and first + k != i:
                self.offer(first + k, element(strengths, k))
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
        """A pair that stays keeps its state. The other slots get the rest of `best`, or chance."""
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
        """Aim at the winners' correlation, as far as the two variables' targets allow it."""
        a, b = np.float64(self.target[i]), np.float64(self.target[j])
        if self.unset == 0:
            a, b = 2 * a - 1, 2 * b - 1
        spread = math.sqrt(max((1 - a * a) * (1 - b * b), 0.0))
        moment = min(max(a * b + self.correlation(i, j) * spread, abs(a + b) - 1), 1 - abs(a - b))
        target = np.float32(moment if self.unset else (1 + a + b + moment) / 4)
        self.sets[f, 1], self.target[self.n + f] = j, target
        weights = splat(target - np.float32(self.offset), self.streams)
        store(self.weights, (self.n + f) * self.streams, weights)
