from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from analysis.made_up import results
from hypothesis import given
from hypothesis import strategies as st

from herdlab.analysis import statistics, summary

few_runs = st.lists(st.integers(0, 3), min_size=2, max_size=5)


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


@given(few_runs, few_runs, st.sampled_from([1, 1e-30]))
def test_rank_test_against_every_split_of_the_runs(first, second, scale):
    pooled, places = first + second, range(len(first + second))
    splits = np.array(
        [
            wins([pooled[i] for i in chosen], [pooled[i] for i in places if i not in chosen])
            for chosen in combinations(places, len(first))
        ]
    )
    seen = wins(first, second)
    p, a12 = statistics.rank_test(scale * np.array(first), scale * np.array(second))
    assert p == pytest.approx(min(1, 2 * min(np.mean(splits <= seen), np.mean(splits >= seen))))
    assert a12 == pytest.approx(seen / (len(first) * len(second)))


def test_rank_test_on_extremes():
    assert statistics.rank_test(np.arange(8), np.arange(8) + 8) == pytest.approx(
        (2 / comb(16, 8), 0)
    )
    assert statistics.rank_test(np.ones(20), np.ones(20)) == (1, 0.5)
    assert statistics.rank_test(np.array([np.inf]), np.array([1.0])) == (1, 1)


def test_holm_by_hand():
    # In order: 0.005·4, 0.01·3, 0.03·2, and 0.04·1 raised to the one before.
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert list(statistics.holm([0.9, 0.6])) == [1, 1]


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
    tests = statistics.pairwise(made)
    outcomes = statistics.significant_outcomes(tests, "A", "B")
    assert outcomes.to_dict() == {"up": 1, "down": -1, "close": 0, "flat": 0}
    assert statistics.scores(made, tests).to_numpy().tolist() == [
        ["A", "B", "2-1-1", "1-2-1"],
        ["B", "A", "1-1-2", "1-2-1"],
    ]
    up = tests[tests.problem == "up"].iloc[0]
    assert (up.p_among_pairs, up.p_among_problems) == (up.p, 4 * up.p)


def test_one_algorithm_has_no_pairs():
    made = results({("A", "f"): [1]})
    assert statistics.scores(made, statistics.pairwise(made)).empty


def test_ranking_by_hand():
    # Four algorithms in the same order on 14 problems: χ² = N(k − 1) = 42 on 3 degrees of freedom.
    ranking = statistics.ranking(
        pd.DataFrame(np.tile([[1], [4], [3], [2]], 14), index=list("DABC"))
    )
    assert ranking.mean_ranks.to_dict() == {"A": 1, "B": 2, "C": 3, "D": 4}
    # The 5% studentised range of four means is 3.633.
    assert ranking.critical_difference == pytest.approx(3.633 * np.sqrt(20 / 168), abs=1e-3)
    assert ranking.friedman_p == pytest.approx(4.012e-9, rel=1e-3)
    assert ranking.cliques() == [(1, 2), (2, 3), (3, 4)]


def test_ranking_when_all_tie():
    ranking = statistics.ranking(pd.DataFrame(np.ones((3, 4))))
    assert list(ranking.mean_ranks) == [2, 2, 2]
    assert (ranking.friedman_p, ranking.cliques()) == (1, [(2, 2)])


def test_description_of_tiny_values_and_a_single_run():
    table = summary.describe(results({("A", "f"): [1e-30, 3e-30, 2e-30], ("B", "f"): [5]}))
    assert table.loc[0, ["median", "sd"]].tolist() == pytest.approx([2e-30, 1e-30], abs=1e-40)
    assert table.runs.tolist() == [3, 1]
    assert np.isnan(table.sd[1])
