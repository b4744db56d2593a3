"""The paper's other claims. Each function gives a finding, and the figure and table behind it."""

from typing import Any

import pandas as pd
from scipy import stats

from herdlab.analysis import claims, summary
from herdlab.analysis.herding_law import INDEPENDENT
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import Cell, Claim, Finding, Html, listing, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import claims as plots
from herdlab.experiments.results import Results


def _untested(claim: str, link: str) -> Claim:
    return Claim(Finding(claim, blocks.UNTESTED, "No run has the settings that it is about.", link))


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


def _exceptions(cases: pd.DataFrame, column: str = "variant") -> Html:
    failing = cases[column][~cases.holds].unique()
    return text(" Not for {}.", listing(map(html, failing))) if len(failing) else Html()


def herding_law(page: Page, link: str = "") -> Claim:
    law = pd.read_csv(page.folder / "herding.csv")
    cases = claims.slopes(law)
    herded, drawn = (cases.slope[(cases.sampler == INDEPENDENT) == side] for side in (False, True))
    evidence = text(
        "Log-log slopes: <b>{}</b> for herding, <b>{}</b> for independent samples.{}",
        _span(herded.min(), herded.max()),
        _span(drawn.min(), drawn.max()),
        _exceptions(cases, "sampler"),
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
        return _untested(claim, link)
    measured = [
        text("<b>{}</b> where {:g} is claimed", _span(own.onset.min(), own.onset.max()), claimed)
        for claimed, own in cases.groupby("claimed", sort=False)
    ]
    counts = cases.holds.sum(), len(cases)
    evidence = text("Onset k·α: {}. {} of {} cases hold.", listing(measured), *counts)
    cells = {
        (text("α = {}", html_numbers(number(c.rate))), c.variant): _case(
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
        Finding(claim, blocks.verdict(cases.holds), evidence + _exceptions(cases), link), support
    )


def _counted(
    claim: str, cases: pd.DataFrame, event: str, rule: str, figure: Html, link: str
) -> Claim:
    """A claim that some event is rare, from its count in each variant."""
    events, runs = int(cases.events.sum()), int(cases.runs.sum())
    low, high = stats.binomtest(events, runs).proportion_ci()
    evidence = text(
        "<b>{} of {}</b> runs {} (95% interval: {:.0%} to {:.0%}).", events, runs, event, low, high
    )
    cells = {
        (f"Runs that {event}", c.variant): _case(c.holds, f"{c.events} of {c.runs}")
        for c in cases.itertuples()
    }
    found = Finding(claim, blocks.verdict(cases.holds), evidence + _exceptions(cases), link)
    return Claim(found, figure + _grid(cells, rule))


def stagnation(page: Page, results: Results, link: str = "") -> Claim:
    claim, runs = "HEA almost never improves after it diverges", claims.divergences(results)
    if (cases := claims.late_improvements(runs)).empty:
        return _untested(claim, link)
    figure = plots.last_improvements(runs[runs.decay.isna() & runs.onset.notna()])
    shown = page.figure("stagnation", figure, "A dot for each run that diverges.")
    rule = f"A case holds when at most {claims.ALMOST_NEVER:.0%} of the runs improve."
    return _counted(claim, cases, "improve afterwards", rule, shown, link)


def decay(page: Page, results: Results, link: str = "") -> Claim:
    claim, runs = "A decaying rate avoids the divergence", claims.divergences(results)
    if (cases := claims.decaying_divergences(runs)).empty:
        return _untested(claim, link)
    figure = plots.discrepancy(results, runs[runs.decay.notna()], decaying=True)
    shown = page.figure("decay", figure, "A line for each run. A dot marks an onset of divergence.")
    return _counted(claim, cases, "diverge", "A case holds when no run diverges.", shown, link)


def scores(page: Page, table1: Page, link: str = "") -> Claim:
    """The cases are the outcomes on the source's own instances."""
    claim = "The win-draw-lose scores"
    duels = claims.duels(table1.results, table1.source, table1.tests)
    if not duels.same_instance.any():
        return _untested(claim, link)
    rows, told, equal = [], [], []
    for (algorithm, opponent), duel in duels.groupby(["algorithm", "opponent"], sort=False):
        same = duel[duel.same_instance]
        every = [summary.score(duel[way]) for way in ("published", "by_medians", "by_significance")]
        alike = [summary.score(same[way]) for way in ("published", "by_medians", "by_significance")]
        contradicted = listing(map(html, duel.problem[duel.contradicted]))
        pair = text("{} against {}", html(algorithm), html(opponent))
        rows.append([pair, *map(Cell, every, [""] * 3, alike), contradicted])
        told.append(text("<b>{}</b> against {} (published {})", every[1], html(opponent), every[0]))
        equal += list(same.by_medians == same.published)
    evidence = text(
        "Ours: {}. On the paper's own functions, {} of {} outcomes are the published ones, and {} "
        "of the others are significant.",
        *(listing(told), sum(equal), len(equal), duels.contradicted.sum()),
    )
    caption = text(
        "Over the functions run with the paper's settings, and below, over those of them on the "
        "paper's instances. Significance: Mann-Whitney tests at 5%, with Holm's correction over "
        "the functions. An outcome is contradicted when our medians give another one and the test "
        "is significant. {}",
        page.data("published_scores", duels),
    )
    head = ["", "Published", "Ours, by medians", "Ours, by significance", "Contradicted on"]
    support = page.figure("scores", plots.scores(duels), "Outcomes over the functions.")
    return Claim(
        Finding(claim, blocks.verdict(equal), evidence, link), support + table(head, rows, caption)
    )
