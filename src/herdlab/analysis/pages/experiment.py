"""The sections of any experiment's page that describe its runs."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from herdlab.analysis.exports import tables
from herdlab.analysis.exports.layout import BEATEN, Heading, Table, TableEntry
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages.blocks import (
    Html,
    TableCell,
    fold,
    links,
    listing,
    note,
    shown_number,
    stack,
    table,
    text,
)
from herdlab.analysis.pages.page import PANELS_PER_FIGURE, Page
from herdlab.analysis.pages.significance import pairwise, ranks
from herdlab.analysis.performance import anytime, measures, probes, summary
from herdlab.analysis.performance import sweeps as swept
from herdlab.analysis.performance.scales import scales
from herdlab.analysis.plots import experiment as plots
from herdlab.analysis.plots import style
from herdlab.analysis.plots import sweeps as sweep_plots
from herdlab.analysis.statistics.scaling import power_laws
from herdlab.analysis.steps import TABLE_FILES
from herdlab.experiments.storage.layout import PROVENANCE, RUNS
from herdlab.experiments.storage.results import Results

__all__ = ["pairwise", "ranks"]  # so that a notebook finds all the general sections in this module
FILES = [*TABLE_FILES, RUNS, PROVENANCE]


def leaders(page: Page) -> Html:
    """The experiment's size, and the algorithm with the best mean rank."""
    results = page.results
    sizes = len(results.algorithms), len(results.problems), results.runs.seed.nunique()
    size = text("Algorithms: {}. Problems: {}. Runs of each pair: {}.", *sizes)
    if classes := [label for label in results.problems if summary.is_class(results, label)]:
        count = sum(len(summary.instances(results, label)) for label in classes)
        size += f" Classes among the problems: {len(classes)}, with {count} instances in all."
    mean = summary.mean_ranks(measures.table_order(results))
    best = listing(map(html, mean.index[mean == mean.min()]))
    lead = text(" Best mean rank: {} ({:.2f}).", best, mean.min()) if len(mean) > 1 else ""
    shown = text("<p>{}{}</p>", size, lead)
    if timed := tables.time_limited(results):
        where = "" if len(timed) == sizes[1] else text("On {}, ", listing(map(html, timed)))
        shown += note(
            text(
                "{}{} algorithms are compared at equal time, so their evaluations differ. These "
                "runs are not repeatable: they depend on the machine and its load.",
                where,
                "the" if where else "The",
            )
        )
    return shown


def _typeset(shown: Table, caption: str = "") -> Html:
    def heading(heading: Heading) -> Html:
        return text("{} {}", html(heading[0]), heading[1]).strip()

    def cell(entry: TableEntry) -> TableCell:
        figure = html_numbers(entry.text + f" {BEATEN}" * entry.beaten)
        return TableCell(figure, "best" * bool(entry.bold), html_numbers(entry.detail))

    corner, columns, rows = shown.arranged(shown.is_long)
    body = [[heading(name), *map(cell, entries)] for name, entries in rows]
    return table([corner, *map(heading, columns)], body, caption)


def summary_table(page: Page) -> Html:
    shown = tables.summary_table(page.results, page.publication, page.tests)
    details = (
        page.data("estimates", measures.cells(page.results)),
        page.data("summary", summary.describe(page.results)),
    )
    return _typeset(shown, text("{}<br>{} · {} · {}", shown.caption, links(FILES), *details))


def _section(title: str, content: Html) -> Html:
    """A section that only some experiments have."""
    return content and text('<h2 id="{0}">{0}</h2>{1}', title, content)


def _file_name(words: str, taken: set[str]) -> str:
    """A safe name that is not yet `taken`, even on a disk that ignores letter case."""
    name = re.sub(r"\W", "_", words, flags=re.ASCII)
    while name.lower() in taken:
        name += "_"
    taken.add(name.lower())
    return name


def sweep_figures(page: Page, results: Results) -> Html:
    cells, shown, taken = measures.cells(results), [], set[str]()
    for side, parameter in swept.swept(results):
        panels = sweep_plots.panels(results, cells, side, parameter)
        if (side, parameter) == ("problems", swept.SIZE):
            fits = power_laws(results)
            fitted = set(fits.problem)
            shown.append(_scaling(page, results, [p for p in panels if p.title in fitted], fits))
            panels = [panel for panel in panels if panel.title not in fitted]
        caption = (
            f"Against {parameter}: the median within the band of the quartiles or, with a target, "
            "the expected running time within its standard error."
        )
        name = _file_name(f"sweep_{side}_{parameter}", taken)
        draw = partial(sweep_plots.sweep, results, side=side, parameter=parameter)
        shown.append(page.figures(name, panels, draw, caption))
    return stack(*filter(None, shown))


def _scaling(
    page: Page, results: Results, panels: list[sweep_plots.Panel], fits: pd.DataFrame
) -> Html:
    def cell(fit: Any) -> TableCell:
        if np.isnan(fit.exponent):
            return TableCell("–", below="successes at fewer than two sizes")
        interval = f"{fit.low:.2f} to {fit.high:.2f}; " * (not np.isnan(fit.low))
        below = f"{interval}n = {fit.smallest:.0f} to {fit.largest:.0f}"
        return TableCell(f"{fit.exponent:.2f}".replace("-", "−"), below=below.replace("-", "−"))

    if not panels:
        return Html()
    rows = [
        [html(p), *map(cell, own.itertuples())] for p, own in fits.groupby("problem", sort=False)
    ]
    caption = (
        "Expected running time against n, with its standard error. A mark is hollow if some "
        "runs failed. Lines are fitted power laws; brackets hold the exponent's 95% interval."
    )
    method = text(
        "The exponent of n, its 95% interval, and the sizes that it was fitted to: those at which "
        "some run succeeded. The interval covers the chance in the runs; it does not show that the "
        "growth is a power law. {}",
        page.data("scaling", fits),
    )
    draw = partial(sweep_plots.scaling, results, fits=fits)
    figures = page.figures("scaling", panels, draw, caption, each=6)
    return stack(figures, table(["", *map(html, results.algorithms)], rows, method))


def sweeps(page: Page) -> Html:
    return _section("Sweeps", sweep_figures(page, page.results))


def distributions(page: Page) -> Html:
    results, runs = page.results, measures.runs(page.results)
    caption = "A dot is a run; the bar spans the quartiles, and the stroke is the median."
    if np.isinf(runs.hit.fillna(runs.scaled)).any():
        caption += " × counts the runs that miss the target, or end at an infinite value."
    fitting = style.PANELS_ACROSS * max(1, int(style.HEIGHT // plots.rows_height(results)))
    return page.figures(
        "distributions",
        list(measures.measures(results).items()),
        lambda own: plots.distributions(results, runs, dict(own)),
        caption,
        min(fitting, PANELS_PER_FIGURE),
    )


def convergence(page: Page) -> Html:
    results, curves = page.results, anytime.convergence(page.results)
    return page.figures(
        "convergence",
        list(scales(results).items()),
        lambda own: plots.convergence(results, curves, dict(own)),
        "The median run's value, within the band of the quartiles.",
    )


def recorded(page: Page) -> Html:
    """A figure for each probe."""
    results, taken = page.results, set[str]()

    def figures(name: str, curves: anytime.Curves) -> Html:
        caption = f"The {name}: the median run, within the band of the quartiles."
        if name.startswith("spread of"):
            caption += " The spread is the standard deviation over the rows, averaged."
        problems = {problem for _, problem in curves}
        return page.figures(
            _file_name(f"probe_{name}", taken),
            [(problem, None) for problem in results.problems if problem in problems],
            lambda own: plots.probe(results, name, curves, list(dict(own))),
            caption,
        )

    return _section("Probes", stack(*(figures(*item) for item in probes.curves(results).items())))


def running_times(page: Page) -> Html:
    """The ECDF of first hits, and the expected running time to each target."""
    results, hits = page.results, anytime.first_hits(page.results)
    times, rows = anytime.running_times(hits), []
    by_level: dict[tuple[str, str], list[Any]] = {}
    for row in times.itertuples():
        by_level.setdefault((row.problem, row.level), []).append(row)
    for (problem, level), own in by_level.items():
        target = TableCell(shown_number(own[0].target), below=level)
        cells = [
            TableCell(
                f"{row.ert:,.0f}" if row.successes else "∞", below=f"{row.successes} of {row.runs}"
            )
            for row in own
        ]
        rows.append([html(problem), target, *cells])
    caption = text(
        "Evaluations spent by all runs until they reach the target or end, divided by the number "
        "that reach it (shown below). Lower is better. A target is not shown if it differs among "
        "instances, or if no run was feasible. {}",
        page.data("expected_running_time", times),
    )
    shares = "The share of (run, target) pairs reached, with every problem weighing the same."
    head = ["Problem", "Target", *map(html, results.algorithms)]
    return stack(
        page.figure("ecdf", plots.ecdf(results, hits), shares),
        fold("Expected running time to each target", table(head, rows, caption)),
    )


def times(page: Page) -> Html:
    timings, results = page.results.timings, page.results
    medians = timings.groupby(summary.CELL).seconds.median()
    entries = {cell: TableEntry(number(1e3 * seconds)) for cell, seconds in medians.items()}
    shown = Table(list(results.algorithms), dict.fromkeys(results.problems, ""), entries, "")
    caption = "A dot is the median over the runs of one problem. Compilation is not counted."
    return stack(
        page.figure(
            "times", plots.times(results), text("{} {}", caption, page.data("times", timings))
        ),
        fold("Median CPU milliseconds per run", _typeset(shown)),
    )
