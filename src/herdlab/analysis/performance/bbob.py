"""The measures of the BBOB suite, which are based on the times to reach 51 targets."""

import numpy as np
import pandas as pd

from herdlab.analysis.performance import anytime, summary
from herdlab.experiments.storage.results import Results

GAPS = np.logspace(2, -8, 51)  # of the targets above the optimum
GROUPS = {
    "Separable": range(1, 6),
    "Moderately conditioned": range(6, 10),
    "Ill-conditioned": range(10, 15),
    "Multimodal, with structure": range(15, 20),
    "Multimodal, weak structure": range(20, 25),
    "All": range(1, 25),
}


def first_hits(results: Results) -> pd.DataFrame:
    """A row for each run on a BBOB function and each target: when it was reached, or infinity."""
    rows = []
    for (algorithm, problem), traces in anytime.traces(results):
        instances = summary.instances(results, problem)
        for trace in traces:
            facts = instances[trace.run.instance]
            if facts["parameters"].get("suite") == "bbob":
                run = algorithm, problem, facts["parameters"]["function"]
                rows += [(*run, *hit) for hit in enumerate(trace.hits(facts["optimum"] + GAPS, -1))]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "function", "level", "hit"])


def by_group(hits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = {name: hits[hits.function.isin(numbers)] for name, numbers in GROUPS.items()}
    return {name: own for name, own in groups.items() if len(own)}


def share_reached(hits: pd.DataFrame, algorithm: str) -> float:
    return float(np.isfinite(hits.hit[hits.algorithm == algorithm]).mean())


def saving(hits: pd.DataFrame, algorithm: str, baseline: str) -> float:
    """The baseline's mean evaluations over the algorithm's, as a geometric mean over the problems.

    On each problem, they are compared at the hardest target that both reach in every run. A
    problem without such a target is left out.
    """
    means = hits.groupby(["problem", "level", "algorithm"]).hit.agg(lambda h: h.to_numpy().mean())
    ours, theirs = (means.xs(label, level="algorithm") for label in (algorithm, baseline))
    ratios = (theirs / ours)[np.isfinite(ours + theirs)]
    return float(np.exp(np.log(ratios.groupby("problem").last()).mean()))
