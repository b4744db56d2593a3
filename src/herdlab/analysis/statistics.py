"""Rank tests between algorithms: on one problem, and over all problems."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from herdlab.analysis import summary
from herdlab.experiments.storage.results import Results

ALPHA = 0.05
# With ties and this few runs in all, the normal approximation finds differences that are not there.
ENUMERATE_UP_TO = 12


def rank_test(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The two-sided Mann-Whitney p-value, and A12: how often `first` is higher (ties count ½)."""
    ranks = stats.rankdata(np.concatenate([first, second]))
    return _test_ranks(*(tuple(sorted(side)) for side in np.split(ranks, [len(first)])))


@lru_cache(maxsize=4096)  # few runs have few patterns of ranks, and enumerating them is slow
def _test_ranks(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, float]:
    distinct, runs = len({*first, *second}), len(first + second)
    if distinct == 1:
        return 1.0, 0.5
    enumerable = distinct < runs <= ENUMERATE_UP_TO and min(len(first), len(second)) > 1
    method = stats.PermutationMethod() if enumerable else "auto"
    test = stats.mannwhitneyu(first, second, method=method)
    return float(test.pvalue), float(test.statistic) / (len(first) * len(second))


def holm(p_values: np.ndarray | pd.Series) -> np.ndarray:
    """Holm's step-down adjustment of one family of p-values."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def pairwise(results: Results) -> pd.DataFrame:
    """A rank test for each problem and ordered pair of algorithms.

    `a12` above ½ favours `algorithm`. Holm's correction is given for two families:
    `p_among_pairs` (all pairs on this problem) and `p_among_problems` (this pair on all problems).
    """
    merits = summary.merits(results)
    rows = [
        (first, second, problem, *rank_test(merits[first, problem], merits[second, problem]))
        for first, second in combinations(results.algorithms, 2)
        for problem in results.problems
    ]
    tests = pd.DataFrame(rows, columns=["algorithm", "opponent", "problem", "p", "a12"])
    tests = tests.astype({"p": float, "a12": float})
    tests["p_among_pairs"] = tests.groupby("problem")["p"].transform(holm)
    tests["p_among_problems"] = tests.groupby(["algorithm", "opponent"])["p"].transform(holm)
    mirrored = tests.assign(algorithm=tests.opponent, opponent=tests.algorithm, a12=1 - tests.a12)
    return pd.concat([tests, mirrored], ignore_index=True)


def significant_outcomes(tests: pd.DataFrame, algorithm: str, opponent: str) -> pd.Series:
    """1, 0 or -1 for each problem: significantly better, no significant difference, or worse."""
    pair = tests[(tests.algorithm == algorithm) & (tests.opponent == opponent)].set_index("problem")
    return (np.sign(pair.a12 - 0.5) * (pair.p_among_problems < ALPHA)).astype(int)


def scores(results: Results, tests: pd.DataFrame) -> pd.DataFrame:
    """Win-draw-lose of each ordered pair of algorithms, by medians and by significance."""
    medians = summary.merit_grid(results)
    rows = [
        (
            *pair,
            summary.score(summary.outcomes(medians, *pair)),
            summary.score(significant_outcomes(rows, *pair)),
        )
        for pair, rows in tests.groupby(["algorithm", "opponent"], sort=False)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "opponent", "by_medians", "by_significance"])


@dataclass(frozen=True)
class Ranking:
    """Demšar's comparison of algorithms over problems."""

    mean_ranks: pd.Series  # best (lowest) first
    critical_difference: float  # Nemenyi's, at ALPHA
    friedman_p: float  # NaN with fewer than three algorithms or two problems

    def cliques(self) -> list[tuple[float, float]]:
        """The widest spans of mean ranks within which no difference is significant."""
        ranks = self.mean_ranks.to_numpy()
        ends = np.searchsorted(ranks, ranks + self.critical_difference, side="right") - 1
        return [
            (ranks[start], ranks[end])
            for start, end in enumerate(ends)
            if end > start and (start == 0 or end > ends[start - 1])
        ]


def ranking(merit: pd.DataFrame) -> Ranking:
    """Compare the rows, two or more, of a grid of merits."""
    algorithms, problems = merit.shape
    quantile = stats.studentized_range.ppf(1 - ALPHA, algorithms, np.inf) / np.sqrt(2)
    difference = quantile * np.sqrt(algorithms * (algorithms + 1) / (6 * problems))
    if algorithms < 3 or problems < 2:
        p = np.nan
    elif (merit.nunique() == 1).all():
        p = 1.0
    else:
        p = stats.friedmanchisquare(*merit.to_numpy()).pvalue
    return Ranking(summary.mean_ranks(merit), float(difference), float(p))


def changes(before: Results, after: Results, cells: list[tuple[str, str]]) -> pd.DataFrame:
    """Test the given cells of two experiments against each other, as one Holm family."""
    old, new = summary.merits(before), summary.merits(after)
    rows = [(*cell, *rank_test(new[cell], old[cell])) for cell in cells]
    tests = pd.DataFrame(rows, columns=[*summary.CELL, "p", "a12"])
    tests["p_holm"] = holm(tests.p)
    tests["change"] = (np.sign(tests.a12 - 0.5) * (tests.p_holm < ALPHA)).astype(int)
    return tests
