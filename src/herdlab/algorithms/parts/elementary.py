"""exp, log and normal draws in plain arithmetic, so that they give the same bits on every CPU."""

import math
from typing import Any

import numpy as np

from herdlab.core.arrays import zeros
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import convert, load, reinterpret, sqrt, store
from herdlab.core.struct import Struct
from herdlab.core.trigonometry import ONE, ROUNDER, sin

LN_2 = 0.6931471805599453
ROOT_HALF = 0x3FE6A09E667F3BCD  # as float64 bits
LANES = 8
DRAWS = 256  # normal draws are made in batches of at least this many


@kernel(allocates=False)
def exp(x: float) -> float:
    """For |x| ≤ 1, to 10 digits: a series for the 16th root, squared four times."""
    r = x / 16
    y = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r / 720)))))
    for _ in range(4):
        y *= y
    return y


@kernel(allocates=False)
def log(x: Any) -> Any:
    """For a positive float or a vector of them, to 10 digits."""
    bits = reinterpret(x, np.int64)
    exponent = (bits - ROOT_HALF) >> 52
    mantissa = reinterpret(bits - (exponent << 52), np.float64)  # from √½ to √2
    r = (mantissa - 1.0) / (mantissa + 1.0)
    r2 = r * r
    series = 2 + r2 * (2 / 3 + r2 * (2 / 5 + r2 * (2 / 7 + r2 * (2 / 9 + r2 * (2 / 11)))))
    twos = reinterpret(reinterpret(ROUNDER, np.int64) + exponent, np.float64) - ROUNDER
    return twos * LN_2 + r * series


class Normals(Struct):
    """Standard normal draws by Box and Muller's method, as float32."""

    random: Random
    pool: np.ndarray
    draws: np.ndarray
    used: int

    def __init__(self, random: Random, most: int) -> None:
        """`most` is the largest count that `take` will be given."""
        pool = new_pool(max(most, DRAWS), np.uint64)
        draws = zeros(len(pool), np.float32)
        super().__init__(random=random, pool=pool, draws=draws, used=len(draws))

    @kernel(allocates=False)
    def take(self, count: int) -> int:
        """Use up `count` draws, and return the index of the first in `draws`."""
        if self.used + count > len(self.draws):
            self.refill()
        self.used += count
        return self.used - count

    @kernel(allocates=False)
    def refill(self) -> None:
        self.random.fill(self.pool)
        for k in range(0, len(self.pool), 2 * LANES):
            radius = sqrt(-2.0 * log(2.0 - self.one_to_two(k)))
            angle = 2 * math.pi * self.one_to_two(k + LANES)
            store(self.draws, k, convert(radius * sin(angle), np.float32))
            store(self.draws, k + LANES, convert(radius * sin(angle + math.pi / 2), np.float32))
        self.used = 0

    @kernel(allocates=False)
    def one_to_two(self, k: int) -> Any:
        """A vector of uniform draws from [1, 2)."""
        return reinterpret(load(self.pool, k, LANES) >> 12 | ONE, np.float64)
