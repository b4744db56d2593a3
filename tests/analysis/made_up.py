"""Results with chosen values, as the analysis would load them."""

from pathlib import Path

import numpy as np
import pandas as pd

from herdlab.analysis.reproduction import published
from herdlab.experiments.storage.results import RUN, Results

ROOT = Path(__file__).resolve().parents[2]
PUBLICATIONS = ROOT / "config/published"
AWKWARD = ["(1+1) EA", "h± 50%", "a/b", "=x", "<b>", "$x^{", "_a|b*", "[1] #&~\\"]
PROBLEM = {
    "n": 4,
    "maximize": True,
    "kind": "bits",
    "optimum": None,
    "target": None,
    "targets": None,
    "instances": None,
    "mask": False,
    "instance_sha256": [],
}


def entry(**settings):
    return {"name": "made_up", "parameters": {}, "sweep": None} | settings


def results(values, minimize=(), traces=None, name="made_up"):
    """`values` by (algorithm, problem): a list of runs or, for a class, one for each instance.
    A run takes 100 evaluations, and by default reaches its value at the tenth; `traces` by
    (algorithm, problem, seed) replace that."""
    rows, steps, problems = [], [], {}
    for (algorithm, problem), finals in values.items():
        own = entry(**PROBLEM | {"maximize": problem not in minimize})
        by_instance = {"": finals}
        if np.ndim(finals) == 2:
            by_instance = {str(number): runs for number, runs in enumerate(finals)}
            own["instances"] = {instance: dict(own) for instance in by_instance}
        problems[problem] = own
        for instance, runs in by_instance.items():
            for seed, value in enumerate(map(float, runs)):
                run = algorithm, problem, instance, seed
                start = value + abs(value) * (1 if problem in minimize else -1) / 2
                default = [(1, start), (10, value)] if abs(value) < 1e300 else [(1, value)]
                trace = (traces or {}).get((algorithm, problem, seed), default)
                steps.append(np.array(trace, float))
                rows.append((*run, value, 100, 9, f"{seed % 16:04b}"))
    runs = pd.DataFrame(rows, columns=[*RUN, "value", "evaluations", "generations", "solution"])
    return Results(
        name,
        "Made up",
        "",
        runs,
        steps,
        runs[RUN].assign(seconds=0.01),
        algorithms={algorithm: entry() for algorithm, _ in values},
        problems=problems,
    )


def timed_to_target(hits, budget=100):
    """Runs that reach the target 1 at the given evaluations, or stay at 0 where those are inf."""
    made = results({cell: np.isfinite(own) for cell, own in hits.items()})
    at = np.concatenate([np.ravel(own) for own in hits.values()])
    made.runs["evaluations"] = np.minimum(at, budget).astype(int)
    made.steps = [
        np.array([(1, 0.0), (end, 1.0)] if np.isfinite(hit) else [(1, 0.0)])
        for hit, end in zip(at, made.runs.evaluations, strict=True)
    ]
    for problem in made.problems.values():
        for facts in [problem, *(problem["instances"] or {}).values()]:
            facts["target"] = 1.0
    return made


def sweep_sizes(made, label="f"):
    """Make the problems, whose labels are numbers, a sweep of n."""
    for size, problem in made.problems.items():
        problem |= {"n": int(size), "sweep": {"label": label, "values": {"n": int(size)}}}
    return made


def as_published(name, runs=20):
    """The publication, and results with its settings whose every run gives the published value."""
    publication = published.publication_of(name, PUBLICATIONS)
    values = {
        (algorithm, problem): [publication.cell(algorithm, problem)["value"]] * runs
        for algorithm in publication.algorithms
        for problem in publication.problems
    }
    made = results(values, name=name)
    for ours, theirs in (
        (made.algorithms, publication.algorithms),
        (made.problems, publication.problems),
    ):
        for label in ours:
            ours[label] |= theirs[label]["settings"]
    return made, publication


def set_values(made, algorithm, problem, values):
    chosen = (made.runs.algorithm == algorithm) & (made.runs.problem == problem)
    made.runs.loc[chosen, "value"] = values
