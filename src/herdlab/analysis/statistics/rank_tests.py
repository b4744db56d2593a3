"""Two-sided rank tests that stay exact under ties, which SciPy's do not, and Holm's correction."""

import math
from functools import lru_cache

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

MOST_ADDITIONS = 60_000_000  # an exact distribution that costs more (over 50 ms) is approximated


def a12(first: np.ndarray, second: np.ndarray) -> float:
    """Vargha and Delaney's effect size: how often `first` is higher, with ties counting half."""
    ordered = np.sort(second)
    below, not_above = (np.searchsorted(ordered, first, side).sum() for side in ("left", "right"))
    return float((below + not_above) / (2 * len(first) * len(second)))


def mann_whitney(first: np.ndarray, second: np.ndarray) -> float:
    """Mann and Whitney's p-value, over all ways to split the pooled values into two samples."""
    _, levels, ties = np.unique(np.r_[first, second], return_inverse=True, return_counts=True)
    if len(ties) == 1:
        return 1.0
    scores = _scores(ties)
    size, seen = len(first), scores[levels[: len(first)]].sum()
    if (exact := _rank_sums(tuple(ties), size)) is not None:
        lowest, chances = exact
        return _two_sided(chances, seen - lowest)
    # The correction for continuity is half the widest step, so coarse values err on the safe side.
    pooled = scores[levels]
    distance = abs(seen - size * pooled.mean()) - np.diff(scores).max() / 2
    deviation = math.sqrt(size * len(second) / len(pooled) * pooled.var(ddof=1))
    return min(1.0, 2 * float(scipy.special.ndtr(-distance / deviation)))


def _scores(ties: np.ndarray) -> np.ndarray:
    """The mid-ranks of groups of tied values, which have the sizes `ties`.

    They are shifted and scaled to the smallest possible integers, with 0 for the largest group.
    """
    doubled = 2 * np.cumsum(ties) - ties
    doubled -= doubled[np.argmax(ties)]
    return doubled // np.gcd.reduce(doubled)


@lru_cache(maxsize=256)
def _rank_sums(ties: tuple[int, ...], size: int) -> tuple[int, np.ndarray] | None:
    """The distribution of the sum of `size` scores that are drawn without replacement.

    Returns the lowest sum and the chances of it and each higher one, or None if that is too costly.
    """
    scores = np.repeat(_scores(np.array(ties)), ties)
    others = scores[scores != 0]  # the largest group scores 0, and adds nothing to a sum
    most = min(size, len(others))
    lowest, highest = int(others[:most].clip(max=0).sum()), int(others[-most:].clip(min=0).sum())
    width = highest - lowest + 1
    if len(others) * most * width > MOST_ADDITIONS:
        return None
    # ways[k, s] counts the choices of k of the others whose scores add up to lowest + s.
    ways = np.zeros((most + 1, width))
    ways[0, -lowest] = 1
    for taken, score in enumerate(others, 1):
        up, down, rows = max(score, 0), max(-score, 0), min(taken, most)
        ways[1 : rows + 1, up : width - down] += ways[:rows, down : width - up]
    # The chance that the first sample holds a given k of the others, and none of the rest.
    total, count = len(scores), len(others)
    orders = math.perm(total, count)
    chances = [
        math.perm(size, k) * math.perm(total - size, count - k) / orders for k in range(most + 1)
    ]
    return lowest, np.array(chances) @ ways


def signed_rank(differences: np.ndarray) -> float:
    """Wilcoxon's p-value, among all ways to sign the differences that are not 0."""
    differences = differences[differences != 0]
    if len(differences) ** 3 > MOST_ADDITIONS:
        return float(scipy.stats.wilcoxon(differences, correction=True, method="asymptotic").pvalue)
    doubled = (2 * pd.Series(abs(differences)).rank()).to_numpy(int)
    chances = np.ones(1)
    for rank in doubled:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return _two_sided(chances, doubled[differences > 0].sum())


def sign_test(wins: int, losses: int) -> float:
    count = int(wins + losses)
    return min(1.0, 2 * sum(math.comb(count, k) for k in range(min(wins, losses) + 1)) / 2**count)


def friedman(ranks: np.ndarray) -> float:
    """Friedman's p-value, corrected for ties, from a column of mid-ranks for each problem."""
    centred, freedom = ranks - ranks.mean(), len(ranks) - 1
    if not centred.any():
        return 1.0
    statistic = freedom * (centred.sum(axis=1) ** 2).sum() / (centred**2).sum()
    return float(scipy.special.chdtrc(freedom, statistic))


def _two_sided(chances: np.ndarray, seen: int) -> float:
    return min(1.0, 2 * float(min(chances[: seen + 1].sum(), chances[seen:].sum())))


def smallest_p(count: int, paired: bool) -> float:
    """The smallest p-value that `count` pairs, or two samples of `count` runs, can give."""
    count = min(count, 500)  # the result is then far below any level, and cannot overflow
    return 2 / (2**count if paired else math.comb(2 * count, count))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment of one family of p-values."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
