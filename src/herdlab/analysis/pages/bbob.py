"""The sections of a page on BBOB's functions."""

import numpy as np
import pandas as pd

from herdlab.analysis.notation import html
from herdlab.analysis.pages.blocks import Html, TableCell, note, shown_number, table, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import bbob, summary
from herdlab.analysis.plots.experiment import ecdf_by_group

NO_RUNS = note("The experiment has no such runs on BBOB's functions.")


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
        *(bbob.share_reached(hits, label) for label in (algorithm, baseline)),
    )


def groups(page: Page) -> Html:
    """The ECDF of first hits, with a panel for each group of functions."""
    if not (panels := bbob.by_group(bbob.first_hits(page.results))):
        return NO_RUNS
    figure = ecdf_by_group(page.results, panels)
    return page.figure("ecdf_by_group", figure, "The share of (run, target) pairs reached.")


def savings(page: Page, baseline: str) -> Html:
    """A table of the evaluations that each algorithm saves over `baseline`, by group."""
    hits = bbob.first_hits(page.results)
    if baseline not in set(hits.algorithm):
        return NO_RUNS
    panels, labels = bbob.by_group(hits), list(page.results.algorithms)
    found = pd.DataFrame(
        [
            (label, name, bbob.share_reached(own, label), bbob.saving(own, label, baseline))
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
    """The medians of an experiment that has no page of its own here."""
    medians = summary.grid(page.results, "median")
    rows = [[html(label), *map(shown_number, row)] for label, row in medians.iterrows()]
    caption = text("Median final values of {} runs.", page.results.runs.seed.nunique())
    return table(["", *map(html, medians.columns)], rows, caption)
