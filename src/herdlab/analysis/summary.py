"""The final values of an experiment, cell by cell."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from herdlab.experiments.storage.results import Results

CELL = ["algorithm", "problem"]


def samples(results: Results) -> dict[tuple[str, str], np.ndarray]:
    """Final values by (algorithm, problem)."""
    return {cell: runs.to_numpy(float) for cell, runs in results.runs.groupby(CELL)["value"]}


def sense(results: Results, problem: str) -> int:
    """The factor that makes higher better."""
    return 1 if results.problems[problem]["maximize"] else -1


def merits(results: Results) -> dict[tuple[str, str], np.ndarray]:
    """Final values by (algorithm, problem), signed so that higher is better."""
    return {cell: sense(results, cell[1]) * values for cell, values in samples(results).items()}


def quartiles(values: ArrayLike) -> np.ndarray:
    """The three quartiles along the first axis; NaN next to an infinite value."""
    with np.errstate(invalid="ignore"):
        return np.quantile(np.asarray(values), (0.25, 0.5, 0.75), axis=0)


def grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """One statistic (a pandas name), with algorithms in rows and problems in columns."""
    cells = results.runs.groupby(CELL)["value"].agg(statistic).unstack()
    return cells.loc[list(results.algorithms), list(results.problems)]


def merit_grid(results: Results, statistic: str = "median") -> pd.DataFrame:
    """As `grid`, signed so that higher is better."""
    return grid(results, statistic) * [sense(results, problem) for problem in results.problems]


def describe(results: Results) -> pd.DataFrame:
    """A row for each cell: number of runs, mean, standard deviation and five-number summary."""
    cells = results.runs.groupby(CELL, sort=False)["value"]
    table = cells.agg(runs="size", mean="mean", sd="std", min="min", median="median", max="max")
    return table.assign(q1=cells.quantile(0.25), q3=cells.quantile(0.75)).reset_index()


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
