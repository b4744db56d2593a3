"""Whether each cell of a published table agrees with our runs.

From our runs we predict an interval for the published statistic (one run, or the median or mean of
several), supposing that the publication's experiment were repeated with our code. A cell matches
when some number that rounds to the published one lies in that interval, unless the interval is so
wide that the test cannot tell.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction.levels import (
    LEVEL,
    PUBLISHED,
    at_published_level,
    class_columns,
    classes,
)
from herdlab.analysis.reproduction.published import OTHER_INSTANCE, Publication, rounding
from herdlab.analysis.statistics import welch
from herdlab.analysis.statistics.significance import ALPHA
from herdlab.experiments.storage.results import Results

MATCHES, DIFFERS, CANNOT_TELL, TOO_FEW_RUNS = "matches", "differs", "cannot tell", "too few runs"
# An interval must reach this confidence. It is below 95% because the whole range of 20 runs holds
# a further run only with probability 19/21.
LOWEST_CONFIDENCE = 0.9
FEWEST_RUNS_FOR_A_MEAN = 6
UNLIKE_DEVIATIONS = 2  # the factor by which the two standard deviations may differ
PLATEAU = 1 / 3  # a value is a plateau if this share of a published column has it


class Interval(NamedTuple):
    low: float
    high: float
    level: float  # of confidence


def predict_median(values: np.ndarray, runs: int, alpha: float = ALPHA) -> Interval:
    """Where the median of `runs` further runs falls, whatever the distribution.

    The number of our values below that median is beta-binomial. The interval is the
    narrowest pair of order statistics that reaches 1 - alpha, or else the whole range.
    """
    ordered, tails = np.sort(values), _chances_below(len(values), runs)
    trimmed = max(int(np.sum(tails <= alpha / 2)) - 1, 0)
    return Interval(ordered[trimmed], ordered[-1 - trimmed], max(1 - 2 * tails[trimmed], 0))


@cache
def _chances_below(count: int, runs: int) -> np.ndarray:
    """The chance that the median of `runs` runs lies below each of `count` ordered values."""
    middle = (runs + 1) // 2
    return scipy.stats.betabinom.cdf(np.arange(count), count, middle, runs - middle + 1)


def predict_mean(values: np.ndarray, runs: int, sd: float, alpha: float = ALPHA) -> Interval:
    """Where a mean of `runs` runs with standard deviation `sd` falls: Welch's interval."""
    mean = values.mean()
    if len(values) < FEWEST_RUNS_FOR_A_MEAN:
        return Interval(values.min(), values.max(), 0)
    sizes = np.array([len(values), runs])
    margin = welch.margin(np.array([values.var(ddof=1), sd**2]) / sizes, sizes, alpha)
    return Interval(mean - margin, mean + margin, 1 - alpha)


def overlaps(printed: str, low: float, high: float) -> bool:
    """Whether a number between `low` and `high` rounds to the printed one."""
    return bool(low - rounding(printed) <= float(printed) <= high + rounding(printed))


def verdict(printed: str, interval: Interval) -> str:
    if round(interval.level, 9) < LOWEST_CONFIDENCE:
        return TOO_FEW_RUNS
    return MATCHES if overlaps(printed, interval.low, interval.high) else DIFFERS


def predict(
    values: np.ndarray, publication: Publication, cell: tuple[str, str], alpha: float
) -> Interval:
    if publication.statistic == "mean":
        runs = publication.algorithms[cell[0]]["runs"]
        return predict_mean(values, runs, float(publication.cell(*cell)["sd"]), alpha)
    return predict_median(values, publication.algorithms[cell[0]]["runs"], alpha)


def why_inconclusive(
    values: np.ndarray, interval: Interval, publication: Publication, cell: tuple[str, str]
) -> str:
    """Why a published value inside the interval is no evidence of a match, or "" if it is."""
    printed = publication.cell(*cell)
    if publication.statistic == "mean":
        ours = values.std(ddof=1)
        if not overlaps(printed["sd"], ours / UNLIKE_DEVIATIONS, ours * UNLIKE_DEVIATIONS):
            return "the two standard deviations are too unlike"
    others = [value for value in publication.column(cell[1]) if value != printed["value"]]
    if 2 * sum(overlaps(value, interval.low, interval.high) for value in others) > len(others):
        return "the interval also holds most other values of the published column"
    return ""


def on_plateau(values: np.ndarray, publication: Publication, cell: tuple[str, str]) -> bool:
    """Whether our runs end exactly on a published value that many algorithms share."""
    printed, column = publication.cell(*cell)["value"], publication.column(cell[1])
    return bool(float(printed) in values and column.count(printed) / len(column) >= PLATEAU)


def compare_levels(results: Results, publication: Publication) -> pd.DataFrame:
    """For each class, whether the published column's level could be that of one more instance."""
    rows = []
    for problem in classes(results, publication):
        if not (table := class_columns(results, publication, problem)).empty:
            ours, published = table.loc[LEVEL].drop(PUBLISHED), table.loc[LEVEL, PUBLISHED]
            interval = predict_median(ours.to_numpy(), runs=1)
            fits = verdict(repr(float(published)), interval)
            rows.append((problem, len(ours), published, *interval, fits))
    columns = ["problem", "instances", "published", *Interval._fields, "verdict"]
    return pd.DataFrame(rows, columns=columns)


def compare(results: Results, publication: Publication) -> pd.DataFrame:
    """A row for each cell that both tables have: both values, our interval and the verdict.

    A miss is `decisive` if it remains under Bonferroni's correction over the comparable cells.
    Where we ran a class, our sample has one value for each instance (see `levels.py`), and the
    published value is tested as that of one more instance.
    """
    samples, estimates = summary.samples(results), summary.grid(results, publication.statistic)
    obstacles, scaled = publication.obstacles(results), at_published_level(results, publication)
    obstacles |= dict.fromkeys(scaled, ("", ""))
    strict = ALPHA / max(sum(not obstacle for obstacle, _ in obstacles.values()), 1)
    rows = []
    for cell, (obstacle, remark) in obstacles.items():
        values, printed = scaled.get(cell, samples[cell]), publication.cell(*cell)["value"]
        estimate = np.median(values) if cell in scaled else estimates.loc[cell]
        interval, wide = (
            predict_median(values, 1, alpha)
            if cell in scaled
            else predict(values, publication, cell, alpha)
            for alpha in (ALPHA, strict)
        )
        judged = obstacle or verdict(printed, interval)
        if judged == MATCHES and (remark := why_inconclusive(values, interval, publication, cell)):
            judged = CANNOT_TELL
        decisive = judged == DIFFERS == verdict(printed, wide) and wide.level >= 1 - strict
        plateau = judged == MATCHES and on_plateau(values, publication, cell)
        rows.append((*cell, printed, estimate, *interval, judged, decisive, plateau, remark))
    columns = ["published", "estimate", *Interval._fields, "verdict", "decisive", "plateau"]
    table = pd.DataFrame(rows, columns=[*summary.CELL, *columns, "remark"])
    return table.astype({"decisive": bool, "plateau": bool})


def judged(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that could be compared by value."""
    return cells[cells.verdict.isin([MATCHES, DIFFERS, CANNOT_TELL])]


def cases(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that speak for or against a reproduction, as `verdicts` takes them."""
    telling = cells[cells.verdict.isin([MATCHES, DIFFERS])]
    return telling.assign(variant=telling.algorithm, holds=telling.verdict == MATCHES)


def completed(cells: pd.DataFrame, others: list[pd.DataFrame]) -> pd.DataFrame:
    """Fill in the `cells` that ran on another instance, where one of `others` has judged them."""
    table = cells.set_index(summary.CELL)
    for other in others:
        found = judged(other).set_index(summary.CELL)
        missing = table.index[table.verdict == OTHER_INSTANCE].intersection(found.index)
        table.loc[missing] = found.loc[missing]
    return table.reset_index()


def rank_agreement(cells: pd.DataFrame) -> pd.DataFrame:
    """For each column on another instance: do the two tables order the algorithms alike?

    Kendall's τ-b, with the one-sided p-value of no association.
    """
    rows = []
    for problem, column in cells[cells.verdict == OTHER_INSTANCE].groupby("problem", sort=False):
        if len(column) > 2:
            published = column.published.astype(float)
            test = scipy.stats.kendalltau(published, column.estimate, alternative="greater")
            rows.append((problem, test.statistic, test.pvalue, test.pvalue < ALPHA))
    return pd.DataFrame(rows, columns=["problem", "tau", "p", "agrees"])
