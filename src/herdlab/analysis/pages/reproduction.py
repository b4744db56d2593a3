"""Published against reproduced: findings, the map of verdicts, and the tables behind them."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from herdlab.analysis import agreement, summary, tables
from herdlab.analysis.agreement import DIFFERS, MATCHES
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import Cell, Finding, Html, listing, note, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import claims as plots
from herdlab.analysis.published import OTHER_INSTANCE, OTHER_SETTINGS

SIGNS = {MATCHES: "✓", DIFFERS: "✗", OTHER_INSTANCE: tables.OWN_INSTANCE}
STYLES = {MATCHES: "better", DIFFERS: "worse"}
NOTHING_IN_COMMON = note("No cell of this experiment has a published counterpart.")


def _number(value: float) -> Html:
    return Html(html_numbers(number(value)))


def _miss(cell: Any) -> Html:
    names = html(cell.algorithm), html(cell.problem)
    return text("{} on {} ({} against {})", *names, _number(cell.estimate), cell.published)


def _sign(cell: Any) -> str:
    return SIGNS.get(cell.verdict, "·") * (1 + cell.decisive)


def finding(page: Page, claim: str, algorithms: list[str] | None = None, link: str = "") -> Finding:
    """How many cells match, of all algorithms or of the given ones, and which do not."""
    cells = page.cells if algorithms is None else page.cells[page.cells.algorithm.isin(algorithms)]
    judged = agreement.judged(cells)
    misses = judged[judged.verdict == DIFFERS]
    evidence = Html("No cell can be compared.")
    if len(judged):
        evidence = text("<b>{} of {}</b> cells match.", len(judged) - len(misses), len(judged))
    for decisive, name in {True: "Too far for chance", False: "Could be chance"}.items():
        if told := [_miss(cell) for cell in misses.itertuples() if cell.decisive == decisive]:
            evidence += text(" {}: {}.", name, listing(told, most=2))
    if aside := Counter(cells.verdict.drop(judged.index)):
        evidence += text(" Not compared: {}.", listing(f"{n} ({why})" for why, n in aside.items()))
    return Finding(claim, blocks.verdict(judged.verdict == MATCHES), evidence, link)


def lecture_findings(page: Page, link: str = "") -> list[Finding]:
    fitted = "The lecture's table reproduces once reconstructed (our GA is a fit to it)"
    printed = "The lecture's table follows from its algorithms as printed"
    return [
        finding(page, fitted, ["GA", "PSO"], link),
        finding(page, printed, ["GA-printed", "PSO-printed"], link),
    ]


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
    return Finding(claim, blocks.verdict(columns.agrees), evidence, link)


def rule() -> Html:
    return blocks.macro("rule")


def overview(findings: list[Finding], maps: list[Html]) -> Html:
    """The report's first screen."""
    verdicts = Counter(found.verdict for found in findings)
    tally = {verdict: verdicts[verdict] for verdict in blocks.VERDICTS if verdict in verdicts}
    return blocks.macro("overview", findings, tally, maps)


def _grid(page: Page, show: Callable[[Any], Cell], caption: str = "") -> Html:
    """The cells in the source's layout."""
    if page.cells.empty:
        return NOTHING_IN_COMMON
    rows = [
        [html(algorithm), *map(show, row.itertuples())]
        for algorithm, row in page.cells.groupby("algorithm", sort=False)
    ]
    return table(["", *map(html, page.cells.problem.unique())], rows, caption)


def verdict_map(page: Page, title: str) -> Html:
    """A square for each cell."""

    def square(cell: Any) -> Cell:
        hint = f"{cell.verdict}: ours {number(cell.estimate)}, published {cell.published}"
        return Cell(_sign(cell), STYLES.get(cell.verdict, "aside"), hint=hint)

    return text('<div class="map"><h3>{}</h3>{}</div>', title, _grid(page, square))


def side_by_side(page: Page) -> Html:
    """Our estimate and its interval above the published value, for each cell."""
    deviations = summary.grid(page.results, "std")

    def both(cell: Any) -> Cell:
        ours, published = _number(cell.estimate), page.source.text(cell.algorithm, cell.problem)
        if page.source.statistic == "mean":
            ours += " ± " + _number(deviations.loc[cell.algorithm, cell.problem])
        below = text('<span class="published">{}</span>', html_numbers(published))
        if cell.verdict == OTHER_SETTINGS:
            return Cell(ours + " ·", "aside", OTHER_SETTINGS, cell.other_settings)
        if cell.verdict in STYLES:
            below = text("{} to {}<br>{}", _number(cell.low), _number(cell.high), below)
        sign = _sign(cell)
        return Cell(
            text("{} {}", ours, sign), STYLES.get(cell.verdict, "aside"), below, cell.verdict
        )

    judged = agreement.judged(page.cells)
    caption = text(
        'In each cell: our {}, our prediction interval, and the <span class="published">published'
        "</span> value. ✓ matches, ✗ differs, ✗✗ by too much for chance, † other instance, "
        "· other settings or too few runs. The published value lies within the range of our "
        "runs in <b>{} of the {}</b> compared cells.",
        page.source.statistic,
        judged.in_range.sum(),
        len(judged),
    )
    if changed := set(", ".join(page.cells.other_settings).split(", ")) - {""}:
        caption += text(" Settings that are not the source's: {}.", listing(sorted(changed)))
    return _grid(page, both, caption)


def intervals(page: Page) -> Html:
    judged = agreement.judged(page.cells)
    data = page.data("published", page.cells)
    caption = text("A published value matches when its rounding reaches our interval. {}", data)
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
            label: Cell(f"{ours:g}", below=text('<span class="published">{:g}</span>', published))
            for label, ours, published in order.itertuples()
        }
        tau = Cell(
            html_numbers(f"{column.tau:.2f}"), "better" * column.agrees, blocks.p_value(column.p)
        )
        rows.append([html(column.problem), *(shown.get(label, "") for label in labels), tau])
    caption = Html(
        'Our rank above the <span class="published">published</span> one; 1 is best. The orders '
        "agree when Kendall's τ is above 0 at the 5% level."
    )
    return table(["", *map(html, labels), "τ"], rows, caption)
