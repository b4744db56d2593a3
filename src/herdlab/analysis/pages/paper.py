"""The paper's claims on herding and the learning rate."""

from typing import Any

import pandas as pd
from scipy import stats

from herdlab.analysis import claims
from herdlab.analysis.herding_law import INDEPENDENT
from herdlab.analysis.notation import html, html_numbers
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import Cell, Claim, Finding, Html, listing, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import claims as plots
from herdlab.experiments.storage.results import Results


def _case(holds: bool, value: str, below: str = "") -> Cell:
    return Cell(text("{} {}", value, "✓" if holds else "✗"), "better" if holds else "worse", below)


def _span(low: float, high: float) -> Html:
    low_text, high_text = (html_numbers(f"{v:.2f}".replace("inf", "∞")) for v in (low, high))
    return text("{}", low_text) if low_text == high_text else text("{} to {}", low_text, high_text)


def _grid(cells: dict[tuple[Any, str], Cell], caption: str) -> Html:
    """Cells by (row name, variant)."""
    names, variants = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    rows = [[name, *(cells.get((name, variant), "") for variant in variants)] for name in names]
    return table(["", *map(html, variants)], rows, caption)


def _exceptions(cases: pd.DataFrame, who: str = "variant", where: str = "", noun: str = "") -> Html:
    """Who the failing cases are about; and where, if not everywhere."""
    failing = cases[~cases.holds]
    if failing.empty:
        return Html()
    told = text(" Not for {}", listing(map(html, failing[who].unique())))
    if where and failing[where].nunique() < cases[where].nunique():
        told += text(" on {}{}", listing(map(html, failing[where].unique())), noun)
    return told + "."


def _scope(runs: pd.DataFrame) -> Html:
    problems = runs.problem.unique()
    return text("On {}", html(problems[0]) if len(problems) == 1 else f"{len(problems)} functions")


def herding_law(page: Page, link: str = "") -> Claim:
    law = pd.read_csv(page.folder / "herding.csv")
    cases = claims.slopes(law)
    herded, drawn = (cases.slope[(cases.sampler == INDEPENDENT) == side] for side in (False, True))
    evidence = text(
        "Log-log slopes: <b>{}</b> for herding, <b>{}</b> for independent samples.{}",
        _span(herded.min(), herded.max()),
        _span(drawn.min(), drawn.max()),
        _exceptions(cases, "sampler", "target", " targets"),
    )
    cells = {
        (c.target.capitalize(), c.sampler): _case(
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
    claim = "Herding's discrepancy falls as 1/t, not 1/√t"
    return Claim(Finding(claim, blocks.verdict(cases.holds), evidence, link), support)


def divergence(page: Page, results: Results, link: str = "") -> Claim:
    claim = "At a constant rate, HEA diverges at k = 1/α, or 1/(4α)"
    runs = claims.divergences(results)
    if (cases := claims.onsets(runs)).empty:
        return blocks.untested(claim, link)
    measured = [
        text("<b>{}</b> where {:g} is claimed", _span(own.onset.min(), own.onset.max()), claimed)
        for claimed, own in cases.groupby("claimed", sort=False)
    ]
    counts = cases.holds.sum(), len(cases)
    evidence = text(
        "{}, k·α at the onset is {}. {} of {} cases hold.", _scope(runs), listing(measured), *counts
    )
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
    return Claim(
        Finding(
            claim, blocks.verdict(cases.holds), evidence + _exceptions(cases, where="problem"), link
        ),
        support,
    )


def _counted(runs: pd.DataFrame, cases: pd.DataFrame, event: str) -> Html:
    """How often an event that is claimed to be rare occurs."""
    counts = int(cases.events.sum()), int(cases.runs.sum())
    interval = "(95% interval: {:.0%} to {:.0%})".format(*stats.binomtest(*counts).proportion_ci())
    told = text("{}, <b>{} of {}</b> runs {} {}.", _scope(runs), *counts, event, interval)
    return told + _exceptions(cases)


def _counts(cases: pd.DataFrame, remarks: pd.Series, rule: str) -> Html:
    cells = {
        ("Runs", case.variant): _case(case.holds, f"{case.events} of {case.runs}", remark)
        for case, remark in zip(cases.itertuples(), remarks, strict=True)
    }
    return _grid(cells, rule)


def stagnation(page: Page, results: Results, link: str = "") -> Claim:
    claim, runs = "HEA almost never improves after it diverges", claims.divergences(results)
    if (cases := claims.late_improvements(runs)).empty:
        return blocks.untested(claim, link)
    evidence = _counted(runs, cases, "improve afterwards")
    evidence += f" After k = 1/α, {cases.past_inverse_rate.sum()} improve."
    figure = plots.last_improvements(runs[runs.decay.isna() & runs.onset.notna()])
    rule = f"Runs that improve afterwards. A case holds with {claims.ALMOST_NEVER:.0%} or fewer."
    support = page.figure("stagnation", figure, "A dot for each run that diverges.")
    support += _counts(cases, cases.past_inverse_rate.map("{} after k = 1/α".format), rule)
    return Claim(Finding(claim, blocks.verdict(cases.holds), evidence, link), support)


def decay(page: Page, results: Results, link: str = "") -> Claim:
    claim, runs = "A decaying rate avoids the divergence", claims.divergences(results)
    if (cases := claims.decaying_divergences(runs)).empty:
        return blocks.untested(claim, link)
    evidence = _counted(runs, cases, "diverge")
    evidence += f" The largest rise is {cases.rise.max():.1f}×."
    figure = plots.discrepancy(results, runs[runs.decay.notna()], decaying=True)
    rule = "Runs that diverge (each run is a case), and the largest rise over an earlier value."
    if len(constant := runs.rise[runs.decay.isna()]):
        rule += f" At a constant rate the median rise is {constant.median():,.0f}×."
    support = page.figure("decay", figure, "A line for each run. Dots mark onsets of divergence.")
    support += _counts(cases, cases.rise.map("{:.1f}×".format), rule)
    steady = [run >= case.events for case in cases.itertuples() for run in range(case.runs)]
    return Claim(Finding(claim, blocks.verdict(steady), evidence, link), support)
