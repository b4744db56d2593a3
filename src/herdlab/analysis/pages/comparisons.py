"""Two experiments against each other, and one algorithm against another."""

from herdlab.analysis import statistics, summary
from herdlab.analysis.notation import html, html_numbers, number
from herdlab.analysis.pages import blocks
from herdlab.analysis.pages.blocks import (
    Cell,
    Claim,
    Finding,
    Html,
    listing,
    note,
    table,
    text,
    tone,
)
from herdlab.analysis.pages.page import Page
from herdlab.analysis.published import settings
from herdlab.experiments.storage.results import Results

ARROWS = {1: "▲", 0: "", -1: "▼"}


def _twins(masked: Results, plain: Results) -> list[tuple[str, str]]:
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
    claim, twins = "Results do not depend on where the optimum lies", _twins(page.results, plain)
    if not twins:
        why = f"No cell differs from one of {plain.name} in its mask alone."
        return Claim(Finding(claim, blocks.UNTESTED, why))
    tests = statistics.changes(plain, page.results, twins)
    before, after = summary.grid(plain), summary.grid(page.results)
    rows, told = [], []
    for algorithm, own in tests.groupby("algorithm", sort=False):
        cells = [
            Cell(
                text(
                    "{} {}",
                    html_numbers(number(after.loc[algorithm, test.problem])),
                    ARROWS[test.change],
                ),
                tone(test.change),
                html_numbers(number(before.loc[algorithm, test.problem])),
                f"A12 = {test.a12:.2f}, p = {test.p_holm:.2g}",
            )
            for test in own.itertuples()
        ]
        rows.append([html(algorithm), *cells])
        changed = own[own.change != 0]
        where = [text("{} {}", html(t.problem), ARROWS[t.change]) for t in changed.itertuples()]
        told += [text("{} on {}", html(algorithm), listing(where))] if where else []
    evidence = text(
        "<b>{} of {}</b> cells change significantly", (tests.change != 0).sum(), len(tests)
    )
    evidence += (
        text(" (▲ better, ▼ worse under masks): {}.", Html("; ").join(told)) if told else "."
    )
    caption = text(
        "The median under masks above the median without. ▲ significantly better, ▼ significantly "
        "worse: Mann-Whitney tests at 5%, with Holm's correction over all {} cells. Cells whose "
        "other settings differ between the two experiments are left out. {}",
        len(tests),
        page.data("changes", tests),
    )
    # One cell that changes refutes a claim about all of them.
    verdict = blocks.FAILS if told else blocks.HOLDS
    return Claim(
        Finding(claim, verdict, evidence),
        table(["", *map(html, tests.problem.unique())], rows, caption),
    )


def challenge(page: Page, challenger: str, holder: str, wins: int, time_ratio: float) -> Html:
    """Whether `challenger` wins often enough, never loses, ranks first and is cheap enough."""
    results = page.results
    if not {challenger, holder} <= set(results.algorithms):
        return note(f"This experiment does not have both {challenger} and {holder}.")
    new, old = html(challenger), html(holder)
    outcomes = statistics.significant_outcomes(page.tests, challenger, holder)
    won, lost = (outcomes.index[outcomes == kind] for kind in (1, -1))
    ranks = summary.mean_ranks(summary.merit_grid(results))
    seconds = results.timings.groupby("algorithm").seconds.mean()
    ratio = seconds[challenger] / seconds[holder]

    def share(problems: list[str]) -> Html:
        return text(
            "<b>{} of {}</b>: {}.", len(problems), len(outcomes), listing(map(html, problems), 12)
        )

    return blocks.findings(
        Finding(
            text("{} is significantly better than {} on {} problems or more", new, old, wins),
            blocks.verdict([len(won) >= wins]),
            share(won),
        ),
        Finding(
            text("{} is significantly worse on none", new),
            blocks.verdict([lost.empty]),
            share(lost),
        ),
        Finding(
            text("{} has the best mean rank", new),
            blocks.verdict([ranks[challenger] < ranks.drop(challenger).min()]),
            listing((text("{} <b>{:.2f}</b>", html(a), rank) for a, rank in ranks.items()), 12)
            + ".",
        ),
        Finding(
            text("A run of {} takes at most {:g} times as long as one of {}", new, time_ratio, old),
            blocks.verdict([ratio <= time_ratio]),
            text(
                "<b>{:.2f}</b> times: {:.3g} s against {:.3g} s of CPU on average.",
                ratio,
                *seconds[[challenger, holder]],
            ),
        ),
    )


def duel(page: Page, challenger: str, holder: str) -> Html:
    """The two algorithms problem by problem."""
    results, tests = page.results, page.tests
    pair = tests[(tests.algorithm == challenger) & (tests.opponent == holder)]
    if pair.empty:
        return Html()
    medians = summary.grid(results).loc[[challenger, holder]]
    outcomes = statistics.significant_outcomes(tests, challenger, holder)
    rows: list[list[str | Cell]] = [
        [html(label), *(html_numbers(number(v)) for v in row)] for label, row in medians.iterrows()
    ]
    effects = [
        Cell(f"{t.a12:.2f} {ARROWS[outcome]}", tone(outcome), blocks.p_value(t.p_among_problems))
        for t, outcome in zip(pair.itertuples(), outcomes, strict=True)
    ]
    caption = text(
        "Medians, and A12: the chance that a run of {} beats one of {}. ▲ significantly better, "
        "▼ significantly worse, with Holm's correction over the problems.",
        *map(html, (challenger, holder)),
    )
    return table(["", *map(html, results.problems)], [*rows, ["A12", *effects]], caption)
