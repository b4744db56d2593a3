"""The sections of any experiment's page."""

import re

import numpy as np
import pandas as pd

from herdlab.analysis import anytime, statistics, summary, tables
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages.blocks import (
    Cell,
    Html,
    fold,
    links,
    listing,
    note,
    p_value,
    stack,
    table,
    text,
    tone,
)
from herdlab.analysis.pages.page import Page
from herdlab.analysis.plots import experiment as plots
from herdlab.analysis.plots import sweeps as sweep_plots
from herdlab.experiments.storage.results import Results

ALONE = note("There is one algorithm, and nothing to compare it with.")


def leaders(page: Page) -> Html:
    """One sentence on the experiment's size and its best mean rank."""
    results = page.results
    sizes = len(results.algorithms), len(results.problems), results.runs.seed.nunique()
    size = text("Algorithms: {}. Problems: {}. Runs of each pair: {}.", *sizes)
    ranks = summary.mean_ranks(summary.merit_grid(results))
    best = listing(map(html, ranks.index[ranks == ranks.min()]))
    lead = text(" Best mean rank: {} ({:.2f}).", best, ranks.min()) if len(ranks) > 1 else ""
    return text("<p>{}{}</p>", size, lead)


def summary_table(page: Page) -> Html:
    shown = tables.summary_table(page.results, page.source)
    head = [text("{} {}", html(problem), mark) for problem, mark in shown.marks.items()]
    rows = [
        [html(label)]
        + [Cell(html_numbers(v), "best" * ((label, p) in shown.best)) for p, v in row.items()]
        for label, row in shown.text.iterrows()
    ]
    files = links(["table.csv", "table.md", "table.tex", "runs.csv", "provenance.json"])
    described = page.data("summary", summary.describe(page.results))
    caption = text("{}<br>{} · {}", shown.caption, files, described)
    return table(["Algorithm", *head], rows, caption)


def sweep_figures(page: Page, results: Results) -> Html:
    caption = "Median final value against {}, within the band of the quartiles."
    return stack(
        *(
            page.figure(
                re.sub(r"\W", "_", f"sweep_{side}_{parameter}"),
                sweep_plots.sweep(results, side, parameter),
                caption.format(parameter),
            )
            for side, parameter in sweep_plots.swept(results)
        )
    )


def sweeps(page: Page) -> Html:
    """A section of its own, if anything is swept."""
    figures = sweep_figures(page, page.results)
    return figures and text('<h2 id="Sweeps">Sweeps</h2>{}', figures)


def distributions(page: Page) -> Html:
    caption = "A dot is a run; the bar spans the quartiles, and the stroke is the median."
    if infinite := np.isinf(page.results.runs.value).sum():
        caption += f" Runs that end at an infinite value ({infinite}) are not drawn."
    return page.figure("distributions", plots.distributions(page.results), caption)


def convergence(page: Page) -> Html:
    caption = "The median run's value, within the band of the quartiles."
    return page.figure("convergence", plots.convergence(page.results), caption)


def running_times(page: Page) -> Html:
    """The ECDF of first hits, and the expected running time to each target."""
    results, hits = page.results, anytime.first_hits(page.results)
    times = anytime.expected_running_time(hits)
    rows = []
    for (problem, target), own in times.groupby(["problem", "target"], sort=False):
        cells = [
            Cell(
                f"{row.ert:,.0f}" if row.successes else "∞",
                "best" * bool(row.successes and row.ert == own.ert.min()),
                f"{row.successes} of {row.runs}",
            )
            for row in own.itertuples()
        ]
        rows.append([html(problem), html_numbers(number(target)), *cells])
    caption = text(
        "Evaluations spent by all runs until they reach the target or end, divided by the number "
        "that reach it (shown below). Lower is better. {}",
        page.data("expected_running_time", times),
    )
    shares = "The share of (run, target) pairs reached, with every problem weighing the same."
    head = ["Problem", "Target", *map(html, results.algorithms)]
    return stack(
        page.figure("ecdf", plots.ecdf(results, hits), shares),
        fold("Expected running time to each target", table(head, rows, caption)),
    )


def _matrix(cells: dict[tuple[str, str], Cell], labels: list[str], caption: str = "") -> Html:
    rows = [[html(row), *(cells.get((row, column), "") for column in labels)] for row in labels]
    return table(["", *map(html, labels)], rows, caption)


def _effects(tests: pd.DataFrame) -> dict[tuple[str, str], Cell]:
    return {
        (test.algorithm, test.opponent): Cell(
            f"{test.a12:.2f}",
            tone((test.a12 - 0.5) * (test.p_among_pairs < statistics.ALPHA)),
            p_value(test.p_among_pairs),
        )
        for test in tests.itertuples()
    }


def pairwise(page: Page) -> Html:
    """Win-draw-lose over all problems, then the effect sizes on each."""
    labels, tests = list(page.results.algorithms), page.tests
    if len(labels) == 1:
        return ALONE
    scores, totals = statistics.scores(page.results, tests), {}
    for pair in scores.itertuples():
        wins, _, losses = map(int, pair.by_significance.split("-"))
        cell = Cell(pair.by_significance, tone(wins - losses), pair.by_medians)
        totals[pair.algorithm, pair.opponent] = cell
    files = page.data("scores", scores), page.data("pairwise", tests)
    caption = text(
        "Win-draw-lose of the row against the column: by significance, with Holm's correction over "
        "the problems, and below it by medians. {} · {}",
        *files,
    )
    meaning = (
        "A12: the chance that a run of the row beats one of the column, ties counting half. "
        "p has Holm's correction over all pairs on this problem; coloured cells are significant."
    )
    effects = [
        fold(text("Effect sizes on {}", html(problem)), _matrix(_effects(own), labels, meaning))
        for problem, own in tests.groupby("problem", sort=False)
    ]
    overall = _matrix(totals, labels, caption)
    if len(page.results.problems) == 1:  # a family of one test would be no correction at all
        return _matrix(_effects(tests), labels, text("{} {} · {}", meaning, *files))
    return stack(overall, fold("Effect sizes, problem by problem", stack(*effects)))


def ranks(page: Page) -> Html:
    if len(page.results.algorithms) == 1:
        return ALONE
    ranking = statistics.ranking(summary.merit_grid(page.results))
    caption = Html(
        "A bar joins algorithms that Nemenyi's test does not tell apart at the 5% level."
    )
    if not np.isnan(ranking.friedman_p):
        caption += text(" Friedman's test that all rank alike: {}.", p_value(ranking.friedman_p))
    ranked = ranking.mean_ranks.rename("mean_rank").reset_index()
    caption += " " + page.data("mean_ranks", ranked)
    return page.figure("ranks", plots.critical_difference(page.results, ranking), caption)


def times(page: Page) -> Html:
    timings, results = page.results.timings, page.results
    medians = timings.groupby(summary.CELL).seconds.median()
    rows = [
        [html(a), *(html_numbers(number(1e3 * medians[a, p])) for p in results.problems)]
        for a in results.algorithms
    ]
    caption = "A dot is the median over the runs of one problem. Compilation is not counted."
    return stack(
        page.figure(
            "times", plots.times(results), text("{} {}", caption, page.data("times", timings))
        ),
        fold("Median CPU milliseconds a run", table(["", *map(html, results.problems)], rows)),
    )
