"""The paper's claims other than its table, each reduced to cases that hold or do not."""

import numpy as np
import pandas as pd

from herdlab.analysis import statistics, summary
from herdlab.analysis.herding_law import INDEPENDENT, variant
from herdlab.analysis.published import OTHER_SETTINGS, Source
from herdlab.experiments.results import RUN, Results

SLOPE_TOLERANCE = 0.1
FITTED_DECADES = 2
RISE = 2  # a run diverges when its discrepancy reaches this multiple of its lowest so far
ONSET_TOLERANCE = 1.5  # as a factor
ALMOST_NEVER = 0.1


def slopes(law: pd.DataFrame) -> pd.DataFrame:
    """The log-log slope of each sampler's discrepancy over the last decades, by target."""
    tail = law[law.samples >= law.samples.max() / 10**FITTED_DECADES]
    fits = tail.groupby(["target", "sampler", "seed"], sort=False).apply(
        lambda run: np.polyfit(np.log(run.samples), np.log(run.discrepancy), 1)[0]
    )
    by_sampler = fits.groupby(["target", "sampler"], sort=False)
    table = by_sampler.agg(slope="mean", low="min", high="max").reset_index()
    table["claimed"] = np.where(table.sampler == INDEPENDENT, -0.5, -1.0)
    return table.assign(holds=(table.slope - table.claimed).abs() <= SLOPE_TOLERANCE)


def onset(discrepancy: np.ndarray) -> int | None:
    """The snapshot at which a run turns to diverge: its lowest point before the first doubling."""
    risen = np.flatnonzero(discrepancy > RISE * np.minimum.accumulate(discrepancy))
    return int(np.argmin(discrepancy[: risen[0]])) if len(risen) else None


def divergences(results: Results) -> pd.DataFrame:
    """A row for each HEA run that recorded its discrepancy; times are in generations.

    `onset` is NaN for a run that does not diverge, and `decay` for a constant rate.
    """
    last_improvement = results.traces.groupby(RUN).evaluation.max()
    rows = []
    for run, record in results.records.items():
        if results.algorithms[run[0]]["name"] != "hea" or "discrepancy" not in record:
            continue
        hea = results.algorithms[run[0]]["parameters"]
        if hea["learning_rate"] is None and hea["decay"] is None:
            continue  # its schedule follows from the budget, and is not stored
        at, last = onset(record["discrepancy"]), last_improvement[run]
        rows.append(
            dict(zip(RUN, run, strict=True))
            | {
                "variant": variant(hea["herding"], hea["permute"]),
                "rate": hea["learning_rate"] or np.nan,
                "decay": hea["decay"] or np.nan,
                "claimed": 0.25 if hea["permute"] and hea["herding"] != "spin" else 1.0,
                "generations": record["generation"][-1],
                "onset": np.nan if at is None else record["generation"][at],
                "last_improvement": last / hea["population"],
                "improves_after": at is not None and last > record["evaluations"][at],
            }
        )
    columns = ["variant", "rate", "decay", "claimed", "generations", "onset", "last_improvement"]
    return pd.DataFrame(rows, columns=[*RUN, *columns, "improves_after"])


def onsets(runs: pd.DataFrame) -> pd.DataFrame:
    """By variant and constant rate: onset × α over the runs (infinite if none), and the claim.

    Runs that end before the claimed onset could show are left out.
    """
    runs = runs[
        runs.decay.isna() & (runs.generations * runs.rate >= ONSET_TOLERANCE * runs.claimed)
    ]
    runs = runs.assign(scaled=(runs.onset * runs.rate).fillna(np.inf))
    cases = runs.groupby(["variant", "rate", "claimed"], sort=False).scaled
    table = cases.agg(onset="median", low="min", high="max").reset_index()
    ratio = table.onset / table.claimed
    return table.assign(holds=ratio.between(1 / ONSET_TOLERANCE, ONSET_TOLERANCE))


def late_improvements(runs: pd.DataFrame) -> pd.DataFrame:
    """By variant: how many of the diverging runs at a constant rate improve afterwards."""
    diverging = runs[runs.decay.isna() & runs.onset.notna()].groupby("variant", sort=False)
    table = diverging.improves_after.agg(runs="size", events="sum").reset_index()
    return table.assign(holds=table.events <= ALMOST_NEVER * table.runs)


def decaying_divergences(runs: pd.DataFrame) -> pd.DataFrame:
    """By variant: how many runs at a decaying rate diverge.

    k·α peaks at k = τ, so runs that end before 2τ show nothing and are left out.
    """
    decaying = runs[runs.generations >= 2 * runs.decay].groupby("variant", sort=False)
    table = decaying.onset.agg(runs="size", events="count").reset_index()
    return table.assign(holds=table.events == 0)


def duels(results: Results, source: Source, tests: pd.DataFrame) -> pd.DataFrame:
    """The outcomes behind the source's scores, in the cells that we ran with its settings.

    An outcome is `contradicted` if, on the source's own instance, our medians give another one
    and our rank test is significant.
    """
    obstacles = {cell: reason for cell, (reason, _) in source.obstacles(results).items()}
    rows = []
    for pair in source.duels(results):
        outcomes = (
            summary.outcomes(source.merit_grid(), *pair),
            summary.outcomes(summary.merit_grid(results), *pair),
            statistics.significant_outcomes(tests, *pair),
        )
        for problem in source.problems:
            reasons = {obstacles.get((label, problem), OTHER_SETTINGS) for label in pair}
            if OTHER_SETTINGS not in reasons:
                rows.append((*pair, problem, reasons == {""}, *(o[problem] for o in outcomes)))
    columns = ["algorithm", "opponent", "problem", "same_instance"]
    table = pd.DataFrame(rows, columns=[*columns, "published", "by_medians", "by_significance"])
    other = (table.by_medians != table.published) & (table.by_significance != 0)
    return table.assign(contradicted=table.same_instance & other)
