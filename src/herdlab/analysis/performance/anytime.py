"""Performance over time, from the traces: convergence, and when runs first reach targets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.performance.scales import scales
from herdlab.analysis.performance.summary import CELL, quartiles, sense
from herdlab.experiments.storage.results import Results

TARGET_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
CURVE_POINTS = 120

Curves = dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]
"""By cell: evaluation counts, and three quartiles over the runs at each."""


class Trace(NamedTuple):
    """One run: its row of `Results.runs`, and the evaluations at which its value changed."""

    run: Any
    evaluations: np.ndarray
    values: np.ndarray

    def hits(self, targets: np.ndarray, sign: int) -> np.ndarray:
        """When each target was first reached; infinite if never, as for a target of NaN."""
        reached = np.searchsorted(np.maximum.accumulate(sign * self.values), sign * targets)
        return np.append(self.evaluations, np.inf)[reached]


def traces(results: Results) -> Iterator[tuple[tuple[str, str], list[Trace]]]:
    """Each (algorithm, problem) with the traces of its runs."""
    cells: dict[tuple[str, str], list[Trace]] = {}
    for run in summary.finals(results).itertuples():
        evaluations, values = results.steps[run.Index].T
        trace = Trace(run, evaluations.astype(np.int64), summary.saturated(values))
        cells.setdefault((run.algorithm, run.problem), []).append(trace)
    return iter(cells.items())


def checkpoints(last: int, first: int = 1) -> np.ndarray:
    """Evaluation counts from `first` to `last`, evenly spaced on a log scale."""
    return np.unique(np.geomspace(first, last, CURVE_POINTS).round().astype(int))


def values_at(evaluations: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    """For each evaluation count in `at`, the last value that was recorded by then."""
    return values[(np.searchsorted(evaluations, at, side="right") - 1).clip(0)]


def convergence(results: Results) -> Curves:
    """The value reached against evaluations, on each problem's scale."""
    curves, scale = {}, scales(results)
    for cell, runs in traces(results):
        at = checkpoints(max(trace.run.evaluations for trace in runs))
        values = [
            scale[cell[1]](t.run.instance, values_at(t.evaluations, t.values, at)) for t in runs
        ]
        curves[cell] = at, quartiles(values)
    return curves


def targets(results: Results) -> dict[str, pd.DataFrame]:
    """For each problem, a table of targets: levels in rows, easiest first, and instances across."""
    runs = summary.finals(results)
    finals = {key: own.to_numpy() for key, own in runs.groupby(["problem", "instance"]).value}
    found = {}
    for problem, entry in results.problems.items():
        sign = sense(results, problem)
        merits = {
            instance: _levels(sign * finals[problem, instance], sign, entry["targets"], facts)
            for instance, facts in summary.instances(results, problem).items()
        }
        found[problem] = sign * pd.DataFrame(merits).drop_duplicates(keep="last") + 0.0
    return found


def _levels(
    merits: np.ndarray, sign: int, given: list[float] | None, facts: dict[str, Any]
) -> dict[str, float]:
    """An instance's targets as merits, by the name of their level.

    They are the `given` ones, or else quantiles of the feasible final values. The target at which
    runs stop, if there is one, comes last.
    """
    stop = np.inf if facts["target"] is None else sign * facts["target"]
    if given:
        levels = {f"given {i}": m for i, m in enumerate(np.unique(sign * np.array(given)), 1)}
    else:
        feasible = merits[np.isfinite(merits)] if np.isfinite(merits).any() else [np.nan]
        quantiles = np.quantile(feasible, TARGET_QUANTILES, method="inverted_cdf").clip(max=stop)
        levels = {f"{q:.0%} quantile": m for q, m in zip(TARGET_QUANTILES, quantiles, strict=True)}
    return levels if facts["target"] is None else levels | {"target": stop}


def first_hits(results: Results) -> pd.DataFrame:
    """A row for each run and level: when its target was first reached (infinite if never)."""
    levels, rows = targets(results), []
    for cell, runs in traces(results):
        sign, names = sense(results, cell[1]), list(levels[cell[1]].index)
        goals = dict(zip(levels[cell[1]], levels[cell[1]].to_numpy().T, strict=True))
        for trace in runs:
            run, own = trace.run, goals[trace.run.instance]
            rows += [
                (*cell, run.instance, level, target, hit, min(hit, run.evaluations))
                for level, target, hit in zip(names, own, trace.hits(own, sign), strict=True)
            ]
    return pd.DataFrame(rows, columns=[*CELL, "instance", "level", "target", "hit", "spent"])


def expected_running_time(spent: np.ndarray, successes: np.ndarray) -> tuple[float, float]:
    """The evaluations `spent` for each success, and the standard error of that ratio.

    Both arrays have one entry for each independent unit: a run, or an instance of a class.
    """
    if not successes.any():
        return np.inf, np.nan
    ert = spent.sum() / successes.sum()
    if len(spent) == 1:
        return ert, np.nan
    return ert, np.sqrt(len(spent)) * np.std(spent - ert * successes, ddof=1) / successes.sum()


def running_times(hits: pd.DataFrame) -> pd.DataFrame:
    """The expected running time, `ert`, for each cell and level of `first_hits`.

    `target` is NaN where instances differ in it, and where no run was feasible.
    """
    spent, success = hits.spent.to_numpy(), np.isfinite(hits.hit.to_numpy())
    groups = hits.assign(success=success).groupby([*CELL, "level"], sort=False)
    table = groups.agg(target=("target", "min"), runs=("hit", "size"), successes=("success", "sum"))
    rows = (groups.indices[key] for key in table.index)
    ert = [expected_running_time(spent[at], success[at])[0] for at in rows]
    common = table.target.where(table.target == groups.target.max())
    return table.assign(target=common, ert=ert).reset_index()


def ecdf(hits: pd.DataFrame, at: np.ndarray) -> np.ndarray:
    """The share of (run, target) pairs reached by each evaluation count; problems weigh alike."""
    shares = [
        np.searchsorted(np.sort(times), at, side="right") / len(times)
        for _, times in hits.groupby("problem").hit
    ]
    return np.mean(shares, axis=0)
