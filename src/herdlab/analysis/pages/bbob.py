"""The sections of a page on BBOB's functions."""

import numpy as np
import pandas as pd

from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages.blocks import Html, TableCell, note, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import anytime, bbob, summary
from herdlab.analysis.plots import style
from herdlab.analysis.plots.axes import log_scale

NO_RUNS = note("The experiment has no such runs on BBOB's functions.")


def _reached(hits: pd.DataFrame, algorithm: str) -> float:
    return float(np.isfinite(hits.hit[hits.algorithm == algorithm]).mean())


def headline(page: Page, algorithm: str, baseline: str) -> Html:
    hits = bbob.first_hits(page.results)
    if not {algorithm, baseline} <= set(hits.algorithm):
        return NO_RUNS
    return text(
        "<p>{1} needs {2:.2f} times the evaluations of {0}, at the hardest target that both always "
        "reach, as a geometric mean over the functions. {0} reaches {3:.0%} of the targets, and "
        "{1} {4:.0%}.</p>",
        html(algorithm),
        html(baseline),
        bbob.saving(hits, algorithm, baseline),
        *(_reached(hits, label) for label in (algorithm, baseline)),
    )


def groups(page: Page) -> Html:
    """The ECDF of first hits, with a panel for each group of functions."""
    results = page.results
    if not (panels := bbob.by_group(bbob.first_hits(results))):
        return NO_RUNS
    colours, at = style.colours(results), anytime.checkpoints(results.runs.evaluations.max())
    figure, axes = style.panels(len(panels), width=style.width_for(len(panels)))
    for ax, (name, hits) in zip(axes, panels.items(), strict=True):
        for algorithm, own in hits.groupby("algorithm", sort=False):
            ax.plot(at, anytime.ecdf(own, at), color=colours[algorithm], drawstyle="steps-post")
        log_scale(ax, "x")
        ax.set(title=style.wrapped(name, 18), ylim=(-0.02, 1.02))
    style.name_axes(figure, "x", ["Evaluations"] * len(axes))
    style.name_axes(figure, "y", ["Share of targets reached"] * len(axes))
    style.legend(figure, colours)
    return page.figure("ecdf_by_group", figure, "The share of (run, target) pairs reached.")


def savings(page: Page, baseline: str) -> Html:
    hits = bbob.first_hits(page.results)
    if baseline not in set(hits.algorithm):
        return NO_RUNS
    panels, labels = bbob.by_group(hits), list(page.results.algorithms)
    found = pd.DataFrame(
        [
            (label, name, _reached(own, label), bbob.saving(own, label, baseline))
            for label in labels
            for name, own in panels.items()
        ],
        columns=["algorithm", "group", "reached", "saving"],
    )

    def cell(reached: float, saving: float) -> TableCell:
        return TableCell(f"{reached:.0%}", below="–" if np.isnan(saving) else f"{saving:.2f}×")

    rows = [
        [html(label), *map(cell, own.reached, own.saving)]
        for label, own in found.groupby("algorithm", sort=False)
    ]
    caption = text(
        "The share of targets reached. Below it, the evaluations of {} over the algorithm's, at "
        "the hardest target that both always reach; for a weak algorithm, that is an easy one. {}",
        html(baseline),
        page.data("groups", found),
    )
    return table(["", *panels], rows, caption)


def companion(page: Page) -> Html:
    """The medians of another experiment."""
    medians = summary.grid(page.results, "median")
    rows = [
        [html(label), *(TableCell(html_numbers(number(value))) for value in row)]
        for label, row in medians.iterrows()
    ]
    caption = text("Median final values of {} runs.", page.results.runs.seed.nunique())
    return table(["", *map(html, medians.columns)], rows, caption)
