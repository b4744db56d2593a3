"""The paper's claims on herding and the learning rate."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import scipy

from herdlab.analysis.notation import html, html_numbers
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import Claim, Finding, Html, TableCell, listing, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import claims as plots
from herdlab.analysis.reproduction import claims, verdicts
from herdlab.analysis.reproduction.herding_law import INDEPENDENT, curves
from herdlab.experiments.storage.results import Results


@dataclass(frozen=True)
class Tested(Claim):
    """A claim with its cases, as `verdicts` takes them."""

    cases: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["variant", "holds"]))


def _untested(claim: str, link: str) -> Tested:
    return Tested(blocks.untested(claim, link).finding)


def _tested(claim: str, cases: pd.DataFrame, evidence: Html, link: str, support: Html) -> Tested:
    """The evidence opens with the headline variants, if the claim fails in a case of theirs."""
    main = verdicts.headline(cases)
    if failing := (~main.holds).sum():
        names = blocks.conjoined(map(html, main.variant.unique()))
        share = "every case" if failing == len(main) else f"{failing} of {len(main)} cases"
        opening = text("<b>It fails in {} of {}</b>, which the paper puts forward. ", share, names)
        evidence = opening + evidence
    return Tested(Finding(claim, verdicts.overall(cases), evidence, link), support, cases)


def _case(holds: bool, value: str, below: str = "") -> TableCell:
    return TableCell(
        text("{} {}", value, "✓" if holds else "✗"), "better" if holds else "worse", below
    )


def _span(low: float, high: float) -> Html:
    low_text, high_text = (html_numbers(f"{v:.2f}".replace("inf", "∞")) for v in (low, high))
    return text("{}", low_text) if low_text == high_text else text("{} to {}", low_text, high_text)


def _grid(cells: dict[tuple[Any, str], TableCell], caption: str) -> Html:
    """Cells by (row name, variant)."""
    names, variants = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    rows = [[name, *(cells.get((name, variant), "") for variant in variants)] for name in names]
    return table(["", *map(html, variants)], rows, caption)


def _others(cases: pd.DataFrame, where: str = "", noun: str = "") -> Html:
    """Which other variants have failing cases; and where any do, if not everywhere."""
    failing = cases[~cases.holds]
    others = failing.variant[~failing.variant.isin(verdicts.HEADLINE)].unique()
    told = Html()
    if len(others):
        told += text(" Some cases fail for {}.", blocks.conjoined(map(html, others)))
    elif len(failing) and len(cases) > len(verdicts.headline(cases)):
        told += " It holds for the other variants."
    if where and 0 < failing[where].nunique() < cases[where].nunique():
        places = blocks.conjoined(map(html, failing[where].unique()))
        told += text(" All failures are on {}{}.", places, noun)
    return told


def _scope(runs: pd.DataFrame) -> Html:
    problems = runs.problem.unique()
    return text("On {}", html(problems[0]) if len(problems) == 1 else f"{len(problems)} functions")


def herding_law(page: Page, results: Results, link: str = "") -> Tested:
    """The independent samples are a control, and no case of the claim."""
    claim = "Herding's discrepancy falls as 1/t, not 1/√t"
    if (law := curves(results)).empty:
        return _untested(claim, link)
    cases = claims.slopes(law)
    herded, drawn = (cases[(cases.variant == INDEPENDENT) == side] for side in (False, True))
    groups = {
        "where it holds": herded[herded.holds],
        "where it does not": herded[~herded.holds],
        "for independent samples": drawn,
    }
    spans = [
        text("{} {}", _span(own.slope.min(), own.slope.max()), name)
        for name, own in groups.items()
        if len(own)
    ]
    evidence = text("The log-log slope is {}.", listing(spans))
    evidence += _others(herded, "target", " targets")
    cells = {
        (c.target.capitalize(), c.variant): _case(
            c.holds, _span(c.slope, c.slope), _span(c.low, c.high)
        )
        for c in cases.itertuples()
    }
    sizes = f"{law.n.iloc[0]} variables, median of {law.seed.nunique()} seeds."
    rule = (
        f"Mean slope over the last {claims.FITTED_DECADES} decades, and its range over the seeds. "
        f"A case holds within {claims.SLOPE_TOLERANCE} of −1, or of −0.5 for independent samples. "
    )
    support = page.figure("herding", plots.herding_law(law), sizes)
    support += _grid(cells, rule + page.data("slopes", cases))
    return _tested(claim, herded, evidence, link, support)


def divergence(page: Page, results: Results, link: str = "") -> Tested:
    claim = "At a constant rate α, HEA diverges at generation 1/α, or 1/(4α)"
    runs = claims.divergences(results)
    if (cases := claims.onsets(runs)).empty:
        return _untested(claim, link)
    measured = [
        text("<b>{}</b> where {:g} is claimed", _span(own.onset.min(), own.onset.max()), claimed)
        for claimed, own in cases.groupby("claimed", sort=False)
    ]
    evidence = text("{}, k·α at the onset is {}.", _scope(runs), listing(measured))
    cells = {
        (text("{}, α = {}", html(c.problem), html_numbers(f"{c.rate:.1e}")), c.variant): _case(
            c.holds, _span(c.onset, c.onset), _span(c.low, c.high)
        )
        for c in cases.itertuples()
    }
    rule = (
        "Median of k·α at the onset, and its range over the runs (∞: no divergence). A case holds "
        f"within a factor of {claims.ONSET_TOLERANCE} of the claim. "
    )
    figure = plots.discrepancy(results, runs[runs.decay.isna()], decaying=False)
    caption = "A line for each run and rate. Dots mark the onsets; the dotted line is the claim."
    support = page.figure("divergence", figure, caption)
    support += _grid(cells, rule + page.data("divergence", runs))
    return _tested(claim, cases, evidence + _others(cases, "problem"), link, support)


def _counted(runs: pd.DataFrame, cases: pd.DataFrame, event: str) -> Html:
    """How often an event that is claimed to be rare occurs."""
    counts = int(cases.events.sum()), int(cases.runs.sum())
    low, high = scipy.stats.binomtest(*counts).proportion_ci()
    interval = f"(95% interval: {low:.0%} to {high:.0%})"
    told = text("{}, <b>{} of {}</b> runs {} {}.", _scope(runs), *counts, event, interval)
    return told + _others(cases)


def _counts(cases: pd.DataFrame, remarks: pd.Series, rule: str) -> Html:
    cells = {
        ("Runs", case.variant): _case(case.holds, f"{case.events} of {case.runs}", remark)
        for case, remark in zip(cases.itertuples(), remarks, strict=True)
    }
    return _grid(cells, rule)


def stagnation(page: Page, results: Results, link: str = "") -> Tested:
    claim, runs = "HEA almost never improves after it diverges", claims.divergences(results)
    if (cases := claims.late_improvements(runs)).empty:
        return _untested(claim, link)
    evidence = _counted(runs, cases, "improve afterwards")
    evidence += f" After k = 1/α, {cases.past_inverse_rate.sum()} improve."
    figure = plots.last_improvements(runs[runs.decay.isna() & runs.onset.notna()])
    rule = f"Runs that improve afterwards. A case holds with {claims.ALMOST_NEVER:.0%} or fewer."
    support = page.figure("stagnation", figure, "A dot for each run that diverges.")
    support += _counts(cases, cases.past_inverse_rate.map("{} after k = 1/α".format), rule)
    return _tested(claim, cases, evidence, link, support)


def decay(page: Page, results: Results, link: str = "") -> Tested:
    claim, runs = "A decaying rate avoids the divergence", claims.divergences(results)
    if (cases := claims.decaying_divergences(runs)).empty:
        return _untested(claim, link)
    evidence = _counted(runs, cases, "diverge")
    evidence += f" The largest rise is {cases.rise.max():.1f}×."
    figure = plots.discrepancy(results, runs[runs.decay.notna()], decaying=True)
    rule = "Runs that diverge (each run is a case), and the largest rise over an earlier value."
    if len(constant := runs.rise[runs.decay.isna()]):
        rule += f" At a constant rate the median rise is {constant.median():,.0f}×."
    support = page.figure("decay", figure, "A line for each run. Dots mark onsets of divergence.")
    support += _counts(cases, cases.rise.map("{:.1f}×".format), rule)
    return _tested(claim, claims.steady_runs(runs), evidence, link, support)
