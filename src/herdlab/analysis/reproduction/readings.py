"""The same cells under our reading of a publication and under another.

A *reading* is a choice that the text leaves open. Each has a parameter and a small experiment.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction import agreement
from herdlab.analysis.reproduction.agreement import CANNOT_TELL, DIFFERS, MATCHES
from herdlab.analysis.reproduction.published import OTHER_SETTINGS, Publication, settings
from herdlab.analysis.reproduction.verdicts import UNTESTED
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.results import Results

MATTERS, NO_EFFECT = "matters", "no effect"


@dataclass(frozen=True, eq=False)
class Reading:
    table: str  # the experiment that has our reading
    experiment: str  # the one that has the other
    changes: dict[str, Any]  # the parameters that make it the other


RECURSION = Reading("table1", "reading_recursion", {"weights": "recursion"})
MASKS = Reading("table1", "reading_masks", {"mask": True})
CODING = Reading("table1", "reading_coding", {"coding": "twos_complement", "bar_optimum": True})
SWARM = Reading("ga_pso", "reading_swarm", {"neighbourhood_best": "stale"})
ALL = RECURSION, MASKS, CODING, SWARM


def compare(
    ours: Results, other: Results, publication: Publication, reading: Reading
) -> pd.DataFrame:
    """The rows of `agreement.compare` under both readings, for the cells that ran under both.

    The other reading's columns end in `_other`. It has so few runs that its wide intervals would
    often match. What counts is therefore its `effect`: 1 if it moves the cell significantly towards
    the published value, -1 if away from it, 0 if neither, and NaN if the test cannot tell.
    """
    sides = (
        agreement.compare(ours, publication),
        agreement.compare(other, publication.with_settings(reading.changes)),
    )
    first, second = (cells[cells.verdict != OTHER_SETTINGS] for cells in sides)
    cells = first.merge(second, on=[*summary.CELL, "published"], suffixes=("", "_other"))
    comparable = [
        _is_affected(publication, cell, reading)
        and _instance(ours, cell.problem) == _instance(other, cell.problem)
        for cell in cells.itertuples()
    ]
    cells = cells.loc[comparable]
    pairs = list(zip(cells.algorithm, cells.problem, strict=True))
    changed = significance.changes(ours, other, pairs).outcome.abs().to_numpy() if pairs else []
    published = cells.published.astype(float)
    nearer = (cells.estimate_other - published).abs() < (cells.estimate - published).abs()
    return cells.assign(
        effect=np.where(nearer, 1, -1) * changed,
        miss_ends=(cells.verdict == DIFFERS) & cells.verdict_other.isin([MATCHES, CANNOT_TELL]),
    )


def _is_affected(publication: Publication, cell: Any, reading: Reading) -> bool:
    """Whether the cell's algorithm or function has the reading's parameter at all."""
    entries = publication.algorithms[cell.algorithm], publication.problems[cell.problem]
    return any(key in entry["settings"] for entry in entries for key in reading.changes)


def _instance(results: Results, problem: str) -> tuple[Any, Any]:
    entry = settings(results.problems[problem])
    return entry.get("seed"), entry["instance_sha256"]


def verdict(cells: pd.DataFrame) -> str:
    """Whether a reading changes any of the cells of `compare`."""
    if (cells.effect.abs() == 1).any():
        return MATTERS
    return NO_EFFECT if cells.effect.notna().any() else UNTESTED


def unexplained(table: pd.DataFrame, compared: list[pd.DataFrame]) -> pd.DataFrame:
    """The table's misses that are too far for chance, and stay under every other reading."""
    ended = [(c.algorithm, c.problem) for own in compared for c in own.itertuples() if c.miss_ends]
    return table[table.decisive & ~table.set_index(summary.CELL).index.isin(ended)]


def optimum_hits(results: Results) -> pd.DataFrame:
    """How soon each algorithm finds all zeros, the optimum in two's complement, unless excluded.

    The columns are the `runs`, their `budget`, how many `hit` the optimum, and the `earliest` and
    `latest` evaluation of a hit.
    """
    plain = [
        label
        for label, entry in results.problems.items()
        if entry["parameters"].get("coding") == "twos_complement" and entry["optimum"] is not None
    ]
    runs, traces = (table[table.problem.isin(plain)] for table in (results.runs, results.traces))
    hits = traces[traces.value == 0].groupby("algorithm").evaluation
    found = runs.groupby("algorithm", sort=False).evaluations.agg(runs="size", budget="max")
    found = found.join(hits.agg(hit="size", earliest="min", latest="max"))
    return found.fillna(0).astype(int).reset_index()
