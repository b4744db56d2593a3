"""Trigonometry on a float or a vector, in plain arithmetic.

Unlike the C library's, these functions vectorise and give the same bits on every machine. The
absolute error is below 1e-15 for arguments up to 1e6. Beyond, it grows with the argument's own
rounding.
"""

import math
from typing import Any

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.simd import reinterpret, where

HUGE = 1e14  # floats beyond it are too far apart to have a phase
ROUNDER = 1.5 * 2.0**52  # adding it rounds to an integer, which lands in the lowest bits
ONE = 0x3FF0000000000000  # as float64 bits
PI_HEAD = math.floor(math.pi * 2**24) / 2**24  # short, so that its multiples are exact
PI_TAIL = (math.pi - PI_HEAD) + 1.2246467991473532e-16

# Chebyshev fit of (sin r − r)/r³ in r², for |r| ≤ π/2.
S3 = -0.16666666666666666
S5 = 0.008333333333333316
S7 = -0.00019841269841254885
S9 = 2.7557319219139183e-06
S11 = -2.505210761393476e-08
S13 = 1.6058977114074673e-10
S15 = -7.643963965925357e-13
S17 = 2.731365867494017e-15


@kernel(allocates=False)
def sin(x: Any) -> Any:
    """sin x = ±sin r, where r is x less the nearest multiple of π."""
    rounded = x * (1 / math.pi) + ROUNDER
    half_turns = rounded - ROUNDER
    r = x - half_turns * PI_HEAD - half_turns * PI_TAIL
    r2 = r * r
    r4 = r2 * r2
    r *= reinterpret(reinterpret(rounded, np.int64) << 63 | ONE, np.float64)  # −1 for an odd count
    r3 = r * r2
    # Estrin's scheme: a shorter chain of dependent steps than Horner's.
    low = (S3 + S5 * r2) + (S7 + S9 * r2) * r4
    high = (S11 + S13 * r2) + (S15 + S17 * r2) * r4
    return (r + r3 * low) + (r3 * (r4 * r4)) * high


@kernel(allocates=False)
def versine(x: Any) -> Any:
    """1 − cos x, for a vector: exactly 0 at 0, free of cancellation near it, and never NaN."""
    sine = sin(0.5 * where(x < -HUGE, -HUGE, where(x > HUGE, HUGE, x)))
    return 2.0 * sine * sine
