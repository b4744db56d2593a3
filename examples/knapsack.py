import numpy as np
from numba import njit

WEIGHTS = np.arange(50) * 37 % 23 + 1
PRICES = np.arange(50) * 53 % 31 + 1
CAPACITY = 150


@njit  # optional: plain Python works too
def profit(x: np.ndarray) -> float:
    overweight = (WEIGHTS * x).sum() - CAPACITY
    return (PRICES * x).sum() if overweight <= 0 else -overweight
