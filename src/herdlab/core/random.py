"""Random numbers: Blackman and Vigna's xoroshiro128++, in 32 independent lanes.

The stream is the lanes' outputs, step by step. It is the same on every CPU, and with every
version of NumPy. A change here changes every result.
"""

import hashlib
import math

import numpy as np

from herdlab.core.arrays import aligned, copy, flat_bytes, padded, zeros
from herdlab.core.kernel import kernel
from herdlab.core.simd import (
    REGISTER_BYTES,
    convert,
    element,
    high_product,
    load,
    reinterpret,
    store,
    unpack,
)
from herdlab.core.struct import Struct
from herdlab.core.trigonometry import sin

LANES = 32
GROUP = REGISTER_BYTES // 2  # lanes that are stepped together; more would not fit the registers
BUFFER = 4 * LANES
GRID = 2.0**-20  # `normals` returns multiples of this


class Random(Struct):
    """A stream of random numbers, for kernels and for Python."""

    state: np.ndarray
    buffer: np.ndarray  # words drawn in advance, for one draw at a time
    left: int  # of those words
    spare: np.ndarray  # room for the last bits of `bits`, which may not fill a whole vector

    _copyable = True

    def __init__(self, seed: int, purpose: str) -> None:
        """Streams of different seeds or purposes are independent."""
        state = hashlib.shake_256(f"{purpose} {seed}".encode()).digest(16 * LANES)
        super().__init__(
            state=aligned(np.frombuffer(state, "<u8"), np.uint64),
            buffer=zeros(BUFFER, np.uint64),
            spare=np.zeros(64, np.uint8),
        )

    @kernel(allocates=False)
    def fill(self, pool: np.ndarray) -> None:
        """Overwrite an array made by `new_pool` with random bits."""
        if pool.size * pool.itemsize % (8 * LANES):
            raise ValueError("fill(pool) needs a whole array of new_pool")
        per_word = 8 // pool.itemsize
        for lane in range(0, LANES, GROUP):
            a, b = load(self.state, lane, GROUP), load(self.state, LANES + lane, GROUP)
            for start in range(lane * per_word, pool.size, LANES * per_word):
                both = a + b
                store(pool, start, reinterpret((both << 17 | both >> 47) + a, pool.dtype))
                b ^= a
                a = (a << 49 | a >> 15) ^ b ^ (b << 21)
                b = b << 28 | b >> 36
            store(self.state, lane, a)
            store(self.state, LANES + lane, b)

    @kernel(allocates=False)
    def word(self) -> np.uint64:
        """64 random bits."""
        if self.left == 0:
            self.fill(self.buffer)
            self.left = BUFFER
        self.left -= 1
        return element(self.buffer, BUFFER - 1 - self.left)

    @kernel(allocates=False)
    def uniform(self) -> float:
        """A float in [0, 1)."""
        return float(np.int64(self.word() >> np.uint64(11))) * 2.0**-53

    @kernel(allocates=False)
    def below(self, n: int) -> int:
        """An integer from 0 to n − 1."""
        if not np.int64(n) >= 1:
            raise ValueError("below(n) needs n >= 1")
        return high_product(self.word(), np.uint64(n))

    @kernel(allocates=False)
    def normal(self) -> float:
        """A standard normal draw, by Box and Muller's method."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * sin(2.0 * math.pi * self.uniform())

    @kernel(allocates=False)
    def skip(self, gap: float) -> int:
        """The number of failures before the next success. `gap` comes from `mean_gap`."""
        failures = -math.log(1.0 - self.uniform()) * gap
        return int(failures) if failures < 2.0**40 else 2**40

    @kernel(allocates=False)
    def bits(self, x: np.ndarray) -> None:
        """Overwrite `x` with fair bits."""
        flat = flat_bytes(x)
        for start in range(0, len(flat), 64):
            bits = convert(unpack(self.word(), 64), np.uint8)
            if start + 64 <= len(flat):
                store(flat, start, bits)
            else:
                store(self.spare, 0, bits)
                copy(flat[start:], self.spare)

    @kernel(allocates=False)
    def shuffle(self, items: np.ndarray) -> None:
        """Shuffle an array of numbers."""
        if items.ndim != 1:
            raise ValueError(
                "shuffle(a) needs one dimension; to shuffle rows, shuffle their indices"
            )
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            # The + refuses records: they are views, which a swap would duplicate.
            items[i], items[j] = +items[j], +items[i]

    def uniforms(self, count: int) -> np.ndarray:
        """From Python: an array of floats in (0, 1)."""
        pool = new_pool(count, np.uint64)
        self.fill(pool)
        return ((pool[:count] >> np.uint64(12)) + 0.5) * 2.0**-52

    def coins(self, count: int) -> np.ndarray:
        """From Python: fair bits, drawn a piece at a time to spare memory."""
        sizes = (min(2**20, count - start) for start in range(0, count, 2**20))
        return np.concatenate([self.uniforms(size) >= 0.5 for size in sizes])

    def normals(self, count: int) -> np.ndarray:
        """From Python: standard normal draws, rounded to GRID so that their sums are exact."""
        radius = np.sqrt(-2 * np.log(self.uniforms(count)))
        return np.rint(radius * np.cos(2 * np.pi * self.uniforms(count)) / GRID) * GRID

    def distinct(self, rows: int, count: int, n: int) -> np.ndarray:
        """From Python: `rows` uniform samples of `count` distinct integers below `n`."""
        chosen = zeros((rows, count), np.int64)
        for k in range(count):
            rank = (self.uniforms(rows) * (n - k)).astype(np.int64)
            for taken in np.sort(chosen[:, :k]).T:
                rank += rank >= taken
            chosen[:, k] = rank
        return chosen


def new_pool(count: int, dtype: type) -> np.ndarray:
    """Room for at least `count` draws of `Random.fill`."""
    return zeros(padded(count, 8 * LANES // np.dtype(dtype).itemsize), dtype)


def mean_gap(chance: float) -> float:
    """What `Random.skip` takes, for successes of this chance."""
    return math.inf if chance == 0 else 0.0 if chance == 1 else -1 / math.log1p(-chance)
