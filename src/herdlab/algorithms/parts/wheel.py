"""Roulette-wheel selection. A wheel is the running sum of its slots' weights.

It needs the padding of `arrays.zeros`.
"""

import math

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.simd import element, load, pack, popcount

SELECTIONS = ("roulette", "ranked", "elitist")
ROULETTE, RANKED = 0, 1
LANES = 32


@kernel(allocates=False)
def spin(wheel: np.ndarray, draw: float) -> int:
    """The slot on which a uniform draw lands."""
    mark, low, size = draw * wheel[-1], 0, len(wheel)
    while size > LANES:
        half = size // 2
        low += half * (element(wheel, low + half - 1) <= mark)
        size -= half
    # Bisection stops early: counting the remaining slots in one vector is quicker than branching.
    return low + popcount(pack(load(wheel, low, LANES) <= mark) & ((1 << size - 1) - 1))


@kernel(allocates=False)
def weigh(wheel: np.ndarray, scores: np.ndarray, selection: int) -> None:
    """Fill the wheel for the first of the `scores`, which are in descending order.

    A weight is the score's lead over the worst of them (roulette), its rank, or 1 (elitist).
    """
    count = len(wheel)
    best = worst = scores[0]
    for k in range(count):
        worst = scores[k] if scores[k] > -math.inf else worst
    spread, total = best / 2 - worst / 2, 0.0  # halved, so that it cannot overflow
    for k in range(count):
        score = scores[k]
        if selection != ROULETTE:
            total += count - k if selection == RANKED else 1
        elif 0 < spread < math.inf:
            total += max(score / 2 - worst / 2, 0.0) / spread
        else:
            total += score == best
        wheel[k] = total
