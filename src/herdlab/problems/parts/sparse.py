"""For each variable, the list of terms that it occurs in."""

import numpy as np


def grouped(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The order that groups items by key, and where in it each key below `count` starts."""
    starts = np.concatenate([[0], np.bincount(keys, minlength=count).cumsum()])
    return np.argsort(keys, kind="stable"), starts.astype(np.uint32)
