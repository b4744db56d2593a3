import numpy as np
import pytest
from analysis.made_up import results

from herdlab.analysis.performance import anytime


@pytest.fixture(params=[1, -1], ids=["maximised", "minimised"])
def sign(request):
    return request.param


@pytest.fixture
def three_runs(sign):
    steps = [[(1, 0), (10, 5), (40, 9)], [(1, 1), (20, 5)], [(1, 2)]]
    traces = {("A", "f", seed): [(at, sign * v) for at, v in run] for seed, run in enumerate(steps)}
    return results({("A", "f"): sign * np.array([9, 5, 2])}, ["f"] * (sign < 0), traces)


def test_expected_running_time_by_hand(three_runs, sign):
    three_runs.problems["f"]["targets"] = [sign * 10, sign * 5, sign * 9]
    table = anytime.running_times(anytime.first_hits(three_runs))
    assert (sign * table.target).tolist() == [5, 9, 10]
    assert table.ert.tolist() == [(10 + 20 + 100) / 2, 40 + 100 + 100, np.inf]


def test_ecdf_over_the_pooled_quantiles(three_runs, sign):
    assert (sign * anytime.targets(three_runs)["f"][""]).tolist() == [2, 5, 9]
    shares = anytime.ecdf(anytime.first_hits(three_runs), np.array([1, 9, 10, 20, 100]))
    assert shares * 9 == pytest.approx([1, 1, 3, 5, 6])


def test_convergence_holds_each_value_until_the_next(three_runs, sign):
    at, quartiles = anytime.convergence(three_runs)["A", "f"]
    assert (at[0], at[-1]) == (1, 100)
    assert (sign * quartiles[1]).tolist() == np.select([at < 10, at < 20], [1, 2], 5).tolist()


def test_a_noisy_trace_counts_its_first_hit():
    made = results({("A", "f"): [1]}, traces={("A", "f", 0): [(1, 0), (5, 7), (9, 1)]})
    made.problems["f"]["targets"] = [6]
    assert anytime.first_hits(made).hit.tolist() == [5]
