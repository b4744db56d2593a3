"""Each test against enumeration, SciPy or a known value, and its level on equal algorithms."""

from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from herdlab.analysis.statistics import rank_tests
from herdlab.analysis.statistics.rank_tests import (
    a12,
    holm,
    mann_whitney,
    sign_test,
    signed_rank,
    smallest_p,
)

few_runs = st.lists(st.integers(0, 4), min_size=1, max_size=6)


def wins(first, second):
    return sum((a > b) + (a == b) / 2 for a in first for b in second)


def two_sided(statistics, seen):
    statistics = np.array(statistics)
    return min(1, 2 * min(np.mean(statistics <= seen), np.mean(statistics >= seen)))


def successes(count, runs):
    return np.arange(runs) < count


@given(few_runs, few_runs, st.sampled_from([1, 1e-30]))
def test_mann_whitney_against_every_split_of_the_runs(first, second, scale):
    pooled, places = first + second, range(len(first + second))
    splits = [
        wins([pooled[i] for i in chosen], [pooled[i] for i in places if i not in chosen])
        for chosen in combinations(places, len(first))
    ]
    seen, samples = wins(first, second), (scale * np.array(first), scale * np.array(second))
    assert mann_whitney(*samples) == pytest.approx(two_sided(splits, seen))
    assert a12(*samples) == pytest.approx(seen / (len(first) * len(second)))


@pytest.mark.parametrize(
    ("runs", "first", "second", "p"),
    [(20, 20, 16, 0.106), (10, 10, 6, 0.087), (200, 200, 196, 0.123), (100, 57, 42, 0.047)],
)
def test_two_values_give_fishers_exact_test(runs, first, second, p):
    found = mann_whitney(successes(first, runs), successes(second, runs))
    fisher = stats.fisher_exact([[first, runs - first], [second, runs - second]])
    assert found == pytest.approx(fisher.pvalue) == pytest.approx(p, abs=5e-4)


@pytest.mark.parametrize(("runs", "method"), [(20, "exact"), (50, "exact"), (300, "asymptotic")])
def test_mann_whitney_without_ties_against_scipy(runs, method):
    first, second = np.random.default_rng(runs).normal([[0], [0.4]], size=(2, runs))
    expected = stats.mannwhitneyu(first, second, method=method).pvalue
    assert mann_whitney(first, second) == pytest.approx(expected)


def test_mann_whitney_on_extremes():
    assert mann_whitney(np.arange(30), np.arange(30) + 30) == pytest.approx(
        2 / comb(60, 30), 1e-9, 0
    )
    assert smallest_p(30, paired=False) == 2 / comb(60, 30)
    assert mann_whitney(np.ones(20), np.ones(20)) == 1
    assert mann_whitney(np.array([np.inf]), np.array([1.0])) == 1


@given(st.lists(st.integers(-3, 3), max_size=8))
def test_signed_rank_against_every_choice_of_signs(differences):
    signs = np.sign([d for d in differences if d])
    ranks = stats.rankdata([abs(d) for d in differences if d])
    sums = [ranks @ choice for choice in product([-1, 1], repeat=len(ranks))]
    assert signed_rank(np.array(differences)) == pytest.approx(two_sided(sums, ranks @ signs))


def test_signed_rank_on_darwins_maize():
    # The example of SciPy's documentation, which gives p = 0.041.
    maize = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48])
    assert signed_rank(maize) == pytest.approx(stats.wilcoxon(maize).pvalue)
    assert signed_rank(maize) == pytest.approx(0.041, abs=5e-4)


def test_the_approximations_are_near_the_exact_tests(monkeypatch):
    differences = np.random.default_rng(0).integers(-4, 6, 300)
    samples = successes(80, 150), successes(62, 150)
    exact = signed_rank(differences), mann_whitney(*samples)
    monkeypatch.setattr(rank_tests, "MOST_ADDITIONS", 0)
    monkeypatch.setattr(rank_tests, "_rank_sums", rank_tests._rank_sums.__wrapped__)
    approximate = signed_rank(differences), mann_whitney(*samples)
    assert approximate != exact
    assert approximate == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize(("won", "lost"), [(4, 0), (1, 14), (3, 3), (9, 2)])
def test_the_sign_test_against_scipy(won, lost):
    assert sign_test(won, lost) == pytest.approx(stats.binomtest(won, won + lost).pvalue)


@pytest.mark.parametrize("levels", [2, 5, 1000])
def test_friedmans_test_against_scipy(levels):
    values = np.random.default_rng(levels).integers(levels, size=(4, 9))
    expected = stats.friedmanchisquare(*values).pvalue
    assert rank_tests.friedman(stats.rankdata(values, axis=0)) == pytest.approx(expected)


def test_holm_by_hand():
    # In order: 0.005·4, 0.01·3, 0.03·2, and 0.04·1 raised to the one before.
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert list(holm([0.9, 0.6])) == [1, 1]


@pytest.mark.parametrize("runs", [5, 10, 20, 30])
def test_the_exact_level_on_two_valued_results(runs):
    counts = np.arange(runs + 1)
    p = [[mann_whitney(successes(a, runs), successes(b, runs)) for a in counts] for b in counts]
    chances = stats.binom.pmf(counts, runs, np.linspace(0.02, 0.98, 49)[:, None])
    assert 0.01 < np.einsum("ra,ab,rb->r", chances, np.array(p) < 0.05, chances).max() <= 0.05
