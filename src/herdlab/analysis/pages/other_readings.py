"""The report's sections that set our reading of a publication beside another."""

from typing import Any, NamedTuple

import pandas as pd

from herdlab.analysis.notation import html, html_numbers
from herdlab.analysis.pages import blocks, reproduction
from herdlab.analysis.pages.blocks import (
    Claim,
    Finding,
    Html,
    TableCell,
    conjoined,
    shown_number,
    table,
    text,
)
from herdlab.analysis.pages.report import Report
from herdlab.analysis.pages.reproduction import span
from herdlab.analysis.reproduction import readings
from herdlab.analysis.reproduction.agreement import DIFFERS
from herdlab.analysis.reproduction.published import OTHER_INSTANCE
from herdlab.analysis.reproduction.readings import CODING, MASKS, RECURSION, SWARM, Reading


class Words(NamedTuple):
    """How the report speaks of one reading."""

    subject: str  # what the publication leaves open
    anchor: str  # of its section
    columns: tuple[str, str]  # our reading, and the other
    other: str  # the other reading, as it follows "With" in a sentence
    all_further: str = ""  # what it means if every cell moves away from the published value


WORDS = {
    RECURSION: Words(
        "the formula for herding's weights",
        "Closed-form-or-recursion",
        ("Closed form", "Recursion"),
        "the recursion that the paper prints beside the closed form",
        "Table 1 does not reproduce",
    ),
    MASKS: Words(
        "where the optimum lies",
        "Masks",
        ("In place", "Masked"),
        "the optimum moved by a mask",
        "permuted HEA no longer gets the published results",
    ),
    CODING: Words(
        "the coding of numbers",
        "The-coding-of-numbers",
        ("Offset", "Two's complement"),
        "the author's coding of numbers, and its optimum excluded",
    ),
    SWARM: Words(
        "PSO's neighbourhood best",
        "The-neighbourhood-best",
        ("Fresh", "Stale"),
        "the neighbourhood best as the course's lab code keeps it",
    ),
}
EFFECTS = {1: "nearer", -1: "further", 0: "no change"}


def effect(report: Report, reading: Reading) -> Html:
    """What the other reading changes, as the end of a sentence."""
    cells, publication = (
        report.readings[reading.experiment],
        report.pages[reading.table].publication,
    )

    def on(chosen: pd.DataFrame) -> Html:
        return conjoined(dict.fromkeys(map(publication.title, chosen.problem)))

    further, nearer = cells[cells.effect == -1], cells[cells.effect == 1]
    if len(further) == len(cells) and WORDS[reading].all_further:
        return text("{} on {}", WORDS[reading].all_further, on(further))
    parts = []
    if len(further):
        parts.append(text("results move away from the published ones on {}", on(further)))
    if len(ended := nearer[nearer.miss_ends]):
        counts = len(ended), (cells.verdict == DIFFERS).sum(), "s" * (len(ended) == 1)
        parts.append(
            text("{} of the {} misses that we reran disappear{}, on {}", *counts, on(ended))
        )
    if len(rest := nearer[~nearer.miss_ends]):
        parts.append(text("results come nearer to the published ones on {}", on(rest)))
    return conjoined(parts) if parts else Html("no cell that was tried changes significantly")


def early_optimum(report: Report) -> Html:
    """A sentence on the algorithms that find the optimum of two's complement in every run."""
    found = readings.optimum_hits(report.pages[CODING.experiment].results)
    if (always := found[found.hit == found.runs]).empty:
        return Html()
    names = conjoined(map(html, always.algorithm))
    sentence = " If it is not excluded, {} finds that optimum within {} evaluations."
    return text(sentence, names, always.latest.max())


def _hits(report: Report) -> Html:
    """A sentence on how soon each algorithm finds the optimum of two's complement."""
    parts = [
        text(
            "{} in {} of {} runs{}",
            html(found.algorithm),
            found.hit,
            found.runs,
            text(", at evaluation {}", span(found.earliest, found.latest)) * bool(found.hit),
        )
        for found in readings.optimum_hits(report.pages[CODING.experiment].results).itertuples()
    ]
    sentence = " If it is not excluded, that optimum is found by {}."
    return text(sentence, Html(", and by ").join(parts)) if parts else Html()


def section(report: Report, reading: Reading) -> Claim:
    """The finding on one reading, and the cells behind it."""
    words = WORDS[reading]
    claim = words.subject[0].upper() + words.subject[1:]
    if reading.experiment not in report.readings:
        return blocks.untested(claim)
    cells, page = report.readings[reading.experiment], report.pages[reading.table]
    evidence = text("With {}, {}.", words.other, effect(report, reading))
    evidence += _hits(report) if reading == CODING else ""

    def row(cell: Any) -> list[Any]:
        change = EFFECTS.get(cell.effect, "cannot tell")
        published = html_numbers(page.publication.text(cell.algorithm, cell.problem))
        return [
            text("{} on {}", html(cell.algorithm), html(cell.problem)),
            text('<span class="published">{}</span>', published),
            _estimate(cell.estimate, cell.low, cell.high, cell.verdict),
            _estimate(cell.estimate_other, cell.low_other, cell.high_other, cell.verdict_other),
            TableCell(change, blocks.tone(cell.effect)),
        ]

    runs = [
        results.runs.groupby(["algorithm", "problem"]).size().min()
        for results in (page.results, report.pages[reading.experiment].results)
    ]
    caption = text(
        "The {} of {} runs under our reading and of {} under the other ({}), each above its "
        "prediction interval. ✗ the published value lies outside it; † we ran another instance. "
        "The effect says whether the other reading moves the result nearer to the published value "
        "or further from it, by a rank test at 5% with Holm's correction. {}",
        page.publication.statistic,
        *runs,
        Html(", ").join(
            text("<code>{}: {}</code>", key, str(value).lower())
            for key, value in reading.changes.items()
        ),
        report.data(reading.experiment, cells),
    )
    head = ["", "Published", f"{words.columns[0]} (ours)", words.columns[1], "Effect"]
    support = text(
        '<div class="reading">{}</div>', table(head, map(row, cells.itertuples()), caption)
    )
    return Claim(Finding(claim, readings.verdict(cells), evidence), support)


def _estimate(estimate: float, low: float, high: float, verdict: str) -> TableCell:
    mark = (
        f"\N{NO-BREAK SPACE}{reproduction.SIGNS[verdict]}"
        if verdict in (DIFFERS, OTHER_INSTANCE)
        else ""
    )
    return TableCell(shown_number(estimate) + mark, below=span(low, high))
