"""Which of two algorithms is significantly better on a problem."""

from itertools import combinations, count

import numpy as np
import pandas as pd

from herdlab.analysis.performance import measures, summary
from herdlab.analysis.statistics import rank_tests
from herdlab.analysis.statistics.rank_tests import holm, smallest_p
from herdlab.experiments.storage.results import Results

ALPHA = 0.05
PAIR = ["algorithm", "opponent"]
TEST = {"unit": str, "count": int, "p": float, "a12": float}


def compare(first: list[np.ndarray], second: list[np.ndarray]) -> tuple[str, int, float, float]:
    """Test two algorithms' merits, given as an array for each instance. Returns a row of `TEST`.

    In a class, the sample is that of the instances: more runs on one say nothing about the next.
    """
    effects = np.array([rank_tests.a12(*both) for both in zip(first, second, strict=True)])
    if len(effects) == 1:
        runs = min(len(first[0]), len(second[0]))
        return "runs", runs, rank_tests.mann_whitney(first[0], second[0]), effects[0]
    leads = (effects - 0.5).round(12)  # equal leads must tie, whatever their rounding
    return "instances", len(leads), rank_tests.signed_rank(leads), effects.mean()


def judge(tests: pd.DataFrame) -> pd.DataFrame:
    """Correct one family of tests by Holm's method, and give each its `p` and its `outcome`.

    An outcome is 1, 0 or -1 for a win, a draw or a loss. It is NaN ("cannot tell") if no samples
    of this size could have been significant, and `needed` is the size that could.
    """
    paired = tests.unit == "instances"
    p = holm(tests.p)
    possible = holm(list(map(smallest_p, tests["count"], paired))) < ALPHA
    outcome = np.where(p < ALPHA, np.sign(tests.a12 - 0.5), np.where(possible, 0, np.nan))
    enough = np.where(paired, needed(len(tests), True), needed(len(tests), False))
    return pd.DataFrame({"p": p, "outcome": outcome, "needed": enough}, tests.index)


def needed(family: int, paired: bool) -> int:
    """The fewest pairs, or runs on each side, with which any of `family` tests can reject."""
    return next(n for n in count(1) if family * smallest_p(n, paired) < ALPHA)


def pairwise(results: Results) -> pd.DataFrame:
    """A rank test for each problem and ordered pair of algorithms.

    `a12` above ½ favours `algorithm`. The columns of `judge` are given for two families:
    `…_among_pairs` (all pairs on this problem) and `…_among_problems` (this pair on all problems).
    """
    merits = measures.merits(results)
    rows = [
        (first, second, problem, *compare(merits[first, problem], merits[second, problem]))
        for first, second in combinations(results.algorithms, 2)
        for problem in results.problems
    ]
    tests = pd.DataFrame(rows, columns=[*PAIR, "problem", *TEST]).astype(TEST)
    for name, shared in {"pairs": ["problem"], "problems": PAIR}.items():
        judged = [judge(family) for _, family in tests.groupby(shared)] or [judge(tests)]
        tests = tests.join(pd.concat(judged).add_suffix(f"_among_{name}"))
    mirrored = tests.assign(algorithm=tests.opponent, opponent=tests.algorithm, a12=1 - tests.a12)
    outcomes = ["outcome_among_pairs", "outcome_among_problems"]
    mirrored[outcomes] = 0 - mirrored[outcomes]  # a plain minus would write a draw as -0
    return pd.concat([tests, mirrored], ignore_index=True)


def by_instance(results: Results) -> pd.DataFrame:
    """The effect sizes behind the tests on classes."""
    merits = measures.merits(results)
    rows = [
        (first, second, problem, instance, rank_tests.a12(ours, theirs))
        for first, second in combinations(results.algorithms, 2)
        for problem in results.problems
        if summary.is_class(results, problem)
        for instance, ours, theirs in zip(
            summary.instances(results, problem),
            merits[first, problem],
            merits[second, problem],
            strict=True,
        )
    ]
    return pd.DataFrame(rows, columns=[*PAIR, "problem", "instance", "a12"])


def significant_outcomes(tests: pd.DataFrame, algorithm: str, opponent: str) -> pd.Series:
    """For each problem: 1, 0 or -1 for a significant win, a draw or a loss; NaN if undecided."""
    pair = tests[(tests.algorithm == algorithm) & (tests.opponent == opponent)]
    return pair.set_index("problem").outcome_among_problems


def sizes_needed(tests: pd.DataFrame, family: str = "") -> str:
    """What the tests that cannot tell would need, as in "5 runs or 7 instances", or else ""."""
    undecided = tests[tests[f"outcome{family}"].isna()]
    counts = undecided.groupby("unit")[f"needed{family}"].max()
    return " or ".join(f"{number} {unit}" for unit, number in counts[::-1].items())


def scores(results: Results, tests: pd.DataFrame) -> pd.DataFrame:
    """Win-draw-lose of each ordered pair of algorithms: by the table's figures, and by the tests.

    The second score leaves out the problems on which the test cannot tell, and counts them.
    """
    figures = measures.table_order(results)
    rows = [
        (
            *pair,
            summary.score(summary.outcomes(figures, *pair)),
            summary.score(own.outcome_among_problems),
            own.outcome_among_problems.isna().sum(),
        )
        for pair, own in tests.groupby(PAIR, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*PAIR, "by_medians", "by_significance", "cannot_tell"])


def changes(before: Results, after: Results, cells: list[tuple[str, str]]) -> pd.DataFrame:
    """Test the given cells of two experiments against each other, as one family."""
    old, new = measures.merits(before), measures.merits(after)
    rows = [(*cell, *compare(new[cell], old[cell])) for cell in cells]
    tests = pd.DataFrame(rows, columns=[*summary.CELL, *TEST])
    return tests.join(judge(tests).rename(columns={"p": "p_holm"}))
