"""The order of the variables, shuffled a few places at a time by Fisher and Yates's method."""

import numpy as np

from herdlab.core.arrays import aligned
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import element, load, reinterpret, store
from herdlab.core.struct import Struct

LOW_HALF = 2**32 - 1


class Order(Struct):
    """An order of `size` places, of which those from n on are padding and stay last."""

    variables: np.ndarray
    choices: np.ndarray  # for each place, the number of places that it may swap with
    distances: np.ndarray  # from each place to the one that it swaps with in this shuffle

    def __init__(self, n: int, size: int) -> None:
        distances = new_pool(size, np.uint32)
        choices = aligned(np.maximum(n - np.arange(len(distances)), 0), np.uint32)
        variables = aligned(np.arange(size), np.uint32)
        super().__init__(variables=variables, choices=choices, distances=distances)

    @kernel(allocates=False)
    def draw(self, random: Random) -> None:
        """Begin a shuffle. A distance is the upper half of a 32-bit draw times the choices."""
        random.fill(self.distances)
        for k in range(0, len(self.distances), 16):
            # The CPU multiplies into 64-bit lanes, so the even and the odd places go separately.
            draws = reinterpret(load(self.distances, k, 16), np.uint64)
            choices = reinterpret(load(self.choices, k, 16), np.uint64)
            even, odd = (draws & LOW_HALF) * (choices & LOW_HALF), (draws >> 32) * (choices >> 32)
            store(self.distances, k, reinterpret(even >> 32 | odd >> 32 << 32, np.uint32))

    @kernel(allocates=False)
    def swap(self, place: int) -> None:
        """Choose the variable for the next place. This may run on into the arrays' padding."""
        variables, partner = self.variables, place + element(self.distances, place)
        moved = element(variables, place)
        store(variables, place, element(variables, partner))
        store(variables, partner, moved)

    @kernel(allocates=False)
    def settle(self, first: int, count: int) -> None:
        """Choose the variables for the next `count` places."""
        for place in range(first, first + count):
            self.swap(place)
