"""Herding in plain NumPy. The report prints it, and a test compares it with the kernel."""

from collections.abc import Iterable, Iterator

import numpy as np


def herding(mu: np.ndarray, x: np.ndarray, kind: str, orders: Iterable) -> Iterator[np.ndarray]:
    """Yield the samples that follow the first one, x: one for each order of the variables.

    mu is symmetric: means on its diagonal, means of pairs off it.
    """
    unset = -1 if kind == "spin" else 0
    seen = np.zeros_like(mu)  # Σ Φ(x) over the samples so far
    for t, order in enumerate(orders, start=2):
        seen += np.outer(x, x) + np.diag(x - x * x)
        delta = t * mu - seen - (0.5 if kind == "min" else 0)
        x = np.zeros(len(mu))
        for i in order:  # undecided variables are still 0
            x[i] = 1 if delta[i, i] + delta[i] @ x > 0 else unset
        yield x
