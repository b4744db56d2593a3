"""The order of the variables, shuffled a few places at a time by Fisher and Yates's method."""

import numpy as np

from herdlab.core.arrays import aligned
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import convert, element, lane_numbers, load, store, where
from herdlab.core.struct import Struct


class Order(Struct):
    """`size` places, of which those from n on are padding and stay last."""

    n: int
    variables: np.ndarray
    partners: np.ndarray

    def __init__(self, n: int, size: int) -> None:
        variables = aligned(np.arange(size), np.uint32)
        super().__init__(n=n, variables=variables, partners=new_pool(size, np.uint32))

    @kernel(allocates=False)
    def draw(self, random: Random) -> None:
        """Begin a shuffle: draw the place that each one will swap with."""
        n, pool = self.n, self.partners
        random.fill(pool)
        for k in range(0, len(self.variables), 8):
            places = lane_numbers(8) + k
            steps = convert(load(pool, k, 8), np.int64) * where(places < n, n - places, 0) >> 32
            store(pool, k, convert(places + steps, np.uint32))

    @kernel(allocates=False)
    def settle(self, first: int, count: int) -> None:
        """Carry the shuffle on through the next places."""
        variables = self.variables
        for step in range(count):
            partner, moved = element(self.partners, first + step), element(variables, first + step)
            store(variables, first + step, element(variables, partner))
            store(variables, partner, moved)
