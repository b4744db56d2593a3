"""What a problem is judged by: the evaluations to its target, or else the final values."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from herdlab.analysis.performance import anytime, summary
from herdlab.analysis.performance.scales import GAP, RELATIVE_GAP, VALUE, scales
from herdlab.analysis.performance.summary import CELL
from herdlab.experiments.storage.results import Results

ERT = "ERT"
AXES = {
    VALUE: "Final value",
    GAP: "Gap to the best known",
    RELATIVE_GAP: "Gap to the best known (%)",
    ERT: "Evaluations to the target",
}


class Measure(NamedTuple):
    name: str  # a key of AXES
    maximize: bool


def has_target(results: Results, problem: str) -> bool:
    return all(own["target"] is not None for own in summary.instances(results, problem).values())


def measures(results: Results) -> dict[str, Measure]:
    return {
        label: Measure(ERT, False) if has_target(results, label) else Measure(s.name, s.maximize)
        for label, s in scales(results).items()
    }


def runs(results: Results) -> pd.DataFrame:
    """The runs, with the `scaled` final value, and the evaluation that `hit` the target.

    `hit` is infinite if the run failed, and NaN if there is no target.
    """
    table, scale = summary.finals(results).reset_index(drop=True), scales(results)
    scaled, hits = table.value.to_numpy(copy=True), np.full(len(table), np.nan)
    for (problem, instance), at in table.groupby(["problem", "instance"]).indices.items():
        scaled[at] = scale[problem](instance, scaled[at])
    if targeted := {label for label in results.problems if has_target(results, label)}:
        for (_, problem), own in anytime.traces(results):
            if problem in targeted:
                at = results.runs.index.get_indexer([trace.run.Index for trace in own])
                hits[at] = [_hit(results, trace) for trace in own]
    return table.assign(scaled=scaled, hit=hits)


def _hit(results: Results, trace: anytime.Trace) -> float:
    """The evaluation at which a run reached its target, or infinity."""
    run, sign = trace.run, summary.sense(results, trace.run.problem)
    target = summary.instances(results, run.problem)[run.instance]["target"]
    # The final value decides: a lucky sample of a noisy function may have passed the target.
    if sign * run.value < sign * target:
        return np.inf
    return min(trace.hits(np.array([target]), sign)[0], run.evaluations)


def merits(results: Results) -> dict[tuple[str, str], list[np.ndarray]]:
    """The merits of each cell's runs, as one array for each instance.

    With a target, the successful runs rank highest, and among them the fastest. Failed runs are
    ranked by their final values.
    """
    table = runs(results)
    signs = {problem: summary.sense(results, problem) for problem in results.problems}
    values = table.value.to_numpy() * table.problem.map(signs).to_numpy(float)
    # Complex numbers hold both criteria: NumPy orders them by real part, then by imaginary part.
    merit = np.zeros(len(table), complex)
    merit.real = np.where(table.hit.isna(), 0, -table.hit)
    merit.imag = np.where(np.isfinite(table.hit), 0, values)
    rows = table.groupby([*CELL, "instance"]).indices
    return {
        (algorithm, problem): [
            merit[rows[algorithm, problem, instance]]
            for instance in summary.instances(results, problem)
        ]
        for algorithm in results.algorithms
        for problem in results.problems
    }


def cells(results: Results) -> pd.DataFrame:
    """By (algorithm, problem): the `estimate` that the table shows, and its `spread`.

    They are the median and the interquartile range of the scaled values or, with a target, the
    expected running time and its standard error. `units` counts what is independent: the runs,
    or the instances of a class.
    """
    table, measure, rows = runs(results), measures(results), []
    scaled, hits, instances = (table[name].to_numpy() for name in ("scaled", "hit", "instance"))
    spent, groups = np.fmin(hits, table.evaluations.to_numpy()), table.groupby(CELL).indices
    for algorithm in results.algorithms:
        for problem in results.problems:
            at, pooled = groups[algorithm, problem], summary.is_class(results, problem)
            unit = pd.factorize(instances[at])[0] if pooled else np.arange(len(at))
            q1, median, q3 = summary.quartiles(scaled[at]).tolist()
            estimate, spread, successes = median, 0.0 if q1 == q3 else q3 - q1, np.nan
            if measure[problem].name == ERT:
                totals = np.bincount(unit, spent[at]), np.bincount(unit, np.isfinite(hits[at]))
                estimate, spread = anytime.expected_running_time(*totals)
                successes = totals[1].sum()
            counts = len(at), unit.max() + 1, successes
            figures = estimate, spread, q1, median, q3
            rows.append((algorithm, problem, measure[problem].name, *counts, *figures))
    columns = ["measure", "runs", "units", "successes", "estimate", "spread", "q1", "median", "q3"]
    return pd.DataFrame(rows, columns=[*CELL, *columns]).set_index(CELL)


def table_order(results: Results) -> pd.DataFrame:
    """A grid of merits that orders the algorithms as the figures of the summary table do.

    Algorithms that never reach a problem's target come last, ordered by their median values.
    """
    table = cells(results)
    signs = [1 if scale.maximize else -1 for scale in scales(results).values()]
    by_value = summary.as_grid(results, table["median"]) * signs
    times = summary.as_grid(results, table.estimate.where(table.measure == ERT))
    failed = -by_value.rank(ascending=False)
    return by_value.mask(times.notna(), (1 / times).where(np.isfinite(times), failed))
