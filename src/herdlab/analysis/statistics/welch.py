"""Welch's interval, which needs neither equal variances nor samples of equal size."""

import numpy as np
import scipy


def margin(variances: np.ndarray, sizes: np.ndarray, alpha: float) -> float:
    """Half the width of the 1 - alpha interval for a sum of independent estimates.

    Each estimate has one of the `variances`, and comes from a sample of one of the `sizes`.
    """
    total = variances.sum()
    if total == 0:
        return 0.0
    freedom = 1 / np.sum((variances / total) ** 2 / (sizes - 1))
    return scipy.special.stdtrit(freedom, 1 - alpha / 2) * np.sqrt(total)
