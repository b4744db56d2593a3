import numpy as np
from pydantic import Field

from herdlab.core.arrays import padded, zeros
from herdlab.core.bits import word_at
from herdlab.core.component import Problem
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import convert, lane_numbers, load, popcount, splat, store, total, where
from herdlab.core.struct import Struct


class Labs(Problem):
    """Maximise the merit factor n²/2E of a sequence, E being its squared autocorrelations' sum."""

    n: int = Field(100, ge=2, le=100_000, description="Length of the sequence.")

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1e-9 * self.n + 2e-12 * self.n**2, flip_seconds=2e-10 * self.n)

    def build(self) -> Objective:
        n, width = self.n, padded(self.n, 64)
        present = np.packbits(np.arange(width + 64) < n, bitorder="little").view(np.uint64)

        def new_state() -> Autocorrelations:
            return Autocorrelations(
                present=present,
                words=np.zeros_like(present),
                scratch=zeros(width, float),
                correlations=zeros(width, float),
                spins=zeros(2 * width, float),
                mirrored=zeros(2 * width, float),
            )

        return Objective(n, True, new_state, cheap_flips=n // 200)


class Autocorrelations(Struct):
    present: np.ndarray  # n set bits
    words: np.ndarray
    scratch: np.ndarray
    correlations: np.ndarray  # of the current point, from lag 1
    spins: np.ndarray  # followed by zeros, as is their mirror image
    mirrored: np.ndarray

    @kernel(allocates=False)
    def correlate(self, x: np.ndarray, correlations: np.ndarray) -> float:
        """The merit factor, by counting the places where x differs from x shifted by each lag."""
        n, words, present = len(x), self.words, self.present
        for w in range(len(words) - 1):
            words[w] = word_at(x, 64 * w)
        energy = splat(0.0, 16)
        for done in range(0, n - 1, 16):
            skip = done >> 6
            left = convert(63 - (done & 63) - lane_numbers(16), np.uint64)
            right = 63 - left
            differences = splat(np.uint64(0), 16)
            for w in range(skip, len(words) - 1):
                shifted = splat(words[w], 16) >> 1 >> right | words[w + 1] << left
                overlap = splat(present[w], 16) >> 1 >> right | present[w + 1] << left
                differences += popcount((words[w - skip] ^ shifted) & overlap)
            terms = n - 1 - done - lane_numbers(16)
            sums = where(terms > 0, terms, 0) - 2 * convert(differences, np.int64)
            correlation = convert(convert(sums, np.int32), np.float64)
            store(correlations, done, correlation)
            energy += correlation * correlation
        return n * n / (2 * total(energy))

    @kernel(allocates=False)
    def flipped(self, n: int, i: int, k: int) -> np.ndarray:
        """The correlations from lag k + 1 on, with spin i flipped."""
        partners = load(self.spins, i + 1 + k, 16) + load(self.mirrored, n - i + k, 16)
        return load(self.correlations, k, 16) - 2 * self.spins[i] * partners

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return self.correlate(x, self.scratch)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        for i in range(len(x)):
            self.spins[i] = self.mirrored[len(x) - 1 - i] = 2.0 * x[i] - 1
        return self.correlate(x, self.correlations)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        n, energy = len(x), splat(0.0, 16)
        for k in range(0, n - 1, 16):
            correlation = self.flipped(n, i, k)
            energy += correlation * correlation
        return n * n / (2 * total(energy))

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        n = len(x)
        for k in range(0, n - 1, 16):
            store(self.correlations, k, self.flipped(n, i, k))
        self.spins[i] = self.mirrored[n - 1 - i] = -self.spins[i]
