"""What the evaluator allows a user's algorithm, and what it refuses."""

import _thread
import json
import threading
from typing import ClassVar

import numba
import numpy as np
import pytest

import herdlab
from herdlab import catalog
from herdlab.experiments.jobs.plan import plan
from herdlab.settings import Settings


def run(search, **options):
    class Mine(herdlab.Algorithm):
        def search(self, evaluator):
            search(evaluator)

    return herdlab.optimize(herdlab.problem("nk", n=8), Mine, **{"budget": 25} | options)


def endless(evaluator, x):
    while True:
        evaluator.score(x)


def test_an_algorithm_that_never_asks_is_stopped_at_the_budget():
    assert run(lambda e: endless(e, [1] * 8)).evaluations == 25
    assert run(lambda e: numba.njit(endless)(e.tally, e.new_point())).evaluations == 25


@pytest.mark.parametrize(
    ("search", "message"),
    [
        (lambda e: None, "without evaluating"),
        (lambda e: e.score([2] * 8), "should be 0 or 1"),
        (lambda e: e.tally.score(np.zeros(7, np.uint8)), "length"),
        (lambda e: e.tally.score(np.full(8, 200, np.uint8)), "should be 0 or 1"),
        (lambda e: e.tally.start(np.full(8, 2, np.uint8)), "should be 0 or 1"),
        (lambda e: e.tally.score_rows(np.zeros((3, 9), np.uint8), np.zeros(3)), "length n"),
        (lambda e: e.tally.score_rows(np.zeros((3, 8), np.uint8), np.zeros(2)), "a score for"),
        (lambda e: e.tally.try_flip(0), "needs start"),
        (lambda e: (e.tally.start(e.new_point()), e.tally.try_flip(8)), "i < n"),
        (lambda e: (e.tally.start(e.new_point()), e.tally.try_flip(-1)), "i < n"),
        (lambda e: (e.tally.start(e.new_point()), e.tally.commit()), "needs try_flip"),
    ],
)
def test_misuse_is_named(search, message):
    with pytest.raises(ValueError, match=message):
        run(search)


@pytest.mark.parametrize("algorithm", ["hea", "annealing"])
def test_ctrl_c_reaches_python_from_a_compiled_run(algorithm):
    def interrupt_soon(evaluations, _):
        if evaluations > 10_000 and not timer.ident:
            timer.start()

    timer = threading.Timer(0.05, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        herdlab.optimize(herdlab.problem("labs"), algorithm, budget=10**15, progress=interrupt_soon)


@pytest.mark.parametrize(
    "x", [np.zeros((8, 0), np.uint8), np.zeros(8), np.zeros(16, np.uint8)[::2]], ids=str
)
def test_the_tally_refuses_an_array_of_another_kind(x):
    with pytest.raises(numba.TypingError, match="expected"):
        run(lambda e: e.tally.score(x))


@pytest.mark.parametrize("kind", [np.uint8, np.int32, np.uint64])
def test_a_flip_takes_any_kind_of_integer_and_no_float(kind):
    def search(evaluator):
        evaluator.tally.start(evaluator.new_point())
        assert evaluator.tally.try_flip(kind(2)) == evaluator.score("00100000")
        with pytest.raises(numba.TypingError):
            evaluator.tally.try_flip(2.0)

    assert run(search).evaluations == 3


def test_a_tally_that_outlives_its_run_does_nothing():
    kept = []
    run(lambda e: (kept.append(e.tally), endless(e, [1] * 8)), noise=1)
    for _ in range(300):
        kept[0].end_generation()
        kept[0].recommend()
    assert kept[0].evaluations == 25


def test_a_recommendation_after_a_flip_is_of_the_flipped_point():
    def search(evaluator):
        evaluator.tally.start(evaluator.new_point())
        evaluator.tally.try_flip(2)
        evaluator.recommend()

    result = run(search, noise=1)
    assert result.x.tolist() == [0, 0, 1, 0, 0, 0, 0, 0]
    assert result.value == herdlab.problem("nk", n=8)(result.x)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    "score", [lambda e, x: e.score(x), lambda e, x: e.tally.score(x), lambda e, x: e.score_all([x])]
)
def test_a_point_outside_the_box_is_refused_unless_declared(score, vectorized):
    class Stray(herdlab.Algorithm):
        kinds = ("reals",)

        def search(self, evaluator):
            score(evaluator, np.array([1.0, 0.0, 5.0]))

    class Free(Stray):
        leaves_box = True

    calls = []
    problem = herdlab.problem(
        lambda x: calls.append(x) or x.sum(axis=-1),
        **{"n": 3, "bounds": (1, 5), "maximize": False, "vectorized": vectorized},
    )
    with pytest.raises(ValueError, match=r"x = \[1.0, 0.0, 5.0\], where x\[1\] = 0.0 is outside"):
        herdlab.optimize(problem, Stray, budget=5)
    assert not calls
    assert herdlab.optimize(problem, Free, budget=5).value == 6


@pytest.mark.parametrize("name", [*Settings.model_fields, "seed", "workers", "journal"])
def test_a_parameter_that_the_run_would_swallow_is_refused(name):
    members = {"__annotations__": {name: int}, "__module__": "mine", "search": lambda *_: None}
    mine = type("Mine", (herdlab.Algorithm,), members)
    for algorithm in mine, mine(**{name: 1}):
        with pytest.raises(ValueError, match=f"cannot have a parameter named '{name}'"):
            herdlab.optimize(herdlab.problem("onemax"), algorithm, budget=5)


def test_a_problem_cannot_have_a_parameter_named_like_a_setting():
    class Mine(herdlab.Problem):
        noise: float = 0.1

        def build(self): ...

    with pytest.raises(ValueError, match="cannot have a parameter named 'noise'"):
        herdlab.problem(Mine)


@pytest.mark.parametrize(
    ("section", "key"), [("algorithms", "sweep"), ("algorithms", "name"), ("problems", "url")]
)
def test_an_experiment_refuses_a_parameter_named_like_one_of_its_keys(section, key, tmp_path):
    base, method = ("Problem", "build") if section == "problems" else ("Algorithm", "search")
    (tmp_path / "mine.py").write_text(
        f"import herdlab\nclass Mine(herdlab.{base}):\n {key}: int\n def {method}(*_): ..."
    )
    entries = {"algorithms": {"A": {"name": "ga"}}, "problems": {"P": {"name": "onemax"}}}
    entries[section] = {"Mine": {"name": f"{tmp_path}/mine.py:Mine"}}
    (tmp_path / "study.yaml").write_text(json.dumps({"runs": 1, "budget": 5} | entries))
    with pytest.raises(ValueError, match=f"cannot have a parameter named '{key}'"):
        plan(tmp_path / "study.yaml")


def test_an_algorithm_may_be_an_instance():
    problem, pbil = herdlab.problem("nk", n=30), catalog.algorithm_class("pbil")
    results = [
        herdlab.optimize(problem, pbil(population=7, selection=2), budget=500),
        herdlab.optimize(problem, pbil(population=7), budget=500, selection=2),
        herdlab.optimize(problem, "pbil", budget=500, population=7, selection=2),
    ]
    assert len({result.trace.tobytes() for result in results}) == 1


@pytest.mark.parametrize(
    ("probes", "message"),
    [
        ({}, "call evaluator.watch"),
        ({"size": iter([[1], [1, 2]]).__next__}, "changed its shape"),
        ({"size": lambda: None}, "should give numbers"),
    ],
)
def test_a_faulty_probe_is_named_and_loses_no_result(probes, message):
    class Mine(herdlab.Algorithm):
        probes: ClassVar = {"size": "something"}

        def search(self, evaluator):
            evaluator.watch(**probes)
            while True:
                evaluator.score([1] * 8)
                evaluator.end_generation()

    with pytest.raises(ValueError, match=message) as raised:
        herdlab.optimize(herdlab.problem("onemax", n=8), Mine, budget=9, record="size")
    assert raised.value.result.value == 8
