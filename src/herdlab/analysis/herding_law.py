"""Measure how fast herding alone, and independent sampling, approach a fixed target moment."""

from itertools import product

import numpy as np
import pandas as pd

import herdlab

N, SAMPLES, SEEDS = 32, 30_000, 3
# Each target is a stationary Markov chain along the bits; neighbours have this correlation.
TARGETS = {"uniform": 0.0, "correlated": 0.8}
INDEPENDENT = "independent samples"


def variant(herding: str, permute: bool) -> str:
    """The label of HEA with this herding, as in Table 1."""
    return f"HEA-{herding}{'-p' if permute else ''}"


def spin_moments(correlation: float, n: int) -> np.ndarray:
    return correlation ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def bit_moments(correlation: float, n: int) -> np.ndarray:
    """E[x_i x_j], with the means on the diagonal."""
    return (1 + spin_moments(correlation, n)) / 4


def independent(correlation: float, n: int, count: int, seed: int) -> np.ndarray:
    flip_chances = np.r_[0.5, np.full(n - 1, (1 - correlation) / 2)]
    return np.logical_xor.accumulate(
        np.random.default_rng(seed).random((count, n)) < flip_chances, 1
    )


def herded(correlation: float, herding: str, permute: bool, seed: int) -> np.ndarray:
    if herding == "spin":
        first, second = np.zeros(N), spin_moments(correlation, N)
    else:
        first, second = np.full(N, 0.5), bit_moments(correlation, N)
    return herdlab.herd(first, second, SAMPLES, herding=herding, permute=permute, seed=seed)


def discrepancies(bits: np.ndarray, target: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """‖μ − empirical moment‖₂ after each count, over the 0/1 features x_i and x_i·x_j, i < j."""
    blocks = np.split(bits.astype(float), counts)[:-1]
    moments = np.cumsum([block.T @ block for block in blocks], axis=0) / counts[:, None, None]
    return np.linalg.norm(np.triu(moments - target), axis=(1, 2))


def measure() -> pd.DataFrame:
    """A row for each target, sampler, seed and sample count."""
    counts = np.unique(np.geomspace(1, SAMPLES, 60).round().astype(int))
    curves = []
    for (target, correlation), seed in product(TARGETS.items(), range(SEEDS)):
        samplers = {
            variant(*kind): herded(correlation, *kind, seed)
            for kind in product(("max", "min", "spin"), (False, True))
        } | {INDEPENDENT: independent(correlation, N, SAMPLES, seed)}
        for sampler, bits in samplers.items():
            curve = discrepancies(bits, bit_moments(correlation, N), counts)
            names = {"target": target, "sampler": sampler, "n": N, "seed": seed}
            curves.append(pd.DataFrame(names | {"samples": counts, "discrepancy": curve}))
    return pd.concat(curves, ignore_index=True)
