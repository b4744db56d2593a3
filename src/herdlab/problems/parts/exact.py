"""Weights whose sums are exact in any order, so that increments never drift from full sums."""

import math

import numpy as np

from herdlab.core.kernel import kernel


def summable(weights: np.ndarray) -> np.ndarray:
    """The weights as they are, if they lie on a grid coarse enough for their total.

    Otherwise each is split into a part on such a grid and a remainder on a finer one. The two are
    kept as a complex number's halves, so that one kernel serves both cases.
    """
    coarse = _on_grid(weights)
    rest = weights - coarse
    return coarse + 1j * _on_grid(rest) if rest.any() else coarse


def _on_grid(weights: np.ndarray) -> np.ndarray:
    """Round to 50 of the total's 53 bits, since a kernel may add a weight several times."""
    _, exponent = math.frexp(np.abs(weights).sum())
    return np.ldexp(np.rint(np.ldexp(weights, 50 - exponent)), exponent - 50)


@kernel(allocates=False)
def rounded(total: complex) -> float:
    """A sum of summable weights as one float."""
    return total.real + total.imag
