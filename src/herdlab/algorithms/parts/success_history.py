"""SHADE's memory of the scale factors F and the crossover rates CR that have worked."""

import math

import numpy as np

from herdlab.algorithms.parts.elementary import Normals
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct

SLOTS = 6
SPREAD = 0.1  # of a draw around a remembered value


class SuccessHistory(Struct):
    normals: Normals
    means: np.ndarray  # a row for each slot, with a mean of F and one of CR
    slot: int  # the next to be replaced
    f: np.ndarray  # F and CR of each trial in this generation
    cr: np.ndarray
    sums: np.ndarray  # of F, F², CR and CR² over this generation's successes, weighted by gain

    def __init__(self, normals: Normals, size: int) -> None:
        arrays = {"f": np.zeros(size), "cr": np.zeros(size), "sums": np.zeros(4)}
        super().__init__(normals=normals, means=np.full((SLOTS, 2), 0.5), **arrays)

    @kernel(allocates=False)
    def normal(self) -> float:
        return float(self.normals.draws[self.normals.take(1)])

    @kernel(allocates=False)
    def draw(self, k: int) -> None:
        slot, f = self.normals.random.below(SLOTS), 0.0
        while not f > 0:
            f = self.means[slot, 0] + SPREAD * self.normal() / self.normal()  # a Cauchy draw
        self.f[k] = min(f, 1.0)
        self.cr[k] = min(max(self.means[slot, 1] + SPREAD * self.normal(), 0.0), 1.0)

    @kernel(allocates=False)
    def succeed(self, k: int, gain: float) -> None:
        f, cr, gain = self.f[k], self.cr[k], min(gain, 1e200) if gain < math.inf else 0.0
        self.sums[0] += gain * f
        self.sums[1] += gain * f * f
        self.sums[2] += gain * cr
        self.sums[3] += gain * cr * cr

    @kernel(allocates=False)
    def learn(self) -> None:
        """Remember the successes' Lehmer means."""
        sums = self.sums
        if sums[0] > 0:
            self.means[self.slot, 0] = sums[1] / sums[0]
            self.means[self.slot, 1] = sums[3] / sums[2] if sums[2] > 0 else 0.0
            self.slot = (self.slot + 1) % SLOTS
        sums[0] = sums[1] = sums[2] = sums[3] = 0.0
