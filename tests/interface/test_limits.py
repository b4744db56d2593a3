"""Runs that are limited by time, that begin at a given point, or whose function is noisy."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from twins import Spy

import herdlab
from herdlab import catalog
from herdlab.core import clock, evaluator

SEARCHING = [name for name in catalog.names(herdlab.Algorithm) if name != "fixed_target"]
CASES = [(name, kind) for name in SEARCHING for kind in catalog.algorithm_class(name).kinds]
every_algorithm = pytest.mark.parametrize(("name", "kind"), CASES)
SPACES = {"bits": {"n": 100}, "reals": {"n": 6, "bounds": (-5, 5)}}


@pytest.fixture
def costing(monkeypatch):
    """Make a function cost time on a clock that nothing else moves."""
    now = SimpleNamespace(seconds=0.0)
    now.monotonic = lambda: now.seconds
    for module in clock, evaluator:
        monkeypatch.setattr(module, "time", now)

    def wrap(function, seconds):
        def slow(x):
            now.seconds += seconds(x) if callable(seconds) else seconds
            return function(x)

        return slow

    return wrap


def distance(x):
    return float(np.abs(x - 1).sum())


@every_algorithm
def test_a_timed_run_ends_on_time_and_is_as_good_as_one_of_that_budget(name, kind, costing):
    problem = herdlab.problem(costing(distance, 0.01), **SPACES[kind], maximize=False)
    timed = [herdlab.optimize(problem, name, seconds=15, seed=seed) for seed in range(5)]
    assert all(1490 <= result.evaluations <= 1503 and not result.repeatable for result in timed)
    counted = [herdlab.optimize(problem, name, budget=1500, seed=seed) for seed in range(5)]
    assert np.median([r.value for r in timed]) <= 2 * max(r.value for r in counted) + 1


def test_a_timed_run_of_hea_plus_uses_its_time_however_cheap_the_flips(costing):
    spy = Spy(lambda x: float(x @ np.arange(60)))

    def seconds(x):
        return 0.0002 if spy.points and (x != spy.points[-1]).sum() <= 2 else 0.01

    problem = herdlab.problem(costing(spy, seconds), n=60, maximize=True, noisy=False)
    result = herdlab.optimize(problem, "hea_plus", seconds=5, mutate=False, merge=False)
    assert clock.time.monotonic() == pytest.approx(5, rel=0.02)
    assert result.evaluations > 10_000 and result.value == 1770


@pytest.mark.parametrize("name", ["hea", "hea_plus", "umda", "annealing"])
def test_a_timed_run_resumes_with_its_schedule_and_the_time_left(name, costing, tmp_path):
    def run(spy):
        problem = herdlab.problem(costing(spy, 0.01), n=30, maximize=False)
        return herdlab.optimize(problem, name, seconds=5, journal=tmp_path / "j")

    whole = run(spy := Spy(distance))
    again = run(spy)
    assert (again.trace.tolist(), len(spy.values)) == (whole.trace.tolist(), whole.evaluations)
    lines = (tmp_path / "j").read_text().splitlines(keepends=True)
    (tmp_path / "j").write_text("".join(lines[: len(lines) // 2]))
    assert abs(run(spy).evaluations - 500) <= 2
    assert 1.4 < len(spy.values) / 500 < 1.6


def test_time_runs_out_within_a_generation_of_workers(tmp_path):
    problem = herdlab.problem(lambda x: time.sleep(0.01) or x.sum(), n=9, maximize=True)
    with ThreadPoolExecutor(2) as workers:
        options = {"population": 5000, "seconds": 0.2, "journal": tmp_path / "j"}
        first, again = (herdlab.optimize(problem, "pbil", workers=workers, **options) for _ in "ab")
    assert 2 <= first.evaluations == again.evaluations < 100


def test_a_users_algorithm_that_plans_once_gets_a_measured_horizon(costing):
    horizons = []

    class Planning(herdlab.Algorithm):
        def search(self, evaluator):
            horizons.append(evaluator.horizon(1))
            for _ in range(horizons[-1]):
                evaluator.score(evaluator.new_point())

    problem = herdlab.problem(costing(distance, 0.001), n=3, maximize=False)
    assert herdlab.optimize(problem, Planning, seconds=5).evaluations == pytest.approx(5000, 0.01)
    assert horizons[1:] == [pytest.approx(5000, 0.01)]


def test_the_clock_stands_still_while_numba_compiles(costing):
    watch, wait = clock.Clock(), costing(lambda _: None, 1.0)
    for step in wait, watch.on_start, wait, watch.on_start, wait, watch.on_end, watch.on_end, wait:
        step(None)
    assert watch.seconds() == 2


@every_algorithm
def test_a_start_is_evaluated_first_and_searched_from(name, kind):
    start = np.r_[np.zeros(6), np.ones(94)] if kind == "bits" else np.full(6, 1.25)
    spy, starts = Spy(distance), (start, None)
    problem = herdlab.problem(spy, **SPACES[kind], maximize=False)
    given, usual = (
        [herdlab.optimize(problem, name, budget=200, start=x, seed=s).value for s in range(5)]
        for x in starts
    )
    assert np.array_equal(spy.points[0], start)
    assert max(given) <= distance(start)
    if name not in ("random_search", "gomea"):  # their first 200 points hardly use the start
        assert min(given) < distance(start)
        assert kind == "reals" or np.mean(given) <= 0.7 * np.mean(usual)


@pytest.mark.parametrize(
    ("start", "space", "options"),
    [
        ("0110100", {"n": 7}, {"mask": True}),
        ([2, 5], {"n": 2, "bounds": (0, 7)}, {"encoding": {"name": "gray", "bits": 3}}),
        ([2, 5], {"n": 2, "bounds": (0, 7)}, {"encoding": {"name": "binary", "bits": 3}}),
        ([2, 5], {"n": 2, "bounds": (0, 7)}, {"mask": True}),
    ],
)
def test_a_start_is_in_the_problems_own_coordinates(start, space, options):
    problem = herdlab.problem(lambda x: 0, **space, maximize=True)
    result = herdlab.optimize(problem, "ga", budget=1, start=start, **options)
    assert result.x == pytest.approx(list(map(int, start)))


@pytest.mark.parametrize(
    ("start", "message"),
    [([0], "length 2"), ([0, 9], r"x\[1\] is 9.0, outside"), (3, "a list"), ([0, math.nan], "nan")],
)
def test_a_start_that_is_no_point_of_the_problem_is_refused(start, message):
    with pytest.raises(ValueError, match=f"start.*{message}"):
        herdlab.optimize(herdlab.problem("sphere", n=2), "pso", budget=9, start=start)


@pytest.mark.filterwarnings("ignore:.*is noisy")
@pytest.mark.parametrize("noisy", [None, True])
def test_the_value_of_a_noisy_function_is_unbiased(noisy):
    spy = Spy(lambda x: x @ x + np.random.normal())
    problem = herdlab.problem(spy, n=3, bounds=(-2, 2), maximize=False, noisy=noisy)
    results = [herdlab.optimize(problem, "pso", budget=400, seed=seed) for seed in range(100)]
    errors = np.array([result.value - result.x @ result.x for result in results])
    assert len(spy.values) == 100 * 400
    assert all(result.noisy and result.trace[-1, 1] == result.value for result in results)
    samples = 20 if noisy else 1
    assert abs(errors.mean()) < 3 / math.sqrt(100 * samples)  # the luckiest sample is 2.5 too low
    if noisy:
        stated = np.mean([result.standard_error for result in results])
        assert stated == pytest.approx(errors.std(), rel=0.25)


def test_unstated_noise_is_named_and_a_declaration_spares_the_check(recwarn):
    def run(function, **about):
        problem = herdlab.problem(spy := Spy(function), n=30, maximize=False, **about)
        return herdlab.optimize(problem, "pbil", budget=100), spy.points

    checked, points = run(distance)
    assert np.array_equal(points[-1], checked.x)
    assert not (checked.noisy or recwarn)
    assert run(distance, noisy=False)[0].generations == 9 == checked.generations + 1
    with pytest.warns(match="the function is noisy"):
        run(lambda x: np.random.rand())


def test_a_noisy_function_is_really_called_for_each_sample_of_a_span():
    spy = Spy(lambda x: np.random.rand())
    problem = herdlab.problem(spy, n=40, maximize=True, noisy=True)
    result = herdlab.optimize(problem, "pbil", budget=1000, noise={"span": 5})
    assert len(spy.points) == len(set(spy.values)) == result.evaluations == 1000
    assert all((spy.points[k] == spy.points[k - k % 5]).all() for k in range(950))
    assert result.trace[0, 1] == pytest.approx(np.mean(spy.values[:5]))
    assert np.array_equal(spy.points[950:], [result.x] * 50)
    assert result.value == pytest.approx(np.mean(spy.values[950:]))
