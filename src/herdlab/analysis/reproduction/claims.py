"""The paper's claims other than its table, each reduced to cases that hold or do not."""

from dataclasses import replace

import numpy as np
import pandas as pd

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction.herding_law import INDEPENDENT, variant
from herdlab.analysis.reproduction.published import OTHER_SETTINGS, Publication
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.results import Results

RUN = [*summary.CELL, "seed"]  # the claims are about single instances
SLOPE_TOLERANCE = 0.1
FITTED_DECADES = 2
RISE = 2  # a run diverges when its discrepancy reaches this multiple of its lowest so far
ONSET_TOLERANCE = 1.5  # as a factor
ALMOST_NEVER = 0.1
WAYS = ["published", "by_medians", "by_significance"]  # of counting wins, draws and losses


def slopes(law: pd.DataFrame) -> pd.DataFrame:
    """The log-log slope of each sampler's discrepancy over the last decades, by target."""
    tail = law[law.samples >= law.samples.max() / 10**FITTED_DECADES]
    fits = tail.groupby(["target", "variant", "seed"], sort=False).apply(
        lambda run: np.polyfit(np.log(run.samples), np.log(run.discrepancy), 1)[0]
    )
    by_variant = fits.groupby(["target", "variant"], sort=False)
    table = by_variant.agg(slope="mean", low="min", high="max").reset_index()
    table["claimed"] = np.where(table.variant == INDEPENDENT, -0.5, -1.0)
    return table.assign(holds=(table.slope - table.claimed).abs() <= SLOPE_TOLERANCE)


def rises(discrepancy: np.ndarray) -> np.ndarray:
    """Each discrepancy as a multiple of the lowest so far."""
    return discrepancy / np.minimum.accumulate(discrepancy)


def divergence(generations: np.ndarray, discrepancy: np.ndarray) -> tuple[float, float]:
    """The generations of the onset (the lowest point before) and of the first doubling, or NaN."""
    risen = np.flatnonzero(rises(discrepancy) > RISE)
    if not len(risen):
        return np.nan, np.nan
    return generations[np.argmin(discrepancy[: risen[0]])], generations[risen[0]]


def divergences(results: Results) -> pd.DataFrame:
    """A row for each HEA run that recorded its discrepancy; times are in generations.

    `onset` and `diverged` are NaN if the run does not diverge; `decay`, if its rate is constant.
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
            *divergence(record["generation"], record["discrepancy"]),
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
    """By variant: how many runs at a decaying rate diverge, and the largest rise of any.

    k·α peaks at k = τ, so runs that end before 2τ show nothing and are left out.
    """
    decaying = steady_runs(runs).groupby("variant", sort=False)
    table = decaying.agg(
        runs=("onset", "size"), events=("onset", "count"), rise=("rise", "max")
    ).reset_index()
    return table.assign(holds=table.events == 0)


def steady_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of `decaying_divergences`, each a case that holds if it does not diverge."""
    decaying = runs[runs.generations >= 2 * runs.decay]
    return decaying.assign(holds=decaying.onset.isna())


def duels(results: Results, publication: Publication) -> pd.DataFrame:
    """The outcomes behind the publication's scores, in the cells that we ran with its settings.

    An outcome `holds` if our medians give the published one. It is `contradicted` if, on the
    publication's own instance, they give another one and our rank test is significant.
    """
    obstacles = {cell: reason for cell, (reason, _) in publication.obstacles(results).items()}
    pairs, rows = publication.duels(results), []
    contestants = {label: results.algorithms[label] for pair in pairs for label in pair}
    tests = significance.pairwise(replace(results, algorithms=contestants))
    for pair in pairs:
        outcomes = (
            summary.outcomes(publication.merit_grid(), *pair),
            summary.outcomes(summary.merit_grid(results), *pair),
            significance.significant_outcomes(tests, *pair),
        )
        for problem in publication.problems:
            reasons = {obstacles.get((label, problem), OTHER_SETTINGS) for label in pair}
            if OTHER_SETTINGS not in reasons:
                rows.append((*pair, problem, reasons == {""}, *(o[problem] for o in outcomes)))
    columns = ["algorithm", "opponent", "problem", "same_instance"]
    table = pd.DataFrame(rows, columns=[*columns, *WAYS])
    other = (table.by_medians != table.published) & (table.by_significance.abs() == 1)
    agrees = table.by_medians == table.published
    return table.assign(holds=agrees, contradicted=table.same_instance & other)
