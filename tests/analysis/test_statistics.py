import numpy as np
import pandas as pd
import pytest
from analysis.made_up import results, timed_to_target
from scipy import stats

from herdlab.analysis.performance import summary
from herdlab.analysis.statistics import significance
from herdlab.analysis.statistics.ranking import rank_algorithms


def score(made):
    first = significance.scores(made, significance.pairwise(made)).iloc[0]
    return first.by_medians, first.by_significance, first.cannot_tell


def test_scores_follow_the_direction_and_the_significance():
    low, high = np.arange(10) * 1e-30, np.arange(20, 30) * 1e-30
    made = results(
        {
            ("A", "up"): high,
            ("A", "down"): high,
            ("A", "close"): low + 1e-31,
            ("A", "flat"): np.ones(10),
            ("B", "up"): low,
            ("B", "down"): low,
            ("B", "close"): low,
            ("B", "flat"): np.ones(10),
        },
        minimize=["down"],
    )
    tests = significance.pairwise(made)
    outcomes = significance.significant_outcomes(tests, "A", "B")
    assert outcomes.to_dict() == {"up": 1, "down": -1, "close": 0, "flat": 0}
    assert significance.scores(made, tests).to_numpy().tolist() == [
        ["A", "B", "2-1-1", "1-2-1", 0],
        ["B", "A", "1-1-2", "1-2-1", 0],
    ]
    up = tests[tests.problem == "up"].iloc[0]
    assert (up.p_among_pairs, up.p_among_problems) == (up.p, 4 * up.p)


def test_one_algorithm_has_no_pairs():
    made = results({("A", "f"): [1]})
    assert significance.scores(made, significance.pairwise(made)).empty


def test_a_class_is_one_outcome_paired_by_instance():
    levels = 10.0 ** np.arange(15)[:, None]  # pooled as they are, they would hide the lead
    lead = np.where(np.arange(15) == 14, 0.99, 1.01)[:, None]
    made = results({("A", "f"): levels * lead, ("B", "f"): levels})
    assert score(made) == ("1-0-0", "1-0-0", 0)
    test = significance.pairwise(made).iloc[0]
    assert (test.p, test.a12) == pytest.approx((stats.binomtest(14, 15).pvalue, 14 / 15))
    assert significance.by_instance(made).a12.tolist() == [1] * 14 + [0]


def test_the_test_of_a_class_against_scipy():
    first, second = np.random.default_rng(3).normal([[[0.5]], [[0]]], size=(2, 9, 5))
    leads = stats.mannwhitneyu(first, second, axis=1).statistic - 12.5
    expected = stats.wilcoxon(leads, method=stats.PermutationMethod()).pvalue
    made = results({("A", "f"): first, ("B", "f"): second})
    assert significance.pairwise(made).p[0] == pytest.approx(expected)


def test_a_target_compares_evaluations_and_puts_failures_last():
    first, second = [10, 12, 14, 16, 18, 20, np.inf], [19, 60, 70, 100, np.inf, np.inf, np.inf]
    made = timed_to_target({("A", "f"): first, ("B", "f"): second})
    censored = np.minimum(first, 1000), np.minimum(second, 1000)
    expected = stats.mannwhitneyu(*censored[::-1], method=stats.PermutationMethod())
    test = significance.pairwise(made).iloc[0]
    assert (test.p, test.a12) == pytest.approx((expected.pvalue, expected.statistic / 49))
    assert score(made) == ("1-0-0", "1-0-0", 0)


@pytest.mark.parametrize("minimize", [[], ["f"]])
def test_runs_that_miss_the_target_compare_by_value(minimize):
    made = results({("A", "f"): np.arange(5) + 10, ("B", "f"): np.arange(5) + 1}, minimize)
    made.problems["f"]["target"] = 0 if minimize else 99
    assert score(made)[:2] == ("0-0-1" if minimize else "1-0-0",) * 2


@pytest.mark.parametrize(
    ("shape", "problems", "needed"),
    [
        ((3,), 1, "4 runs"),
        ((5,), 7, "6 runs"),
        ((5, 9), 1, "6 instances"),
        ((6, 9), 2, "7 instances"),
    ],
)
def test_too_few_runs_cannot_tell_and_one_more_can(shape, problems, needed):
    def apart(shape):
        values = np.arange(np.prod(shape)).reshape(shape)
        return results(
            {(a, str(p)): values + 99 * (a == "A") for a in "AB" for p in range(problems)}
        )

    assert score(apart(shape))[1:] == ("0-0-0", problems)
    assert (
        significance.sizes_needed(significance.pairwise(apart(shape)), "_among_problems") == needed
    )
    assert score(apart((shape[0] + 1, *shape[1:])))[1:] == (f"{problems}-0-0", 0)


def test_four_wins_of_four_are_not_significant_and_six_are():
    four, six = (rank_algorithms(pd.DataFrame([[1] * n, [0] * n])) for n in (4, 6))
    assert (four.tests.p_holm[0], four.cliques()) == (0.125, [(1, 2)])
    assert (six.tests.p_holm[0], six.cliques()) == (2 / 64, [])


def test_ranking_by_hand():
    # A and B take turns at the top, and so do C and D at the bottom, over 12 problems.
    ranking = rank_algorithms(
        pd.DataFrame(
            np.tile([[1, 1, 1, 2], [4, 4, 4, 3], [3, 3, 3, 4], [2, 2, 2, 1]], 3), list("DABC")
        )
    )
    assert ranking.mean_ranks.to_dict() == {"A": 1.25, "B": 1.75, "C": 3.25, "D": 3.75}
    # χ² = 12 N / (k (k + 1)) × Σ (rank − 2.5)², on 3 degrees of freedom.
    assert ranking.friedman_p == pytest.approx(stats.chi2.sf(12 * 12 / 20 * 4.25, 3))
    assert ranking.cliques() == [(1.25, 1.75), (3.25, 3.75)]


def test_ranking_when_all_tie():
    ranking = rank_algorithms(pd.DataFrame(np.ones((3, 4))))
    assert list(ranking.mean_ranks) == [2, 2, 2]
    assert (ranking.friedman_p, ranking.cliques()) == (1, [(2, 2)])


DRAWS = {
    "distinct": lambda random, shape: random.random(shape),
    "two values": lambda random, shape: 1.0 * (random.random(shape) < 0.85),
    "capped": lambda random, shape: random.exponential(size=shape).clip(max=0.5),
}


def assert_level(false_wins):
    """The count must be likely at a level of 5%."""
    assert stats.binomtest(sum(false_wins), len(false_wins), 0.05, "greater").pvalue > 0.05


@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
@pytest.mark.parametrize("shape", [(1, 13), (1, 20), (15, 3)], ids=["13", "20", "class"])
def test_equal_algorithms_seldom_win(draw, shape):
    pairs = draw(np.random.default_rng(0), (600, 2, *shape))
    p = np.array([significance.compare(*map(list, pair))[2] for pair in pairs])
    assert_level(p < significance.ALPHA)
    assert_level(
        [significance.holm(family).min() < significance.ALPHA for family in p.reshape(-1, 4)]
    )


@pytest.mark.parametrize(("algorithms", "problems"), [(2, 4), (2, 17), (3, 12)])
def test_equal_algorithms_are_seldom_drawn_apart(algorithms, problems):
    grids = np.random.default_rng(0).random((150, algorithms, problems))
    rankings = [rank_algorithms(pd.DataFrame(grid)) for grid in grids]
    bars = [(ranking.cliques(), np.ptp(ranking.mean_ranks)) for ranking in rankings]
    assert_level([len(cliques) != 1 or np.ptp(cliques) < whole for cliques, whole in bars])


def test_description_of_tiny_values_and_a_single_run():
    table = summary.describe(results({("A", "f"): [1e-30, 3e-30, 2e-30], ("B", "f"): [5]}))
    assert table.loc[0, ["median", "sd"]].tolist() == pytest.approx([2e-30, 1e-30], abs=1e-40)
    assert table.runs.tolist() == [3, 1]
    assert np.isnan(table.sd[1])
