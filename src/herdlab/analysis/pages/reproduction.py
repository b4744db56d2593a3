"""Published against reproduced: findings, the map of verdicts, and the tables behind them."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import pandas as pd

from herdlab.analysis.exports import tables
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import (
    Finding,
    Html,
    TableCell,
    listing,
    note,
    shown_number,
    table,
    text,
)
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import summary
from herdlab.analysis.plots import claims as plots
from herdlab.analysis.reproduction import agreement, verdicts
from herdlab.analysis.reproduction.agreement import CANNOT_TELL, DIFFERS, MATCHES
from herdlab.analysis.reproduction.levels import classes
from herdlab.analysis.reproduction.published import OTHER_INSTANCE, OTHER_SETTINGS

SIGNS = {MATCHES: "✓", DIFFERS: "✗", CANNOT_TELL: "?", OTHER_INSTANCE: tables.OWN_INSTANCE}
STYLES = {MATCHES: "better", DIFFERS: "worse", CANNOT_TELL: "undecided"}
LEGEND = (
    "✓ matches; = matches on a plateau, a value that a third or more of the algorithms share; "
    "? the test cannot tell; ✗ differs; ✗✗ by too much for chance; † on another instance; "
    "· other settings or too few runs."
)
RECONSTRUCTED, PRINTED = ["GA", "PSO"], ["GA-printed", "PSO-printed"]
NOTHING_IN_COMMON = note("No cell of this experiment has a published counterpart.")


def span(low: float, high: float) -> Html:
    return (
        shown_number(low)
        if low == high
        else text("{} to {}", shown_number(low), shown_number(high))
    )


def _miss(cell: Any) -> Html:
    names = html(cell.algorithm), html(cell.problem)
    return text("{} on {} ({} against {})", *names, shown_number(cell.estimate), cell.published)


def _sign(cell: Any) -> str:
    """A cell's verdict as LEGEND explains it."""
    return "=" if cell.plateau else SIGNS.get(cell.verdict, "·") * (1 + cell.decisive)


def _style(cell: Any) -> str:
    return STYLES.get(cell.verdict, "aside") + " plateau" * cell.plateau


def _hint(cell: Any) -> str:
    return f"{cell.verdict}: {cell.remark}" if cell.remark else cell.verdict


def count(cells: pd.DataFrame) -> Html:
    """How many of the compared cells have each verdict, as part of a sentence."""
    judged = agreement.judged(cells)
    if judged.empty:
        return Html("no cell can be compared")
    verdict = Counter(judged.verdict)
    parts: list[str] = [text("<b>{} of {}</b> cells match", verdict[MATCHES], len(judged))]
    if differing := verdict[DIFFERS]:
        parts.append("1 differs" if differing == 1 else f"{differing} differ")
    if verdict[CANNOT_TELL]:
        parts.append(f"in {verdict[CANNOT_TELL]} the test cannot tell")
    return blocks.conjoined(parts)


def plateaus(cells: pd.DataFrame) -> str:
    """A sentence on the matches that say little, or nothing if there is none."""
    if not (found := cells.plateau.sum()):
        return ""
    where = "is on a plateau: a value" if found == 1 else "are on plateaus: values"
    return f" Of the matches, {found} {where} that many algorithms reach, so a match says little."


def finding(page: Page, claim: str, algorithms: list[str] | None = None, link: str = "") -> Finding:
    """How many cells match, of all algorithms or of the given ones, and which do not."""
    cells = page.cells if algorithms is None else page.cells[page.cells.algorithm.isin(algorithms)]
    judged, misses = agreement.judged(cells), cells[cells.verdict == DIFFERS]
    evidence = count(cells) + "." if len(judged) else Html("No cell can be compared.")
    evidence += plateaus(cells)
    for decisive, name in {
        True: "Misses that are too far for chance",
        False: "Misses that could be chance",
    }.items():
        if named := [_miss(cell) for cell in misses.itertuples() if cell.decisive == decisive]:
            evidence += text(" {}: {}.", name, listing(named, most=2))
    if aside := Counter(cells.verdict.drop(judged.index)):
        evidence += text(" Not compared: {}.", listing(f"{n} ({why})" for why, n in aside.items()))
    return Finding(claim, verdicts.overall(agreement.cases(cells)), evidence, link)


def lecture_findings(page: Page, link: str = "") -> list[Finding]:
    fitted = (
        "The lecture's table reproduces with reconstructed algorithms (our GA was fitted to it)"
    )
    printed = "The lecture's table follows from its algorithms as printed"
    return [finding(page, fitted, RECONSTRUCTED, link), finding(page, printed, PRINTED, link)]


def rank_finding(page: Page, link: str = "") -> Finding:
    columns = agreement.rank_agreement(page.cells)
    taus = listing(
        text("{} {}", html(c.problem), html_numbers(f"{c.tau:.2f}")) for c in columns.itertuples()
    )
    evidence = text(
        "Significant agreement in <b>{} of {}</b> columns. Kendall's τ: {}.",
        columns.agrees.sum(),
        len(columns),
        taus,
    )
    claim = "On other instances, the algorithms rank as published"
    return Finding(claim, verdicts.verdict(columns.agrees), evidence, link)


def _grid(cells: pd.DataFrame, show: Callable[[Any], TableCell], caption: str = "") -> Html:
    """The cells in the publication's layout."""
    if cells.empty:
        return NOTHING_IN_COMMON
    problems, rows = cells.problem.unique(), []
    for algorithm, own in cells.groupby("algorithm", sort=False):
        shown = {cell.problem: show(cell) for cell in own.itertuples()}
        rows.append([html(algorithm), *(shown.get(problem, "") for problem in problems)])
    return table(["", *map(html, problems)], rows, caption)


def verdict_map(cells: pd.DataFrame, title: str) -> Html:
    """The table at a glance, with a coloured square for the verdict on each cell."""

    def square(cell: Any) -> TableCell:
        hint = f"{_hint(cell)}. Ours {number(cell.estimate)}, published {cell.published}"
        return TableCell(_sign(cell), _style(cell), hint=hint)

    return text('<div class="map"><h3>{}</h3>{}</div>', title, _grid(cells, square))


def side_by_side(page: Page) -> Html:
    """Our estimate and its interval above the published value, for each cell."""
    deviations = summary.grid(page.results, "std")

    def both(cell: Any) -> TableCell:
        ours, published = (
            shown_number(cell.estimate),
            page.publication.text(cell.algorithm, cell.problem),
        )
        if page.publication.statistic == "mean":
            ours += " ± " + shown_number(deviations.loc[cell.algorithm, cell.problem])
        below = text('<span class="published">{}</span>', html_numbers(published))
        if cell.verdict == OTHER_SETTINGS:
            return TableCell(ours + " ·", "aside", OTHER_SETTINGS, cell.remark)
        if cell.verdict in STYLES:
            below = text("{}<br>{}", span(cell.low, cell.high), below)
        return TableCell(text("{} {}", ours, _sign(cell)), _style(cell), below, _hint(cell))

    caption = text(
        'In each cell: our {}, our prediction interval, and the <span class="published">published'
        "</span> value. {}",
        page.publication.statistic,
        LEGEND,
    )
    if classes(page.results, page.publication):
        caption += " Each instance's column is first scaled to the level of the published one."
    unlike = page.cells.remark[page.cells.verdict == OTHER_SETTINGS]
    if changed := set(", ".join(unlike).split(", ")) - {""}:
        caption += text(" Settings that are not the publication's: {}.", listing(sorted(changed)))
    return _grid(page.cells, both, caption)


def levels(page: Page) -> Html:
    """Whether each published column, as a whole, is as high as those of our instances."""
    columns = agreement.compare_levels(page.results, page.publication)
    if columns.empty:
        return note("No class of instances ran with the publication's settings.")
    rows = [
        [
            html(column.problem),
            column.instances,
            span(column.low, column.high),
            TableCell(
                text("{} {}", shown_number(column.published), SIGNS.get(column.verdict, "·")),
                STYLES.get(column.verdict, "aside"),
            ),
        ]
        for column in columns.itertuples()
    ]
    caption = (
        "A column's level is the geometric mean of its randomised algorithms' medians. The "
        "interval is where that of one more instance would fall."
    )
    return table(["", "Instances", "Our interval", "Published level"], rows, caption)


def level_finding(page: Page, link: str = "") -> Finding:
    columns = agreement.compare_levels(page.results, page.publication)
    columns = columns[columns.verdict.isin([MATCHES, DIFFERS])]
    fits = columns.verdict == MATCHES
    evidence = text("<b>{} of {}</b> levels lie in our interval.", fits.sum(), len(columns))
    for c in columns[~fits].itertuples():
        ours = span(c.low, c.high)
        evidence += text(
            " {} is at {}, against {}.", html(c.problem), shown_number(c.published), ours
        )
    claim = "The published columns are as high as those of our instances"
    return Finding(claim, verdicts.verdict(fits), evidence, link)


def instance_findings(page: Page, link: str = "") -> list[Finding]:
    claim = "At a common level, each published column could be that of one of our instances"
    return [finding(page, claim, link=link), level_finding(page, link)]


def maxsat_finding(page: Page, link: str = "") -> Finding:
    return finding(page, "The MS column reproduces on the paper's own instance", link=link)


def intervals(page: Page) -> Html:
    """A figure of our prediction intervals and the published values."""
    judged = agreement.judged(page.cells)
    data = page.data("published", page.cells)
    caption = text("A published value differs unless its rounding reaches our interval. {}", data)
    return page.figure("published", plots.published_against_ours(page.results, judged), caption)


def ranks(page: Page) -> Html:
    """The columns on other instances, by rank."""
    columns = agreement.rank_agreement(page.cells)
    if columns.empty:
        return note("No column on another instance can be compared by rank.")
    cells = page.cells[page.cells.verdict == OTHER_INSTANCE].set_index("algorithm")
    labels, rows = list(cells.index.unique()), []
    for column in columns.itertuples():
        values = cells.loc[cells.problem == column.problem, ["estimate", "published"]].astype(float)
        order = (values * summary.sense(page.results, column.problem)).rank(ascending=False)
        shown = {
            label: TableCell(
                f"{ours:g}", below=text('<span class="published">{:g}</span>', published)
            )
            for label, ours, published in order.itertuples()
        }
        tau = TableCell(
            html_numbers(f"{column.tau:.2f}"), "better" * column.agrees, blocks.p_value(column.p)
        )
        rows.append([html(column.problem), *(shown.get(label, "") for label in labels), tau])
    caption = Html(
        'Our rank stands above the <span class="published">published</span> one, and 1 is best. '
        "The orders agree when Kendall's τ is above 0 at the 5% level."
    )
    return table(["", *map(html, labels), "τ"], rows, caption)
