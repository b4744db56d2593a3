"""The summary table of an experiment, and its files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from herdlab.analysis.exports import latex, markdown
from herdlab.analysis.exports.layout import BEATEN, Table, TableEntry
from herdlab.analysis.notation import number
from herdlab.analysis.performance import measures, summary
from herdlab.analysis.performance.measures import ERT
from herdlab.analysis.performance.scales import GAP, RELATIVE_GAP, VALUE
from herdlab.analysis.reproduction.published import Publication
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.output import write_csv, write_text
from herdlab.experiments.storage.results import Results

OWN_INSTANCE = "†"
DIRECTIONS = "↑ higher is better, ↓ lower is better."
MEANINGS = {
    VALUE: "Median final value (interquartile range).",
    RELATIVE_GAP: "Gap %: median (interquartile range) of the distance to each instance's best "
    "known value, in percent of it.",
    GAP: "Gap: median (interquartile range) of the distance to each instance's best known value.",
    ERT: "ERT: expected evaluations to reach the target (standard error), and the share of runs "
    "that reach it.",
}


def summary_table(
    results: Results, publication: Publication, tests: pd.DataFrame | None = None
) -> Table:
    """The table in the publication's layout or, without one, with dispersion and significance."""
    if _has_published_layout(results, publication):
        return _as_published(results, publication)
    return _with_tests(results, significance.pairwise(results) if tests is None else tests)


def _has_published_layout(results: Results, publication: Publication) -> bool:
    names = {measure.name for measure in measures.measures(results).values()}
    return bool(publication.algorithms) and names == {VALUE}


def _with_tests(results: Results, tests: pd.DataFrame) -> Table:
    measure, merit = measures.measures(results), measures.table_order(results)
    first = merit.eq(merit.max()).stack().to_dict()
    worst = tests.fillna({"outcome_among_pairs": 0}).groupby(summary.CELL).outcome_among_pairs.min()
    cells, entries = measures.cells(results), {}
    for cell in cells.itertuples():
        outcome = float(worst.get(cell.Index, 0))
        bold, beaten = outcome > 0 and first[cell.Index], outcome < 0
        entries[cell.Index] = TableEntry(estimate(cell), _detail(cell), bold, beaten)
    marks = {
        label: (f"{name} " if name != VALUE else "") + ("↑" if maximize else "↓")
        for label, (name, maximize) in measure.items()
    }
    names = {name for name, _ in measure.values()}
    sentences = [text for name, text in MEANINGS.items() if name in names]
    if (cells.successes == 0).any():
        sentences.append("Where none does, brackets hold the median final value, or gap.")
    sentences += [_design(results), DIRECTIONS, *_significance(results, tests)]
    return Table(list(results.algorithms), marks, entries, " ".join(sentences))


def estimate(cell: Any) -> str:
    """The main number of a row of `measures.cells`, as text."""
    return number(np.round(cell.estimate) if cell.measure == ERT else cell.estimate)


def _detail(cell: Any) -> str:
    """What follows the main number: its spread and, with a target, the share of successes."""
    known = cell.runs > 1 and np.isfinite(cell.estimate) and not np.isnan(cell.spread)
    whole = cell.measure == ERT or 100 <= cell.spread < 1e9
    spread = f"({number(np.round(cell.spread) if whole else cell.spread)})" if known else ""
    if cell.measure != ERT:
        return spread
    if not cell.successes:
        return f"0% [{number(cell.median)}]"
    # Rounding must not give 0% or 100%.
    percent = 100 * cell.successes / cell.runs
    return f"{spread} {percent if percent == 100 else np.clip(percent, 1, 99):.0f}%".strip()


def _runs(results: Results) -> str:
    count = results.runs.seed.nunique()
    return "1 run" if count == 1 else f"{count} runs"


def _design(results: Results) -> str:
    """The caption's sentence on the numbers of runs and instances."""
    sizes = sorted({len(summary.instances(results, label)) for label in results.problems} - {1})
    text = _runs(results)
    if sizes:
        span = " to ".join(map(str, sorted({sizes[0], sizes[-1]})))
        text += f" on each of a class's {span} instances"
    if time_limited(results):
        text += "; those limited by time are not repeatable"
    return text + "."


def time_limited(results: Results) -> list[str]:
    """The problems whose runs are limited by `seconds`."""
    return [label for label, entry in results.problems.items() if entry.get("seconds")]


def _significance(results: Results, tests: pd.DataFrame) -> list[str]:
    """The caption's sentences on the tests."""
    if tests.empty:
        return []
    names = {"runs": "Mann-Whitney", "instances": "Wilcoxon signed-rank, paired by instance"}
    method = "; ".join(name for unit, name in names.items() if unit in set(tests.unit))
    method += f"; {significance.ALPHA:.0%} level on each problem"
    method += ", with Holm's correction" * (len(results.algorithms) > 2)
    sentences = [
        f"Bold: significantly better than all others. {BEATEN} significantly worse than another "
        f"({method})."
    ]
    if needed := significance.sizes_needed(tests, "_among_pairs"):
        undecided = tests.outcome_among_pairs.isna()
        where = (
            "" if undecided.all() else f" on {tests.problem[undecided].nunique()} of the problems"
        )
        sentences.append(f"The tests cannot tell{where}: that takes at least {needed}.")
    return sentences


def _as_published(results: Results, publication: Publication) -> Table:
    """Our medians or, if the publication gives means, mean ± sd with its rows among ours."""
    statistic = publication.statistic
    text = summary.grid(results, statistic).map(number)
    if statistic == "mean":
        text = _with_published_rows(
            text + " ± " + summary.grid(results, "std").map(number), results, publication
        )
    merit = summary.signed_grid(results, statistic)
    best = merit.eq(merit.max()).stack()
    entries = {
        cell: TableEntry(own, bold=best.get(cell, False)) for cell, own in text.stack().items()
    }
    own = [p for p in results.problems if publication.own_instance(results, p)]
    marks = {
        label: ("↑" if problem["maximize"] else "↓") + (OWN_INSTANCE if label in own else "")
        for label, problem in results.problems.items()
    }
    what = "Mean ± standard deviation" if statistic == "mean" else "Median"
    caption = f"{what} of {_runs(results)}; our best of each column is in bold. {DIRECTIONS}"
    if own:
        caption += f" {OWN_INSTANCE} Our own instance: only ranks compare with the published table."
    return Table(list(text.index), marks, entries, caption, may_transpose=False)


def _with_published_rows(
    text: pd.DataFrame, results: Results, publication: Publication
) -> pd.DataFrame:
    """Put each published row above its readings, in the columns where the settings are alike."""
    rows: dict[str, dict[str, str]] = {}
    obstacles = publication.obstacles(results)
    for algorithm in text.index:
        if alike := [p for p in text.columns if obstacles.get((algorithm, p)) == ("", "")]:
            published = {problem: publication.text(algorithm, problem) for problem in alike}
            rows.setdefault(f"{publication.row(algorithm)} (published)", {}).update(published)
        rows[algorithm] = text.loc[algorithm].to_dict()
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=text.columns)
    return table.fillna("–")


def numeric_table(results: Results, publication: Publication) -> pd.DataFrame:
    """Our figures of the summary table, at full precision."""
    if publication.statistic == "mean" and _has_published_layout(results, publication):
        parts = [summary.grid(results, "mean"), summary.grid(results, "std").add_suffix(" sd")]
    else:
        cells = measures.cells(results)
        rates = summary.as_grid(results, cells.successes / cells.runs).dropna(axis=1)
        parts = [summary.as_grid(results, cells.estimate), rates.add_suffix(" success rate")]
    return pd.concat(parts, axis=1).reset_index(allow_duplicates=True)


def _score_lines(results: Results, publication: Publication) -> str:
    """Our counterparts of the win-draw-lose scores that the publication gives with its table."""
    medians = summary.signed_grid(results)
    lines = [
        f"- {' against '.join(pair)}: {summary.score(summary.outcomes(medians, *pair))}\n"
        for pair in publication.scored_pairs(results)
    ]
    return "\nWin-draw-lose, by medians:\n\n" + "".join(lines) if lines else ""


def write(results: Results, publication: Publication, folder: Path) -> None:
    """Write table.csv, table.md, table.tex and table_float.tex."""
    table = summary_table(results, publication)
    write_csv(numeric_table(results, publication), folder / "table.csv")
    write_text(markdown.typeset(table) + _score_lines(results, publication), folder / "table.md")
    write_text(latex.tabulars(table), folder / "table.tex")
    write_text(latex.floats(table, results.name), folder / "table_float.tex")
