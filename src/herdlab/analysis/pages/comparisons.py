"""Two experiments against each other, and one algorithm against another."""

from herdlab.analysis.exports import tables
from herdlab.analysis.notation import html, html_numbers
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import (
    Claim,
    Finding,
    Html,
    TableCell,
    listing,
    note,
    table,
    text,
    tone,
)
from herdlab.analysis.pages.page import Page
from herdlab.analysis.performance import measures, summary
from herdlab.analysis.reproduction import verdicts
from herdlab.analysis.reproduction.published import settings
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.results import Results


def _arrow(outcome: float) -> str:
    return {1.0: "▲", 0.0: "", -1.0: "▼"}.get(outcome, "?")


def _figures(results: Results) -> dict[tuple[str, str], str]:
    cells = measures.cells(results).itertuples()
    return {cell.Index: html_numbers(tables.estimate(cell)) for cell in cells}


def _common_cells(masked: Results, plain: Results) -> list[tuple[str, str]]:
    """The cells of `masked` that `plain` has too, with everything equal but the mask."""
    algorithms = [
        label
        for label, entry in masked.algorithms.items()
        if label in plain.algorithms and settings(entry) == settings(plain.algorithms[label])
    ]
    problems = [
        label
        for label, entry in masked.problems.items()
        if entry["mask"]
        and label in plain.problems
        and settings(entry) | {"mask": False} == settings(plain.problems[label])
    ]
    return [(algorithm, problem) for algorithm in algorithms for problem in problems]


def masks(page: Page, plain: Results) -> Claim:
    """Which cells change when the optimum is moved."""
    claim, common = (
        "Results do not depend on where the optimum lies",
        _common_cells(page.results, plain),
    )
    if not common:
        why = f"No cell differs from one of {plain.name} in its mask alone."
        return Claim(Finding(claim, verdicts.UNTESTED, why))
    tests = significance.changes(plain, page.results, common)
    before, after = _figures(plain), _figures(page.results)
    rows, changes = [], []
    for algorithm, own in tests.groupby("algorithm", sort=False):
        cells = [
            TableCell(
                text("{} {}", after[algorithm, test.problem], _arrow(test.outcome)),
                tone(test.outcome),
                before[algorithm, test.problem],
                f"A12 = {test.a12:.2f}, p = {test.p_holm:.2g}",
            )
            for test in own.itertuples()
        ]
        rows.append([html(algorithm), *cells])
        changed = own[own.outcome.abs() == 1]
        where = [text("{} {}", html(t.problem), _arrow(t.outcome)) for t in changed.itertuples()]
        if where:
            changes.append(text("{} on {}", html(algorithm), listing(where)))
    evidence = text(
        "<b>{} of {}</b> cells change significantly", (tests.outcome.abs() == 1).sum(), len(tests)
    )
    evidence += (
        text(" (▲ better, ▼ worse under masks): {}.", Html("; ").join(changes)) if changes else "."
    )
    if needed := significance.sizes_needed(tests):
        evidence += f" The tests cannot tell (?): that takes at least {needed}."
    caption = text(
        "The upper number is with masks, and the lower one without. ▲ significantly better, ▼ "
        "significantly worse: rank tests at 5%, with Holm's correction over all {} cells. Cells "
        "whose other settings differ between the two experiments are left out. {}",
        len(tests),
        page.data("changes", tests),
    )
    # One cell that changes refutes a claim about all of them.
    verdict = verdicts.FAILS if changes else verdicts.UNTESTED if needed else verdicts.HOLDS
    return Claim(
        Finding(claim, verdict, evidence),
        table(["", *map(html, tests.problem.unique())], rows, caption),
    )


def challenge(page: Page, challenger: str, baseline: str, wins: int, time_ratio: float) -> Html:
    """Four claims on `challenger`: that it beats `baseline` on at least `wins` problems, never
    loses to it, ranks first, and takes at most `time_ratio` times as long.
    """
    results = page.results
    if not {challenger, baseline} <= set(results.algorithms):
        return note(f"This experiment does not have both {challenger} and {baseline}.")
    new, old = html(challenger), html(baseline)
    outcomes = significance.significant_outcomes(page.tests, challenger, baseline)
    won, lost = (outcomes.index[outcomes == kind] for kind in (1, -1))
    ranks = summary.mean_ranks(measures.table_order(results))
    seconds = results.timings.groupby("algorithm").seconds.mean()
    ratio = seconds[challenger] / seconds[baseline]
    undecided = outcomes.isna().sum()

    def verdict(surely: bool, possibly: bool) -> str:
        """The claim is not tested if it depends on tests that cannot tell."""
        return verdicts.verdict([surely] if surely == possibly else [])

    def share(problems: list[str]) -> Html:
        names = listing(map(html, problems), 12)
        counted = text("<b>{} of {}</b>: {}.", len(problems), len(outcomes), names)
        return counted + (f" On {undecided}, the runs are too few to tell." if undecided else "")

    return blocks.findings(
        Finding(
            text("{} is significantly better than {} on {} problems or more", new, old, wins),
            verdict(len(won) >= wins, len(won) + undecided >= wins),
            share(won),
        ),
        Finding(
            text("{} is significantly worse on none", new),
            verdict(lost.empty and not undecided, lost.empty),
            share(lost),
        ),
        Finding(
            text("{} has the best mean rank", new),
            verdicts.verdict([ranks[challenger] < ranks.drop(challenger).min()]),
            listing((text("{} <b>{:.2f}</b>", html(a), rank) for a, rank in ranks.items()), 12)
            + ".",
        ),
        Finding(
            text("A run of {} takes at most {:g} times as long as one of {}", new, time_ratio, old),
            verdicts.verdict([ratio <= time_ratio]),
            text(
                "<b>{:.2f}</b> times: {:.3g} s against {:.3g} s of CPU on average.",
                ratio,
                *seconds[[challenger, baseline]],
            ),
        ),
    )


def duel(page: Page, challenger: str, baseline: str) -> Html:
    """The two algorithms problem by problem."""
    results, tests = page.results, page.tests
    pair = tests[(tests.algorithm == challenger) & (tests.opponent == baseline)]
    if pair.empty:
        return Html()
    figures = _figures(results)
    outcomes = significance.significant_outcomes(tests, challenger, baseline)
    rows: list[list[str | TableCell]] = [
        [html(a), *(figures[a, p] for p in results.problems)] for a in (challenger, baseline)
    ]
    effects = [
        TableCell(
            f"{t.a12:.2f} {_arrow(outcome)}", tone(outcome), blocks.p_value(t.p_among_problems)
        )
        for t, outcome in zip(pair.itertuples(), outcomes, strict=True)
    ]
    caption = text(
        "The figures of the summary table, and A12: the chance that a run of {} beats one of {}. "
        "▲ significantly better, ▼ significantly worse, with Holm's correction over the "
        "problems; ? too few runs to tell.",
        *map(html, (challenger, baseline)),
    )
    return table(["", *map(html, results.problems)], [*rows, ["A12", *effects]], caption)
