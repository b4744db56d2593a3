import numpy as np
from pydantic import field_validator

from herdlab.core.bits import word_at
from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.simd import popcount
from herdlab.core.struct import Struct

# Within a word: the first places of the aligned blocks of 2, 4, ... 64 bits.
BLOCK_STARTS = tuple((2**64 - 1) // (2**size - 1) for size in (2, 4, 8, 16, 32, 64))
MIXED = 1  # stands for any block that is neither all zeros nor all ones


class Hiff(Problem):
    """Maximise hierarchical if-and-only-if: each aligned block of 2ᵏ equal bits adds its length."""

    n: Size = 128

    @field_validator("n")
    @classmethod
    def _power_of_two(cls, n: int) -> int:
        if n.bit_count() != 1:
            raise ValueError("should be a power of two")
        return n

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 5e-11 * self.n)

    def build(self) -> Objective:
        def new_state() -> Hierarchy:
            return Hierarchy(words=np.zeros(max(self.n // 64, 1), np.int64))

        return Objective(self.n, True, new_state, optimum=self.n * self.n.bit_length())


class Hierarchy(Struct):
    """Counts the blocks of equal bits within each word, and then those made of whole words."""

    words: np.ndarray

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        words, value = self.words, len(x)
        for w in range(len(words)):
            word = words[w] = word_at(x, 64 * w)
            equal, half = (1 << len(x)) - 1 if len(x) < 64 else -1, 1
            for starts in BLOCK_STARTS:
                equal &= (equal >> half) & ~(word ^ (word >> half)) & starts
                half *= 2
                value += half * popcount(equal)
        count, size = len(words), 64
        while count > 1:
            count, size = count // 2, size * 2
            for w in range(count):
                words[w] = words[2 * w] if words[2 * w] == words[2 * w + 1] else MIXED
                value += size * (-1 <= words[w] <= 0)
        return value
