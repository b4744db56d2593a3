from typing import Any

import numpy as np
from pydantic import Field

from herdlab.core.arrays import padded, zeros
from herdlab.core.bits import word_at
from herdlab.core.component import Problem
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import (
    REGISTER_BYTES,
    convert,
    element,
    lane_numbers,
    load,
    popcount,
    reinterpret,
    splat,
    store,
    total,
)
from herdlab.core.struct import Struct

LANES = REGISTER_BYTES // 4  # all sums are of whole numbers, so the number of lanes changes nothing
TWO_TO_52 = 0x4330000000000000  # as float64 bits; a whole number in its lowest bits is added to it


class Labs(Problem):
    """Maximise the merit factor n²/2E of a sequence, where E sums its squared autocorrelations."""

    n: int = Field(100, ge=2, le=100_000, description="Length of the sequence.")

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1e-9 * self.n + 2e-12 * self.n**2, flip_seconds=2e-10 * self.n)

    def build(self) -> Objective:
        n, width = self.n, padded(self.n, 64)
        present = np.packbits(np.arange(width + 64) < n, bitorder="little").view(np.uint64)
        terms = np.maximum(n - 1.0 - np.arange(width), 0)

        def new_state() -> Autocorrelations:
            return Autocorrelations(
                present=present,
                terms=terms,
                words=np.zeros_like(present),
                scratch=zeros(width, float),
                correlations=zeros(width, float),
                spins=zeros(2 * width, float),
                mirrored=zeros(2 * width, float),
            )

        return Objective(n, True, new_state, cheap_flips=n // 200)


class Autocorrelations(Struct):
    """The state of a LABS problem. The correlation at lag k is Σ s_i·s_{i+k}."""

    present: np.ndarray  # n set bits, in words of 64
    terms: np.ndarray  # how many terms each correlation has
    words: np.ndarray  # the point being evaluated, in words of 64 bits
    scratch: np.ndarray  # its correlations
    correlations: np.ndarray  # of the current point, from lag 1
    spins: np.ndarray  # of the current point, followed by zeros
    mirrored: np.ndarray  # the same spins in reverse, followed by zeros

    @kernel(allocates=False)
    def correlate(self, x: np.ndarray, correlations: np.ndarray) -> float:
        """The merit factor, by counting the places where x differs from x shifted by each lag."""
        n, words, present = len(x), self.words, self.present
        for w in range(len(words) - 1):
            words[w] = word_at(x, 64 * w)
        energy = splat(0.0, LANES)
        for done in range(0, n - 1, LANES):
            skip = done >> 6
            left = convert(63 - (done & 63) - lane_numbers(LANES), np.uint64)
            right = 63 - left
            differences = splat(np.uint64(0), LANES)
            for w in range(skip, len(words) - 1):
                shifted, overlap = (
                    _shifted(words, w, left, right),
                    _shifted(present, w, left, right),
                )
                differences += popcount((element(words, w - skip) ^ shifted) & overlap)
            # AVX2 has no instruction that converts 64-bit integers to floats.
            counts = reinterpret(differences | TWO_TO_52, np.float64) - 2.0**52
            correlation = load(self.terms, done, LANES) - (counts + counts)
            store(correlations, done, correlation)
            energy += correlation * correlation
        return n * n / (2 * total(energy))

    @kernel(allocates=False)
    def flipped(self, n: int, i: int, k: int) -> np.ndarray:
        """The correlations from lag k + 1 on, with spin i flipped."""
        partners = load(self.spins, i + 1 + k, LANES) + load(self.mirrored, n - i + k, LANES)
        return load(self.correlations, k, LANES) - 2 * self.spins[i] * partners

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
        n, energy = len(x), splat(0.0, LANES)
        for k in range(0, n - 1, LANES):
            correlation = self.flipped(n, i, k)
            energy += correlation * correlation
        return n * n / (2 * total(energy))

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        n = len(x)
        for k in range(0, n - 1, LANES):
            store(self.correlations, k, self.flipped(n, i, k))
        self.spins[i] = self.mirrored[n - 1 - i] = -self.spins[i]


@kernel(allocates=False)
def _shifted(words: np.ndarray, w: int, left: Any, right: Any) -> Any:
    """Word w of a bit string that is shifted down by `right` + 1 places. `left` is 63 − `right`."""
    return splat(element(words, w), LANES) >> 1 >> right | element(words, w + 1) << left
