"""The final values of an experiment as they are, cell by cell."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from herdlab.experiments.storage.results import Results

CELL = ["algorithm", "problem"]
HUGE = 1e300
SINGLE_MAX = float(np.finfo(np.float32).max)


def sense(results: Results, problem: str) -> int:
    """The factor that makes higher better."""
    return 1 if results.problems[problem]["maximize"] else -1


def instances(results: Results, problem: str) -> dict[str, dict[str, Any]]:
    """The facts of each instance. A problem that is no class is its own instance, named ""."""
    entry = results.problems[problem]
    return entry["instances"] or {"": entry}


def is_class(results: Results, problem: str) -> bool:
    return len(instances(results, problem)) > 1


def saturated(values: ArrayLike) -> np.ndarray:
    """The values, with infinity for the largest floats: both stand for an infeasible point."""
    values = np.asarray(values, float)
    huge = (abs(values) >= HUGE) | (abs(values) == SINGLE_MAX)
    return np.where(huge, np.copysign(np.inf, values), values)


def finals(results: Results) -> pd.DataFrame:
    """`results.runs`, with saturated values."""
    return results.runs.assign(value=saturated(results.runs.value))


def samples(results: Results) -> dict[tuple[str, str], np.ndarray]:
    """Final values by (algorithm, problem)."""
    return {cell: runs.to_numpy() for cell, runs in finals(results).groupby(CELL)["value"]}


def quartiles(values: ArrayLike) -> np.ndarray:
    """The three quartiles along the first axis. One that lies next to an infinite value is it."""
    ordered = np.sort(np.asarray(values, float), axis=0)
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    share = (places % 1).reshape(3, *[1] * (ordered.ndim - 1))
    with np.errstate(invalid="ignore"):
        between = (1 - share) * low + share * high
    return np.where(np.isinf(low) | (low == high), low, between)


def as_grid(results: Results, cells: pd.Series) -> pd.DataFrame:
    """Values by (algorithm, problem), with algorithms in rows and problems in columns."""
    return cells.unstack().loc[list(results.algorithms), list(results.problems)]


def grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """One statistic of the final values, by its name in pandas."""
    return as_grid(results, finals(results).groupby(CELL)["value"].agg(statistic))


def merit_grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """As `grid`, signed so that higher is better."""
    return grid(results, statistic) * [sense(results, problem) for problem in results.problems]


def describe(results: Results) -> pd.DataFrame:
    """A row for each cell and instance: runs, mean, standard deviation and five-number summary."""
    groups = finals(results).groupby([*CELL, "instance"], sort=False)["value"]
    table = groups.agg(runs="size", mean="mean", sd="std", min="min", median="median", max="max")
    table[["q1", "median", "q3"]] = [quartiles(values) for _, values in groups]
    return table.reset_index()


def mean_ranks(merit: pd.DataFrame) -> pd.Series:
    """Each row's rank in a grid of merits, averaged over the columns; best first. Ties share."""
    return merit.rank(ascending=False).mean(axis=1).sort_values(kind="stable")


def outcomes(merit: pd.DataFrame, algorithm: str, opponent: str) -> pd.Series:
    """1, 0 or -1 for each problem: a win, draw or loss of `algorithm` in a grid of merits."""
    ours, theirs = merit.loc[algorithm], merit.loc[opponent]
    return (ours > theirs).astype(int) - (ours < theirs).astype(int)


def score(outcome: pd.Series) -> str:
    """Outcomes as the paper writes them: win-draw-lose."""
    return "-".join(str((outcome == kind).sum()) for kind in (1, 0, -1))
