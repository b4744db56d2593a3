"""The sections of any experiment's page that test its algorithms against each other."""

from typing import Any

import numpy as np
import pandas as pd

from herdlab.analysis.notation import html
from herdlab.analysis.pages.blocks import (
    Html,
    TableCell,
    fold,
    note,
    p_value,
    stack,
    table,
    text,
    tone,
)
from herdlab.analysis.pages.page import MOST_PANELS, Page
from herdlab.analysis.performance import measures
from herdlab.analysis.plots import experiment as plots
from herdlab.analysis.statistics import significance
from herdlab.analysis.statistics.ranking import rank_algorithms

ALONE = note("There is one algorithm, and nothing to compare it with.")
CANNOT_TELL = "cannot tell"
EFFECTS = (
    "Each number is the effect size A12: the chance that a run of the row's algorithm beats one of "
    "the column's, with ties counting half. In a class it is the mean over the instances. p has "
    "Holm's correction over all pairs on this problem, and coloured cells are significant."
)


def _matrix(cells: dict[tuple[str, str], TableCell], labels: list[str], caption: str = "") -> Html:
    rows = [[html(row), *(cells.get((row, column), "") for column in labels)] for row in labels]
    return table(["", *map(html, labels)], rows, caption)


def _effects(tests: pd.DataFrame) -> dict[tuple[str, str], TableCell]:
    return {
        (test.algorithm, test.opponent): TableCell(
            f"{test.a12:.2f}",
            tone(test.outcome_among_pairs),
            CANNOT_TELL if np.isnan(test.outcome_among_pairs) else p_value(test.p_among_pairs),
        )
        for test in tests.itertuples()
    }


def _score(pair: Any) -> TableCell:
    wins, draws, losses = map(int, pair.by_significance.split("-"))
    shown = pair.by_significance
    if pair.cannot_tell:
        shown += f", {CANNOT_TELL} on {pair.cannot_tell}"
    return TableCell(
        shown if wins + draws + losses else CANNOT_TELL, tone(wins - losses), pair.by_medians
    )


def _too_few(needed: str) -> Html:
    sentence = (
        "Where a test <em>cannot tell</em>, no result of this size could be significant after the "
        "correction. That takes at least {}."
    )
    return note(text(sentence, needed)) if needed else Html()


def pairwise(page: Page) -> Html:
    """Win-draw-lose over all problems, then the effect sizes on each."""
    results, labels, tests = page.results, list(page.results.algorithms), page.tests
    if len(labels) == 1:
        return ALONE
    scores = significance.scores(results, tests)
    files = [page.data("scores", scores), page.data("pairwise", tests)]
    if (tests.unit == "instances").any():
        files.append(page.data("instances", significance.by_instance(results)))
    data = Html(" · ").join(files)
    if len(results.problems) == 1:  # a score over one problem says nothing, so show the effects
        matrix = _matrix(_effects(tests), labels, text("{} {}", EFFECTS, data))
        return stack(matrix, _too_few(significance.sizes_needed(tests, "_among_pairs")))
    caption = text(
        "On how many problems the row's algorithm wins, draws and loses against the column's. The "
        "upper score is by significance, with Holm's correction over the problems. The lower one "
        "only compares the numbers of the summary table. {}",
        data,
    )
    totals = {(pair.algorithm, pair.opponent): _score(pair) for pair in scores.itertuples()}
    effects = [
        fold(
            text("Effect sizes on {}", html(problem)),
            _matrix(_effects(own), labels, EFFECTS)
            + _too_few(significance.sizes_needed(own, "_among_pairs")),
        )
        for problem, own in list(tests.groupby("problem", sort=False))[:MOST_PANELS]
    ]
    if len(effects) < len(results.problems):
        effects.append(note("Those on the other problems are in statistics/pairwise.csv."))
    return stack(
        _matrix(totals, labels, caption),
        _too_few(significance.sizes_needed(tests, "_among_problems")),
        fold("Effect sizes, problem by problem", stack(*effects)),
    )


def ranks(page: Page) -> Html:
    results = page.results
    if len(results.algorithms) == 1:
        return ALONE
    ranking = rank_algorithms(measures.table_order(results))
    caption = Html(
        "Algorithms that no bar joins differ significantly, by sign tests over the problems at the "
        "5% level, with Holm's correction over the pairs."
    )
    if len(results.problems) < (needed := significance.needed(len(ranking.tests), paired=True)):
        caption += f" These tests {CANNOT_TELL}: that takes at least {needed} problems."
    elif not np.isnan(ranking.friedman_p):
        caption += text(" Friedman's test that all rank alike: {}.", p_value(ranking.friedman_p))
    ranked = ranking.mean_ranks.rename("mean_rank").reset_index()
    files = page.data("mean_ranks", ranked), page.data("sign_tests", ranking.tests)
    return page.figure(
        "ranks", plots.mean_ranks(results, ranking), caption + text(" {} · {}", *files)
    )
