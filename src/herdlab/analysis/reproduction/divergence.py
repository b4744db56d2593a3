"""The paper's three claims on HEA's divergence, each reduced to cases that hold or do not.

HEA *diverges* when its discrepancy, the distance between its target moments and those of its
samples, starts to grow. In the docstrings, k is the generation and α the learning rate.
"""

import numpy as np
import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction.herding_law import variant
from herdlab.experiments.storage.results import Results

RUN = [*summary.CELL, "seed"]  # the claims are about single instances
RISE = 2  # a run diverges when its discrepancy reaches this multiple of its lowest so far
ONSET_TOLERANCE = 1.5  # the factor by which an onset may be earlier or later than claimed
ALMOST_NEVER = 0.1  # the share of runs that may improve after they diverge


def rises(discrepancy: np.ndarray) -> np.ndarray:
    """Each discrepancy as a multiple of the lowest so far."""
    return discrepancy / np.minimum.accumulate(discrepancy)


def onset_and_doubling(generations: np.ndarray, discrepancy: np.ndarray) -> tuple[float, float]:
    """Two generations: that of the lowest discrepancy before it first doubles, and that of the
    doubling. Both are NaN if it never doubles.
    """
    risen = np.flatnonzero(rises(discrepancy) > RISE)
    if not len(risen):
        return np.nan, np.nan
    return generations[np.argmin(discrepancy[: risen[0]])], generations[risen[0]]


def runs_of(results: Results) -> pd.DataFrame:
    """A row for each HEA run that recorded its discrepancy; times are in generations.

    `onset` and `diverged` are NaN if the run does not diverge, and `decay` is NaN if its rate is
    constant. `claimed` is the value of k·α at which the paper places the onset.
    """
    last_improvement = results.traces.groupby(RUN).evaluation.max()
    generations = results.runs.set_index(RUN).generations.to_dict()
    rows = []
    for run, record in results.records.items():
        if results.problems[run[1]].get("instances"):
            continue
        if results.algorithms[run[0]]["name"] != "hea" or "discrepancy" not in record:
            continue
        hea = results.algorithms[run[0]]["parameters"]
        if hea["learning_rate"] is None and hea["decay"] is None:
            continue  # its schedule follows from the budget, and is not stored
        claimed = 0.25 if hea["permute"] and hea["herding"] != "spin" else 1.0
        schedule = hea["learning_rate"] or np.nan, hea["decay"] or np.nan
        times = (
            generations[run],
            *onset_and_doubling(record["generation"], record["discrepancy"]),
            (last_improvement[run] - 1) // hea["population"],
        )
        kind = variant(hea["herding"], hea["permute"]), claimed, *schedule
        rows.append((*run, *kind, *times, rises(record["discrepancy"]).max()))
    columns = ["rate", "decay", "generations", "onset", "diverged", "last_improvement", "rise"]
    return pd.DataFrame(rows, columns=[*RUN, "variant", "claimed", *columns])


def onsets(runs: pd.DataFrame) -> pd.DataFrame:
    """By problem, constant rate and variant: onset × α (infinite if none), and the claim.

    Runs that end before the claimed onset could show are left out.
    """
    runs = runs[
        runs.decay.isna() & (runs.generations * runs.rate >= ONSET_TOLERANCE * runs.claimed)
    ]
    runs = runs.assign(scaled=(runs.onset * runs.rate).fillna(np.inf))
    cases = runs.groupby(["problem", "rate", "variant", "claimed"], sort=False).scaled
    table = cases.agg(onset="median", low="min", high="max").reset_index()
    ratio = table.onset / table.claimed
    return table.assign(holds=ratio.between(1 / ONSET_TOLERANCE, ONSET_TOLERANCE))


def late_improvements(runs: pd.DataFrame) -> pd.DataFrame:
    """By variant: how many of the diverging runs at a constant rate improve afterwards, and
    how many do so after k = 1/α.
    """
    runs = runs[runs.decay.isna() & runs.diverged.notna()]
    late = runs.assign(
        events=runs.last_improvement > runs.diverged,
        past_inverse_rate=runs.last_improvement * runs.rate > 1,
        runs=1,
    )
    counts = ["runs", "events", "past_inverse_rate"]
    table = late.groupby("variant", sort=False, as_index=False)[counts].sum()
    return table.assign(holds=table.events <= ALMOST_NEVER * table.runs)


def decaying_divergences(runs: pd.DataFrame) -> pd.DataFrame:
    """By variant: how many runs at a decaying rate diverge, and the largest rise of any."""
    decaying = decaying_runs(runs).groupby("variant", sort=False)
    table = decaying.agg(
        runs=("onset", "size"), events=("onset", "count"), rise=("rise", "max")
    ).reset_index()
    return table.assign(holds=table.events == 0)


def decaying_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs at a decaying rate, each a case that holds if it does not diverge.

    k·α peaks at k = τ, the time of decay. Runs that end before 2τ show nothing, and are left out.
    """
    decaying = runs[runs.generations >= 2 * runs.decay]
    return decaying.assign(holds=decaying.onset.isna())
