"""Results with chosen values, as the analysis would load them."""

from pathlib import Path

import numpy as np
import pandas as pd

from herdlab.analysis import published
from herdlab.experiments.storage.results import RUN, Results

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "config/published"
AWKWARD = ["(1+1) EA", "h± 50%", "a/b", "=x", "<b>", "$x^{", "_a|b*", "[1] #&~\\"]
PROBLEM = {
    "n": 4,
    "maximize": True,
    "kind": "bits",
    "targets": None,
    "mask": False,
    "instance_sha256": [],
}


def entry(**settings):
    return {"name": "made_up", "parameters": {}, "sweep": None} | settings


def results(values, minimize=(), traces=None, name="made_up"):
    """`values` by (algorithm, problem). A run takes 100 evaluations, and by default reaches its
    value at the tenth; `traces` by (algorithm, problem, seed) replace that."""
    rows, steps = [], []
    for (algorithm, problem), finals in values.items():
        for seed, value in enumerate(map(float, finals)):
            run = algorithm, problem, seed
            start = value + abs(value) * (1 if problem in minimize else -1) / 2
            default = [(1, start), (10, value)] if np.isfinite(value) else [(1, value)]
            steps += [(*run, *step) for step in (traces or {}).get(run, default)]
            rows.append((*run, value, 100, 9, f"{seed % 16:04b}"))
    runs = pd.DataFrame(rows, columns=[*RUN, "value", "evaluations", "generations", "solution"])
    return Results(
        name,
        "Made up",
        "",
        runs,
        pd.DataFrame(steps, columns=[*RUN, "evaluation", "value"]).astype({"value": float}),
        runs[RUN].assign(seconds=0.01),
        algorithms={algorithm: entry() for algorithm, _ in values},
        problems={p: entry(**PROBLEM | {"maximize": p not in minimize}) for _, p in values},
    )


def as_published(name, runs=20):
    """The source, and results with its settings whose every run gives the published value."""
    source = published.source_of(name, SOURCES)
    values = {
        (algorithm, problem): [source.cell(algorithm, problem)["value"]] * runs
        for algorithm in source.algorithms
        for problem in source.problems
    }
    made = results(values, name=name)
    for ours, theirs in (made.algorithms, source.algorithms), (made.problems, source.problems):
        for label in ours:
            ours[label] |= theirs[label]["settings"]
    return made, source


def set_values(made, algorithm, problem, values):
    chosen = (made.runs.algorithm == algorithm) & (made.runs.problem == problem)
    made.runs.loc[chosen, "value"] = values
