"""The report's first screen: what reproduces, what does not, and what that rests on."""

import pandas as pd

from herdlab.analysis.notation import html
from herdlab.analysis.pages import blocks, other_readings, reproduction
from herdlab.analysis.pages.blocks import Html, conjoined, text
from herdlab.analysis.pages.page import Page
from herdlab.analysis.pages.report import Report, command
from herdlab.analysis.pages.reproduction import PRINTED, RECONSTRUCTED, count
from herdlab.analysis.reproduction import agreement, readings, verdicts
from herdlab.analysis.reproduction.agreement import DIFFERS
from herdlab.analysis.reproduction.published import OTHER_INSTANCE
from herdlab.analysis.steps import INSTANCES, MAXSAT

PUBLICATIONS = {
    "table1": "Berny's paper <i>Herding Evolutionary Algorithm</i> (HEA)",
    "ga_pso": "a lecture's comparison of a genetic algorithm (GA) and a particle swarm (PSO)",
}
# The paper's claims in a few words, by the anchor of their section.
CLAIMS = {
    "Herding": "herding converges as 1/t",
    "Divergence": "HEA diverges at the predicted time",
    "After-the-divergence": "HEA stops improving once it diverges",
    "Decaying-rate": "a decaying learning rate avoids divergence",
}
REPRODUCES = {
    verdicts.HOLDS: "reproduces",
    verdicts.MOSTLY: "mostly reproduces",
    verdicts.MIXED: "reproduces in part",
    verdicts.FAILS: "does not reproduce",
    verdicts.UNTESTED: "could not be compared",
}
SOUND, UNSOUND = (verdicts.HOLDS, verdicts.MOSTLY), (verdicts.MIXED, verdicts.FAILS)


def opening(report: Report) -> Html:
    """Every sentence follows from the runs, and is left out if its experiment is missing."""
    pages = {name: report.pages[name] for name in PUBLICATIONS if name in report.pages}
    maps = []
    if "table1" in pages:
        maps.append(reproduction.verdict_map(report.table1, "The paper's Table 1"))
    if "ga_pso" in pages:
        maps.append(reproduction.verdict_map(pages["ga_pso"].cells, "The lecture's table"))
    answers = {
        "What reproduces": _reproduced(report),
        "What does not": _missed(report),
        "What other readings of the texts change": _readings(report),
    }
    reran = text("We reran {}.", Html(", and ").join(Html(PUBLICATIONS[name]) for name in pages))
    lede = Html(" ").join([reran, *_in_short(report)])
    parts = lede, answers, maps, reproduction.LEGEND, _instances(report)
    return blocks.macro("opening", *parts, template="report.html")


def _in_short(report: Report) -> list[Html]:
    """A sentence on the paper, one on the lecture, and one on the readings."""

    def outcome(cells: pd.DataFrame) -> Html:
        return text("<b>{}</b>", REPRODUCES[verdicts.overall(agreement.cases(cells))])

    sentences = []
    if page := report.pages.get("table1"):
        sentence = text("The paper's Table 1 {}", outcome(page.cells))
        if failed := len(_claims(report, UNSOUND)):
            joint = "but" if verdicts.overall(agreement.cases(page.cells)) in SOUND else "and"
            tested = len(_claims(report, SOUND + UNSOUND))
            which = text("<b>{} of its {}</b> other claims", failed, tested)
            if tested == 1:
                which = Html("the one other claim that we tested")
            sentence += text(", {} {} often {}", joint, which, "fails" if failed == 1 else "fail")
        if _headline_alone_fails(report):
            sentence += " for its two main variants"
        sentences.append(sentence + ".")
    if page := report.pages.get("ga_pso"):
        both = [outcome(_rows(page, rows)) for rows in (PRINTED, RECONSTRUCTED)]
        template = "The lecture's table {} with its algorithms as printed, and {} with our "
        sentences.append(text(template + "reconstructions of them.", *both))
    subjects = [
        words.subject
        for reading, words in other_readings.WORDS.items()
        if reading.experiment in report.readings
        and readings.verdict(report.readings[reading.experiment]) == readings.MATTERS
    ]
    if subjects:
        sentences.append(text("The results depend on {}.", conjoined(subjects)))
    return sentences


def _link(anchor: str, words: str) -> Html:
    return text('<a href="#{}">{}</a>', anchor, words)


def _rows(page: Page, algorithms: list[str]) -> pd.DataFrame:
    return page.cells[page.cells.algorithm.isin(algorithms)]


def _places(page: Page, cells: pd.DataFrame) -> Html:
    """Cells by function, as in "Rastrigin (GA and PSO)"."""
    return conjoined(
        text("{} ({})", page.publication.title(str(problem)), conjoined(map(html, own.algorithm)))
        for problem, own in cells.groupby("problem", sort=False)
    )


def _claims(report: Report, words: tuple[str, ...]) -> dict[Html, pd.DataFrame]:
    """The names and the cases of the paper's claims that have one of these verdicts."""
    return {
        _link(anchor, CLAIMS[anchor]): claim.cases
        for anchor, claim in report.claims.items()
        if claim.finding.verdict in words
    }


def _headline_alone_fails(report: Report) -> bool:
    """Whether the failures are just those of the variants that the paper puts forward."""
    unsound = _claims(report, UNSOUND).values()
    return {v for cases in unsound for v in cases.variant[~cases.holds]} == set(verdicts.HEADLINE)


def _reproduced(report: Report) -> list[Html]:
    sentences = []
    if page := report.pages.get("table1"):
        plateaus = reproduction.plateaus(page.cells)
        sentences.append(
            text("In {}, {}.{}", _link("Table-1", "Table 1"), count(page.cells), plateaus)
        )
    if page := report.pages.get("ga_pso"):
        sentence = "In {}, with reconstructed algorithms, {}. Our GA was fitted to that table."
        table = _link("The-lecture", "the lecture's table")
        sentences.append(text(sentence, table, count(_rows(page, RECONSTRUCTED))))
    if held := _claims(report, SOUND):
        sentences.append(text("As the paper claims, in all or most cases {}.", conjoined(held)))
    return sentences


def _missed(report: Report) -> list[Html]:
    sentences = []
    page = report.pages.get("table1")
    if page and len(misses := page.cells[page.cells.verdict == DIFFERS]):
        functions = conjoined(dict.fromkeys(map(page.publication.title, misses.problem)))
        sentences.append(text("Table 1 differs on {}.", functions))
    if failed := _claims(report, UNSOUND):
        sentences.append(
            text("Our runs often contradict the paper's claims that {}.", conjoined(failed))
        )
        if _headline_alone_fails(report):
            names = conjoined(map(html, verdicts.HEADLINE))
            sentences[-1] += text(
                " This concerns only the two variants that it puts forward, {}.", names
            )
    if (page := report.pages.get("ga_pso")) and (page.cells.verdict == DIFFERS).any():
        sentence = text(
            "With the lecture's algorithms as printed, {}.", count(_rows(page, PRINTED))
        )
        if len(misses := _rows(page, RECONSTRUCTED).query(f"verdict == {DIFFERS!r}")):
            sentence += text(" The reconstructed ones differ on {}.", _places(page, misses))
        sentences.append(sentence)
    return sentences


def _readings(report: Report) -> list[Html]:
    sentences = []
    for reading, words in other_readings.WORDS.items():
        if reading.experiment in report.readings:
            effect = other_readings.effect(report, reading)
            sentences.append(text("With {}, {}.", _link(words.anchor, words.other), effect))
            sentences[-1] += (
                other_readings.early_optimum(report) if reading == readings.CODING else ""
            )
    places, compared = [], list(report.readings.values())
    for name, rows in {"table1": None, "ga_pso": RECONSTRUCTED}.items():
        if page := report.pages.get(name):
            cells = readings.unexplained(_rows(page, rows) if rows else page.cells, compared)
            places += [_places(page, cells)] if len(cells) else []
    if places:
        sentences.append(text("No cause is known for the misses on {}.", conjoined(places)))
    return sentences


def _instances(report: Report) -> list[Html]:
    """Sentences on the columns of Table 1 that we ran on other instances than the paper."""
    if not (page := report.pages.get("table1")):
        return []
    cells, sentences = report.table1[page.cells.verdict == OTHER_INSTANCE], []
    if len(judged := agreement.judged(cells)):
        columns = _link("Other-instances", conjoined(judged.problem.unique()))
        sentences.append(
            text("On {}, which were judged by separate experiments, {}.", columns, count(judged))
        )
        if many := report.pages.get(INSTANCES):
            levels = agreement.compare_levels(many.results, many.publication)
            if len(unlike := levels.problem[levels.verdict == DIFFERS]):
                sentence = (
                    " On {}, the published values as a whole are unlike those of our instances."
                )
                sentences[-1] += text(sentence, conjoined(unlike))
    if len(left := cells.drop(judged.index)):
        sentence = "The {} cells of {} are not compared, as our instances are not the paper's."
        columns = _link("Other-instances", conjoined(left.problem.unique()))
        sentences.append(text(sentence, len(left), columns))
        if missing := [name for name in (MAXSAT, INSTANCES) if name not in report.pages]:
            sentences[-1] += text(" This command judges them: {}", command(*missing))
    return sentences
