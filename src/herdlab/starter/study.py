"""The function that config/experiments/study.yaml optimises. Put your own in its place."""

import numpy as np

LOADS = np.arange(1, 41) ** 3


def imbalance(x: np.ndarray) -> float:
    """Bit i puts load i on one of two machines: how far apart do their totals end up?"""
    return float(abs(LOADS.sum() - 2 * (LOADS @ x)))
