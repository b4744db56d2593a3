"""What the runs recorded, as one curve for each probe and cell."""

from collections import defaultdict

import numpy as np

from herdlab.analysis.performance import anytime, summary
from herdlab.experiments.storage.results import Results

TIME_KEYS = ("generation", "evaluations")  # in a record, these say when each snapshot was taken


def reduced(snapshots: np.ndarray) -> tuple[str, np.ndarray]:
    """Reduce each snapshot to one number. Also returns a template for the name of that number."""
    values = summary.saturated(snapshots)
    within = tuple(range(1, values.ndim))
    with np.errstate(invalid="ignore", over="ignore"):
        if values.ndim > 2:
            return "spread of {}", values.std(axis=1, keepdims=True).mean(axis=within)
        return "mean of {}" if within else "{}", values.mean(axis=within)


def curves(results: Results) -> dict[str, anytime.Curves]:
    """The curves of each probe, by a name such as "mean of x". Only numeric probes have any."""
    found: dict[str, dict[tuple[str, str], list]] = defaultdict(lambda: defaultdict(list))
    for (algorithm, problem, *_), record in results.records.items():
        for probe, snapshots in record.items():
            if probe not in TIME_KEYS and snapshots.size and snapshots.dtype.kind in "biuf":
                words, values = reduced(snapshots)
                run = record["evaluations"].clip(1), values
                found[words.format(probe)][algorithm, problem].append(run)
    return {
        name: {cell: _pooled(runs) for cell, runs in cells.items()} for name, cells in found.items()
    }


def _pooled(runs: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    at = anytime.checkpoints(max(e[-1] for e, _ in runs), min(e[0] for e, _ in runs))
    return at, summary.quartiles([anytime.values_at(*run, at) for run in runs])
