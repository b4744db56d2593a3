"""What the table shows: gaps in a class, running times to a target, and their growth with n."""

import sys

import numpy as np
import pandas as pd
import pytest
from analysis.made_up import results, sweep_sizes, timed_to_target
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from herdlab.analysis.performance import anytime, measures, probes, summary
from herdlab.analysis.statistics import scaling

INFEASIBLE = [np.inf, sys.float_info.max, float(np.finfo(np.float32).max)]


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=9))
def test_quartiles_against_numpy(values):
    assert summary.quartiles(values) == pytest.approx(
        np.quantile(values, [0.25, 0.5, 0.75]), abs=1e-6
    )


def test_quartiles_beside_infinite_values():
    assert summary.quartiles([1, 2, 3, np.inf, np.inf]).tolist() == [2, 3, np.inf]
    assert summary.quartiles([-np.inf, 1, 3, np.inf]).tolist() == [-np.inf, 2, np.inf]


@pytest.mark.parametrize(
    ("values", "minimize", "name", "gaps"),
    [
        ([[10, 9], [1000, 800]], [], "gap %", [0, 10, 0, 20]),
        ([[-10, -9], [-1000, -800]], ["f"], "gap %", [0, 10, 0, 20]),
        ([[0, 2], [1, 4]], ["f"], "gap", [0, 2, 0, 3]),
        ([[-1, -2], [5, 4]], [], "gap", [0, 1, 0, 1]),
        ([[np.inf, np.inf], [4, 5]], ["f"], "gap %", [np.inf, np.inf, 0, 25]),
    ],
)
def test_a_class_is_pooled_as_gaps_to_the_best_of_each_instance(values, minimize, name, gaps):
    made = results({("A", "f"): values}, minimize)
    assert measures.measures(made) == {"f": (name, False)}
    assert measures.runs(made).scaled.tolist() == pytest.approx(gaps)
    assert anytime.convergence(made)["A", "f"][1][1, -1] == pytest.approx(np.median(gaps))


def test_a_known_optimum_is_the_origin_of_the_gap():
    made = results({("A", "f"): [[9], [9]]})
    made.problems["f"]["instances"]["0"]["optimum"] = 10
    assert measures.runs(made).scaled.tolist() == pytest.approx([10, 0])


def test_each_instance_has_its_own_target():
    made = results({("A", "f"): [[5, 4], [5, 4]]})
    for facts, target in zip(made.problems["f"]["instances"].values(), [4, 5], strict=True):
        facts["target"] = target
    cell = measures.cells(made).loc["A", "f"]
    assert (cell.successes, cell.estimate) == (3, (3 * 10 + 100) / 3)
    last = anytime.running_times(anytime.first_hits(made)).iloc[-1]
    assert (last.level, last.successes, last.ert) == ("target", 3, cell.estimate)


def test_a_lucky_sample_is_no_success():
    made = results({("A", "f"): [1]}, traces={("A", "f", 0): [(1, 0), (5, 7), (9, 1)]})
    made.problems["f"]["target"] = 6
    assert measures.cells(made).successes.tolist() == [0]


def test_the_standard_error_of_a_running_time():
    times = np.array([10.0, 30, 20, 70])
    assert anytime.expected_running_time(times, np.ones(4)) == pytest.approx(
        (32.5, stats.sem(times))
    )
    hits = np.random.default_rng(0).exponential(100, 400)
    runs = hits.clip(max=100), 1.0 * (hits < 100)
    resampled = stats.bootstrap(
        runs, lambda t, s, axis: t.sum(axis) / s.sum(axis), paired=True, n_resamples=2000, rng=0
    )
    error = anytime.expected_running_time(*runs)[1]
    assert error == pytest.approx(resampled.standard_error, rel=0.06)


@pytest.mark.parametrize("worst", INFEASIBLE)
@pytest.mark.parametrize("sign", [1, -1])
def test_an_infeasible_value_is_no_target(worst, sign):
    values = {"some": [worst, worst, worst, 3], "none": [worst] * 4}
    made = results(
        {("A", p): -sign * np.array(v) for p, v in values.items()}, values if sign < 0 else ()
    )
    times = anytime.running_times(anytime.first_hits(made))
    assert times[["problem", "successes"]].to_numpy().tolist() == [["some", 1], ["none", 0]]
    assert (summary.describe(made)[["q1", "median", "q3"]] == -sign * np.inf).all(axis=None)


def test_an_exact_power_law_and_a_size_without_success():
    hits = {("A", str(n)): [3 * n**2] * 2 for n in (2, 4, 5)} | {("A", "9"): [np.inf] * 2}
    fit = scaling.power_laws(sweep_sizes(timed_to_target(hits))).iloc[0]
    assert (fit.sizes, fit.smallest, fit.largest) == (3, 2, 5)
    assert (fit.factor, fit.exponent, fit.low, fit.high) == pytest.approx((3, 2, 2, 2))


def test_two_sizes_give_welchs_interval():
    cells = pd.DataFrame({"estimate": np.exp([1, 3]), "units": [5, 9]})
    errors = np.array([0.1, 0.3])
    _, *found = scaling.fit(np.exp([0, 1]), cells.assign(spread=cells.estimate * errors))
    deviations = errors * np.sqrt([5, 9])
    welch = stats.ttest_ind_from_stats(found[1], deviations[0], 5, 2, deviations[1], 9, False)
    assert (found[0], welch.pvalue) == pytest.approx((2, 0.05))


@pytest.mark.parametrize("budget", [np.inf, 3000])
def test_the_interval_covers_the_true_exponent(budget):
    # Exponential times have no memory, so failed runs leave the expected time as it is.
    sizes, random, covered = np.array([8, 16, 32, 64]), np.random.default_rng(0), []
    for hits in random.exponential(sizes[:, None] ** 2, (400, 4, 20)):
        rows = [anytime.expected_running_time(h.clip(max=budget), h < budget) for h in hits]
        cells = pd.DataFrame(rows, columns=["estimate", "spread"]).assign(units=20)
        *_, low, high = scaling.fit(sizes, cells)
        covered.append(low <= 2 <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_probes_of_each_shape():
    made = results({("A", "f"): [1, 2]})
    for seed in range(2):
        made.records["A", "f", seed] = {
            "generation": np.array([0, 1]),
            "evaluations": np.array([10, 20]),
            "heat": np.array([8, 4]) + 2 * seed,
            "chances": np.array([[0, 1], [1, 1]]),
            "positions": np.array([[[0, 0], [2, 6]], [[1, 1], [1, 1]]]),
            "mood": np.array(["good", "bad"]),
        }
    ends = {name: c["A", "f"][1][1, [0, -1]].tolist() for name, c in probes.curves(made).items()}
    assert ends == {"heat": [9, 5], "mean of chances": [0.5, 1], "spread of positions": [2, 0]}
