"""Published against reproduced: one rule for every cell.

From our runs we predict where the source's statistic (one run, a median or a mean, of as many
runs as it took) would fall if its experiment were repeated with our code. A cell matches when
some number that rounds to the published one lies in that interval.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from herdlab.analysis import summary
from herdlab.analysis.published import OTHER_INSTANCE, Source, rounding
from herdlab.analysis.statistics import ALPHA
from herdlab.experiments.storage.results import Results

MATCHES, DIFFERS, TOO_FEW_RUNS = "matches", "differs", "too few runs"
LOWEST_LEVEL = 0.9  # the range of 20 runs holds a 21st with probability 19/21, and no more
FEWEST_RUNS_FOR_A_MEAN = 6


class Interval(NamedTuple):
    low: float
    high: float
    level: float


def predict_median(values: np.ndarray, runs: int, alpha: float = ALPHA) -> Interval:
    """Where the median of `runs` further runs falls, whatever the distribution.

    The number of our values below the r-th of them is beta-binomial. The interval is the
    narrowest pair of order statistics that reaches 1 - alpha, or else the whole range.
    """
    ordered, r = np.sort(values), (runs + 1) // 2
    tails = stats.betabinom.cdf(np.arange(len(ordered)), len(ordered), r, runs - r + 1)
    trimmed = max(int(np.sum(tails <= alpha / 2)) - 1, 0)
    return Interval(ordered[trimmed], ordered[-1 - trimmed], max(1 - 2 * tails[trimmed], 0))


def predict_mean(values: np.ndarray, runs: int, sd: float, alpha: float = ALPHA) -> Interval:
    """Where a mean of `runs` runs with standard deviation `sd` falls: Welch's interval."""
    mean = values.mean()
    if len(values) < FEWEST_RUNS_FOR_A_MEAN:
        return Interval(values.min(), values.max(), 0)
    sizes = np.array([len(values), runs])
    variances = np.array([values.var(ddof=1), sd**2]) / sizes
    if not (total := variances.sum()):
        return Interval(mean, mean, 1 - alpha)
    freedom = 1 / np.sum((variances / total) ** 2 / (sizes - 1))
    low, high = stats.t.interval(1 - alpha, freedom, mean, np.sqrt(total))
    return Interval(low, high, 1 - alpha)


def overlaps(printed: str, low: float, high: float) -> bool:
    """Whether a number between `low` and `high` rounds to the printed one."""
    return bool(low - rounding(printed) <= float(printed) <= high + rounding(printed))


def verdict(printed: str, interval: Interval) -> str:
    if round(interval.level, 9) < LOWEST_LEVEL:
        return TOO_FEW_RUNS
    return MATCHES if overlaps(printed, interval.low, interval.high) else DIFFERS


def predict(values: np.ndarray, source: Source, cell: tuple[str, str], alpha: float) -> Interval:
    runs = source.algorithms[cell[0]]["runs"]
    if source.statistic == "mean":
        return predict_mean(values, runs, float(source.cell(*cell)["sd"]), alpha)
    return predict_median(values, runs, alpha)


def compare(results: Results, source: Source) -> pd.DataFrame:
    """A row for each cell that both tables have: both values, our interval and the verdict.

    A miss is `decisive` if it remains under Bonferroni's correction over the comparable cells.
    """
    samples, estimates = summary.samples(results), summary.grid(results, source.statistic)
    obstacles = source.obstacles(results)
    strict = ALPHA / max(sum(not obstacle for obstacle, _ in obstacles.values()), 1)
    rows = []
    for cell, (obstacle, details) in obstacles.items():
        values, printed = samples[cell], source.cell(*cell)["value"]
        interval, wide = (predict(values, source, cell, alpha) for alpha in (ALPHA, strict))
        judged = obstacle or verdict(printed, interval)
        decisive = judged == DIFFERS == verdict(printed, wide) and wide.level >= 1 - strict
        ours = estimates.loc[cell], *interval, overlaps(printed, values.min(), values.max())
        rows.append((*cell, printed, *ours, judged, decisive, details))
    columns = ["published", "estimate", *Interval._fields, "in_range", "verdict", "decisive"]
    return pd.DataFrame(rows, columns=[*summary.CELL, *columns, "other_settings"])


def judged(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that could be compared by value."""
    return cells[cells.verdict.isin([MATCHES, DIFFERS])]


def rank_agreement(cells: pd.DataFrame) -> pd.DataFrame:
    """For each column on another instance: do the two tables order the algorithms alike?

    Kendall's τ-b, with the one-sided p-value of no association.
    """
    rows = []
    for problem, column in cells[cells.verdict == OTHER_INSTANCE].groupby("problem", sort=False):
        if len(column) > 2:
            published = column.published.astype(float)
            test = stats.kendalltau(published, column.estimate, alternative="greater")
            rows.append((problem, test.statistic, test.pvalue, test.pvalue < ALPHA))
    return pd.DataFrame(rows, columns=["problem", "tau", "p", "agrees"])
