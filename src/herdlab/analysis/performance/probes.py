"""What the runs recorded, as one curve for each probe and cell."""

from collections import defaultdict

import numpy as np

from herdlab.analysis.performance import anytime, summary
from herdlab.experiments.storage.results import Results

CLOCKS = ("generation", "evaluations")


def reduced(snapshots: np.ndarray) -> tuple[str, np.ndarray]:
    """One number for each snapshot, with the words that say how it was made."""
    values = summary.saturated(snapshots)
    within = tuple(range(1, values.ndim))
    with np.errstate(invalid="ignore", over="ignore"):
        if values.ndim > 2:
            return "spread of {}", values.std(axis=1, keepdims=True).mean(axis=within)
        return "mean of {}" if within else "{}", values.mean(axis=within)


def curves(results: Results) -> dict[str, anytime.Curves]:
    """By the name of what is drawn. Probes that are not numbers are left out."""
    found: dict[str, dict[tuple[str, str], list]] = defaultdict(lambda: defaultdict(list))
    for (algorithm, problem, *_), record in results.records.items():
        for probe, snapshots in record.items():
            if probe not in CLOCKS and snapshots.size and snapshots.dtype.kind in "biuf":
                words, values = reduced(snapshots)
                run = record["evaluations"].clip(1), values
                found[words.format(probe)][algorithm, problem].append(run)
    return {
        name: {cell: _pooled(runs) for cell, runs in cells.items()} for name, cells in found.items()
    }


def _pooled(runs: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    at = anytime.checkpoints(max(e[-1] for e, _ in runs), min(e[0] for e, _ in runs))
    return at, summary.quartiles([anytime.held(*run, at) for run in runs])
