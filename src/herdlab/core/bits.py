"""Quick operations on bit strings, which hold each bit in a byte and are followed by zeros."""

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.simd import leading_zeros, load, pack, popcount, reverse_bits, trailing_zeros


@kernel(allocates=False)
def word_at(x: np.ndarray, start: int) -> int:
    """The 64 bits from `start` on, the first in the lowest place."""
    return pack(load(x, start, 64) != 0)


@kernel(allocates=False)
def count_ones(x: np.ndarray) -> int:
    ones = 0
    for start in range(0, len(x), 64):
        ones += popcount(word_at(x, start))
    return ones


@kernel(allocates=False)
def spelled(word: int, length: int) -> int:
    """The number that a word's first bits, up to 63, spell with the most significant first."""
    return reverse_bits(word) >> (64 - length) & ((1 << length) - 1)


@kernel(allocates=False)
def big_endian(x: np.ndarray, start: int, length: int) -> int:
    """The number that `length` bits from `start` on spell, with the most significant first."""
    return spelled(word_at(x, start), length)


@kernel(allocates=False)
def end_of_ones(x: np.ndarray, start: int) -> int:
    """Where the run of ones that begins at `start` ends."""
    while word_at(x, start) == -1:
        start += 64
    return start + trailing_zeros(~word_at(x, start))


@kernel(allocates=False)
def start_of_zeros(x: np.ndarray, end: int) -> int:
    """Where the run of zeros that ends before `end` begins."""
    while end > 0:
        start = max(end - 64, 0)
        word = word_at(x, start) << (64 - (end - start))
        if word:
            return end - leading_zeros(word)
        end = start
    return 0
