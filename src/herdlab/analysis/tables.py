"""The summary table of an experiment, as CSV, Markdown and LaTeX, in the paper's layout."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from herdlab.analysis import notation, summary
from herdlab.analysis.notation import number
from herdlab.analysis.published import Source
from herdlab.experiments.storage.output import write_csv, write_text
from herdlab.experiments.storage.results import Results

OWN_INSTANCE = "†"


@dataclass(frozen=True)
class Table:
    """A table ready to be typeset: algorithms in rows, problems in columns."""

    text: pd.DataFrame
    best: set[tuple[str, str]]
    marks: dict[str, str]  # by column: the better direction, and the mark of our own instances
    caption: str


def summary_table(results: Results, source: Source) -> Table:
    """Medians; or, against a source that gives means, mean ± sd with its rows beside ours."""
    statistic = source.statistic
    text = summary.grid(results, statistic).map(number)
    if statistic == "mean":
        text = _with_published_rows(
            text + " ± " + summary.grid(results, "std").map(number), results, source
        )
    merit = summary.merit_grid(results, statistic)
    best = merit.eq(merit.max()).stack()
    own = [p for p in results.problems if source.own_instance(results, p)]
    marks = {
        label: ("↑" if problem["maximize"] else "↓") + (OWN_INSTANCE if label in own else "")
        for label, problem in results.problems.items()
    }
    runs = results.runs.seed.nunique()
    what = "Mean ± standard deviation" if statistic == "mean" else "Median"
    caption = (
        f"{what} of {runs} run{'s' * (runs != 1)}; our best of each column is in bold. "
        "↑ higher is better, ↓ lower is better."
    )
    if own:
        caption += f" {OWN_INSTANCE} Our own instance: only ranks compare with the published table."
    return Table(text, set(best.index[best]), marks, caption)


def _with_published_rows(text: pd.DataFrame, results: Results, source: Source) -> pd.DataFrame:
    """Put each published row above its readings, in the columns where the settings are alike."""
    rows: dict[str, dict[str, str]] = {}
    obstacles = source.obstacles(results)
    for algorithm in text.index:
        if alike := [p for p in text.columns if obstacles.get((algorithm, p)) == ("", "")]:
            published = {problem: source.text(algorithm, problem) for problem in alike}
            rows.setdefault(f"{source.row(algorithm)} (published)", {}).update(published)
        rows[algorithm] = text.loc[algorithm].to_dict()
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=text.columns)
    return table.fillna("–")


def markdown(table: Table) -> str:
    head = [f"{notation.markdown(label)} {mark}" for label, mark in table.marks.items()]
    lines = [["Algorithm", *head], [":--"] + ["--:"] * len(head)]
    for label, row in table.text.iterrows():
        cells = [f"**{text}**" if (label, p) in table.best else text for p, text in row.items()]
        lines.append([notation.markdown(label), *cells])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{table.caption}\n"


def latex(table: Table) -> str:
    head = [notation.latex(label) + notation.latex(mark) for label, mark in table.marks.items()]
    lines = []
    for label, row in table.text.iterrows():
        cells = [
            ("{\\boldmath%s}" if (label, p) in table.best else "%s") % notation.latex_numbers(text)
            for p, text in row.items()
        ]
        lines.append(" & ".join([notation.latex(label), *cells]) + r" \\")
    return "\n".join(
        [
            r"% To \input, with \usepackage{booktabs}. A caption:",
            f"% {notation.latex(table.caption)}",
            rf"\begin{{tabular}}{{l{'r' * len(head)}}}",
            r"\toprule",
            " & ".join(["Algorithm", *head]) + r" \\",
            r"\midrule",
            *lines,
            r"\bottomrule",
            "\\end{tabular}\n",
        ]
    )


def numeric_table(results: Results, source: Source) -> pd.DataFrame:
    """Our values of the summary table, at full precision."""
    if source.statistic == "mean":
        means, deviations = summary.grid(results, "mean"), summary.grid(results, "std")
        table = pd.concat([means, deviations.add_suffix(" sd")], axis=1)
    else:
        table = summary.grid(results)
    return table.reset_index(allow_duplicates=True)


def _score_lines(results: Results, source: Source) -> str:
    """Our counterparts of the win-draw-lose scores that the source gives with its table."""
    medians = summary.merit_grid(results)
    lines = [
        f"- {' against '.join(pair)}: {summary.score(summary.outcomes(medians, *pair))}\n"
        for pair in source.duels(results)
    ]
    return "\nWin-draw-lose, by medians:\n\n" + "".join(lines) if lines else ""


def write(results: Results, source: Source, folder: Path) -> None:
    """Write table.csv, table.md and table.tex."""
    table = summary_table(results, source)
    write_csv(numeric_table(results, source), folder / "table.csv")
    write_text(markdown(table) + _score_lines(results, source), folder / "table.md")
    write_text(latex(table), folder / "table.tex")
