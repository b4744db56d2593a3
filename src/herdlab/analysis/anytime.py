"""What the traces tell: convergence, first hits of targets, expected running time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from herdlab.analysis.summary import CELL, quartiles, sense
from herdlab.experiments.storage.results import Results

TARGET_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
CURVE_POINTS = 120


class Trace(NamedTuple):
    """One run: its row of `Results.runs`, and the evaluations at which its value changed."""

    run: Any
    evaluations: np.ndarray
    values: np.ndarray


def traces(results: Results) -> Iterator[tuple[tuple[str, str], list[Trace]]]:
    """Each (algorithm, problem) with the traces of its runs."""
    rows = results.traces.groupby([*CELL, "seed"]).indices
    evaluations, values = results.traces.evaluation.to_numpy(), results.traces.value.to_numpy()
    for cell, runs in results.runs.groupby(CELL, sort=False):
        indexed = [(run, rows[*cell, run.seed]) for run in runs.itertuples()]
        yield cell, [Trace(run, evaluations[at], values[at]) for run, at in indexed]


def checkpoints(last: int) -> np.ndarray:
    """Evaluation counts from 1 to `last`, evenly spaced on a log scale."""
    return np.unique(np.geomspace(1, last, CURVE_POINTS).round().astype(int))


def convergence(results: Results) -> dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]:
    """By cell: evaluation counts, and the three quartiles of the runs' values at each."""
    curves = {}
    for cell, runs in traces(results):
        at = checkpoints(max(trace.run.evaluations for trace in runs))
        values = [t.values[np.searchsorted(t.evaluations, at, side="right") - 1] for t in runs]
        curves[cell] = at, quartiles(values)
    return curves


def targets(results: Results, problem: str) -> np.ndarray:
    """The problem's given targets, or else quantiles of its pooled final values; easiest first."""
    sign = sense(results, problem)
    if given := results.problems[problem]["targets"]:
        return sign * np.unique(sign * np.array(given, float))
    pooled = sign * results.runs.value[results.runs.problem == problem]
    return sign * np.unique(np.quantile(pooled, TARGET_QUANTILES, method="inverted_cdf"))


def first_hits(results: Results) -> pd.DataFrame:
    """A row for each run and target: when it was first reached (`hit`, infinite if never)."""
    goals = {problem: targets(results, problem) for problem in results.problems}
    rows = []
    for (algorithm, problem), runs in traces(results):
        sign = sense(results, problem)
        for run, evaluations, values in runs:
            reached = np.searchsorted(np.maximum.accumulate(sign * values), sign * goals[problem])
            hits = np.append(evaluations, np.inf)[reached]
            rows += [
                (algorithm, problem, target, hit, min(hit, run.evaluations))
                for target, hit in zip(goals[problem], hits, strict=True)
            ]
    return pd.DataFrame(rows, columns=[*CELL, "target", "hit", "spent"])


def expected_running_time(hits: pd.DataFrame) -> pd.DataFrame:
    """By cell and target: evaluations spent by all runs, divided by the number of successes."""
    cells = hits.assign(success=np.isfinite(hits.hit)).groupby([*CELL, "target"], sort=False)
    table = cells.agg(runs=("hit", "size"), successes=("success", "sum"), ert=("spent", "sum"))
    return table.assign(ert=table.ert / table.successes).reset_index()


def ecdf(hits: pd.DataFrame, at: np.ndarray) -> np.ndarray:
    """The share of (run, target) pairs reached by each evaluation count; problems weigh alike."""
    shares = [
        np.searchsorted(np.sort(times), at, side="right") / len(times)
        for _, times in hits.groupby("problem").hit
    ]
    return np.mean(shares, axis=0)
