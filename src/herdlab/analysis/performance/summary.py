"""The final values of the runs on their own scale, summarised for each cell."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from herdlab.experiments.storage.results import Results

CELL = ["algorithm", "problem"]
HUGE = 1e300
LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def sense(results: Results, problem: str) -> int:
    """1 for a maximised problem and -1 for a minimised one: the factor that gives merits."""
    return 1 if results.problems[problem]["maximize"] else -1


def instances(results: Results, problem: str) -> dict[str, dict[str, Any]]:
    """The description of each instance, by name. An ordinary problem has one, named ""."""
    entry = results.problems[problem]
    return entry["instances"] or {"": entry}


def is_class(results: Results, problem: str) -> bool:
    return len(instances(results, problem)) > 1


def saturated(values: ArrayLike) -> np.ndarray:
    """The values, with huge ones made infinite. Users mark infeasible points in either way."""
    values = np.asarray(values, float)
    huge = (abs(values) >= HUGE) | (abs(values) == LARGEST_FLOAT32)
    return np.where(huge, np.copysign(np.inf, values), values)


def finals(results: Results) -> pd.DataFrame:
    """`results.runs`, with saturated values."""
    return results.runs.assign(value=saturated(results.runs.value))


def samples(results: Results) -> dict[tuple[str, str], np.ndarray]:
    """Final values by (algorithm, problem)."""
    return {cell: runs.to_numpy() for cell, runs in finals(results).groupby(CELL)["value"]}


def quartiles(values: ArrayLike) -> np.ndarray:
    """The three quartiles along the first axis.

    A quartile between a finite and an infinite value is infinite, where NumPy would give NaN.
    """
    ordered = np.sort(np.asarray(values, float), axis=0)
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    share = (places % 1).reshape(3, *[1] * (ordered.ndim - 1))
    with np.errstate(invalid="ignore"):
        between = (1 - share) * low + share * high
    return np.where(np.isinf(low) | (low == high), low, between)


def as_grid(results: Results, cells: pd.Series) -> pd.DataFrame:
    """A grid of values that are indexed by cell, in the order of the experiment's file."""
    return cells.unstack().loc[list(results.algorithms), list(results.problems)]


def grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """A grid of one statistic of the final values, named as in pandas."""
    return as_grid(results, finals(results).groupby(CELL)["value"].agg(statistic))


def signed_grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """As `grid`, signed so that higher is better."""
    return grid(results, statistic) * [sense(results, problem) for problem in results.problems]


def describe(results: Results) -> pd.DataFrame:
    """A row for each cell and instance: runs, mean, standard deviation and five-number summary."""
    groups = finals(results).groupby([*CELL, "instance"], sort=False)["value"]
    table = groups.agg(runs="size", mean="mean", sd="std", min="min", median="median", max="max")
    table[["q1", "median", "q3"]] = [quartiles(values) for _, values in groups]
    return table.reset_index()


def mean_ranks(merit: pd.DataFrame) -> pd.Series:
    """Each row's rank in a grid of merits, averaged over the columns, with the best row first."""
    return merit.rank(ascending=False).mean(axis=1).sort_values(kind="stable")


def outcomes(merit: pd.DataFrame, algorithm: str, opponent: str) -> pd.Series:
    """1, 0 or -1 for each problem: a win, draw or loss of `algorithm` in a grid of merits."""
    ours, theirs = merit.loc[algorithm], merit.loc[opponent]
    return (ours > theirs).astype(int) - (ours < theirs).astype(int)


def score(outcome: pd.Series) -> str:
    """The counts of wins, draws and losses, written as in the paper: "5-3-3"."""
    return "-".join(str((outcome == kind).sum()) for kind in (1, 0, -1))
