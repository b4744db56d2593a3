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
from herdlab.experiments.results import Results

MATCHES, DIFFERS, TOO_FEW_RUNS = "matches", "differs", "too few runs"
LOWEST_LEVEL = 0.9  # the range of 20 runs holds a 21st with probability 19/21, and no more
FEWEST_RUNS_FOR_A_MEAN = 6


class Interval(NamedTuple):
    low: float
    high: float
    level: float


def predict_median(values: np.ndarray, runs: int) -> Interval:
    """Where the median of `runs` further runs falls, whatever the distribution.

    The number of our values below the r-th of them is beta-binomial. The interval is the
    narrowest pair of order statistics that reaches 1 - ALPHA, or else the whole range.
    """
    ordered, r = np.sort(values), (runs + 1) // 2
    tails = stats.betabinom.cdf(np.arange(len(ordered)), len(ordered), r, runs - r + 1)
    trimmed = max(int(np.sum(tails <= ALPHA / 2)) - 1, 0)
    return Interval(ordered[trimmed], ordered[-1 - trimmed], max(1 - 2 * tails[trimmed], 0))


def predict_mean(values: np.ndarray, runs: int, sd: float) -> Interval:
    """Where a mean of `runs` runs with standard deviation `sd` falls: Welch's interval."""
    mean = values.mean()
    if len(values) < FEWEST_RUNS_FOR_A_MEAN:
        return Interval(values.min(), values.max(), 0)
    sizes = np.array([len(values), runs])
    variances = np.array([values.var(ddof=1), sd**2]) / sizes
    if not (total := variances.sum()):
        return Interval(mean, mean, 1 - ALPHA)
    freedom = 1 / np.sum((variances / total) ** 2 / (sizes - 1))
    low, high = stats.t.interval(1 - ALPHA, freedom, mean, np.sqrt(total))
    return Interval(low, high, 1 - ALPHA)


def overlaps(printed: str, low: float, high: float) -> bool:
    """Whether a number between `low` and `high` rounds to the printed one."""
    return bool(low - rounding(printed) <= float(printed) <= high + rounding(printed))


def verdict(printed: str, interval: Interval) -> str:
    if round(interval.level, 9) < LOWEST_LEVEL:
        return TOO_FEW_RUNS
    return MATCHES if overlaps(printed, interval.low, interval.high) else DIFFERS


def compare(results: Results, source: Source) -> pd.DataFrame:
    """A row for each cell that both tables have: both values, our interval and the verdict."""
    samples, estimates = summary.samples(results), summary.grid(results, source.statistic)
    rows = []
    for cell, (obstacle, details) in source.obstacles(results).items():
        values, printed, runs = (
            samples[cell],
            source.cell(*cell),
            source.algorithms[cell[0]]["runs"],
        )
        if source.statistic == "mean":
            interval = predict_mean(values, runs, float(printed["sd"]))
        else:
            interval = predict_median(values, runs)
        in_range = overlaps(printed["value"], values.min(), values.max())
        judged = obstacle or verdict(printed["value"], interval)
        ours = estimates.loc[cell], *interval, in_range
        rows.append((*cell, printed["value"], *ours, judged, details))
    columns = ["published", "estimate", *Interval._fields, "in_range", "verdict", "other_settings"]
    return pd.DataFrame(rows, columns=[*summary.CELL, *columns])


def judged(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that could be compared by value."""
    return cells[cells.verdict.isin([MATCHES, DIFFERS])]


def chance_misses(cells: pd.DataFrame) -> float:
    """How many cells a faithful reproduction would miss on average, at most."""
    return float((1 - judged(cells).level).sum())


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
