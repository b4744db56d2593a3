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
from herdlab.analysis.reproduction import divergence, herding_law, verdicts
from herdlab.analysis.reproduction.herding_law import INDEPENDENT
from herdlab.experiments.storage.results import Results


@dataclass(frozen=True)
class TestedClaim(Claim):
    """A claim with its cases, as `verdicts` takes them."""

    cases: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["variant", "holds"]))


def _untested(claim: str, link: str) -> TestedClaim:
    return TestedClaim(blocks.untested(claim, link).finding)


def _tested(
    claim: str, cases: pd.DataFrame, evidence: Html, link: str, support: Html
) -> TestedClaim:
    """Judge a claim. If it fails for a variant that the paper puts forward, that is said first."""
    main = verdicts.headline(cases)
    if failing := (~main.holds).sum():
        names = blocks.conjoined(map(html, main.variant.unique()))
        share = "every case" if failing == len(main) else f"{failing} of {len(main)} cases"
        opening = text("<b>It fails in {} of {}</b>, which the paper puts forward. ", share, names)
        evidence = opening + evidence
    return TestedClaim(Finding(claim, verdicts.overall(cases), evidence, link), support, cases)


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


def _failures(cases: pd.DataFrame, where: str = "", noun: str = "") -> Html:
    """Sentences on the failures of the variants that the paper does not put forward.

    If all failures share some values of the column `where`, those are named too.
    """
    failing = cases[~cases.holds]
    others = failing.variant[~failing.variant.isin(verdicts.HEADLINE)].unique()
    sentences = Html()
    if len(others):
        sentences += text(" Some cases fail for {}.", blocks.conjoined(map(html, others)))
    elif len(failing) and len(cases) > len(verdicts.headline(cases)):
        sentences += " It holds for the other variants."
    if where and 0 < failing[where].nunique() < cases[where].nunique():
        places = blocks.conjoined(map(html, failing[where].unique()))
        sentences += text(" All failures are on {}{}.", places, noun)
    return sentences


def _scope(runs: pd.DataFrame) -> Html:
    problems = runs.problem.unique()
    return text("On {}", html(problems[0]) if len(problems) == 1 else f"{len(problems)} functions")


def convergence_rate(page: Page, results: Results, link: str = "") -> TestedClaim:
    """Herding's 1/t law. The independent samples are shown as a control, but not judged."""
    claim = "Herding's discrepancy falls as 1/t, not 1/√t"
    if (law := herding_law.curves(results)).empty:
        return _untested(claim, link)
    cases = herding_law.slopes(law)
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
    evidence += _failures(herded, "target", " targets")
    cells = {
        (c.target.capitalize(), c.variant): _case(
            c.holds, _span(c.slope, c.slope), _span(c.low, c.high)
        )
        for c in cases.itertuples()
    }
    sizes = f"{law.n.iloc[0]} variables, median of {law.seed.nunique()} seeds."
    rule = (
        f"Mean slope over the last {herding_law.FITTED_DECADES} decades, and its range over the "
        f"seeds. A case holds within {herding_law.SLOPE_TOLERANCE} of −1, or of −0.5 for "
        "independent samples. "
    )
    support = page.figure("herding", plots.herding_law(law), sizes)
    support += _grid(cells, rule + page.data("slopes", cases))
    return _tested(claim, herded, evidence, link, support)


def time_of_divergence(page: Page, results: Results, link: str = "") -> TestedClaim:
    claim = "At a constant rate α, HEA diverges at generation 1/α, or 1/(4α)"
    runs = divergence.runs_of(results)
    if (cases := divergence.onsets(runs)).empty:
        return _untested(claim, link)
    measured = [
        text("<b>{}</b> where {:g} is claimed", _span(own.onset.min(), own.onset.max()), claimed)
        for claimed, own in cases.groupby("claimed", sort=False)
    ]
    evidence = text("{}, k·α at the onset generation k is {}.", _scope(runs), listing(measured))
    cells = {
        (text("{}, α = {}", html(c.problem), html_numbers(f"{c.rate:.1e}")), c.variant): _case(
            c.holds, _span(c.onset, c.onset), _span(c.low, c.high)
        )
        for c in cases.itertuples()
    }
    rule = (
        "Median of k·α at the onset, and its range over the runs (∞: no divergence). A case holds "
        f"within a factor of {divergence.ONSET_TOLERANCE} of the claim. "
    )
    figure = plots.discrepancy(results, runs[runs.decay.isna()], decaying=False)
    caption = "A line for each run and rate. Dots mark the onsets; the dotted line is the claim."
    support = page.figure("divergence", figure, caption)
    support += _grid(cells, rule + page.data("divergence", runs))
    return _tested(claim, cases, evidence + _failures(cases, "problem"), link, support)


def _counted(runs: pd.DataFrame, cases: pd.DataFrame, event: str) -> Html:
    """A sentence on how often an event occurs that the paper claims to be rare."""
    counts = int(cases.events.sum()), int(cases.runs.sum())
    low, high = scipy.stats.binomtest(*counts).proportion_ci()
    interval = f"(95% interval: {low:.0%} to {high:.0%})"
    sentences = text("{}, <b>{} of {}</b> runs {} {}.", _scope(runs), *counts, event, interval)
    return sentences + _failures(cases)


def _counts(cases: pd.DataFrame, remarks: pd.Series, rule: str) -> Html:
    cells = {
        ("Runs", case.variant): _case(case.holds, f"{case.events} of {case.runs}", remark)
        for case, remark in zip(cases.itertuples(), remarks, strict=True)
    }
    return _grid(cells, rule)


def stagnation(page: Page, results: Results, link: str = "") -> TestedClaim:
    claim, runs = "HEA almost never improves after it diverges", divergence.runs_of(results)
    if (cases := divergence.late_improvements(runs)).empty:
        return _untested(claim, link)
    evidence = _counted(runs, cases, "improve afterwards")
    evidence += f" After k = 1/α, {cases.past_inverse_rate.sum()} improve."
    figure = plots.last_improvements(runs[runs.decay.isna() & runs.onset.notna()])
    rule = (
        f"Runs that improve afterwards. A case holds with {divergence.ALMOST_NEVER:.0%} or fewer."
    )
    support = page.figure("stagnation", figure, "A dot for each run that diverges.")
    support += _counts(cases, cases.past_inverse_rate.map("{} after k = 1/α".format), rule)
    return _tested(claim, cases, evidence, link, support)


def decaying_rate(page: Page, results: Results, link: str = "") -> TestedClaim:
    claim, runs = "A decaying rate avoids the divergence", divergence.runs_of(results)
    if (cases := divergence.decaying_divergences(runs)).empty:
        return _untested(claim, link)
    evidence = _counted(runs, cases, "diverge")
    evidence += f" The discrepancy grows by a factor of {cases.rise.max():.1f} at most."
    figure = plots.discrepancy(results, runs[runs.decay.notna()], decaying=True)
    rule = "Runs that diverge (each run is a case), and the largest rise over an earlier value."
    if len(constant := runs.rise[runs.decay.isna()]):
        rule += f" At a constant rate the median rise is {constant.median():,.0f}×."
    support = page.figure("decay", figure, "A line for each run. Dots mark onsets of divergence.")
    support += _counts(cases, cases.rise.map("{:.1f}×".format), rule)
    return _tested(claim, divergence.decaying_runs(runs), evidence, link, support)
