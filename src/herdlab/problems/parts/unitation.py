"""The state of a function that depends only on the number of ones."""

import numpy as np

from herdlab.core.bits import count_ones
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct


class Unitation(Struct):
    values: np.ndarray  # for each number of ones
    ones: int  # of the current point

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return self.values[count_ones(x)]

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.ones = count_ones(x)
        return self.values[self.ones]

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.values[self.ones + 1 - 2 * x[i]]

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.ones += 1 - 2 * x[i]
