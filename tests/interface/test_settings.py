"""Targets, and the seeding of users' code."""

import itertools
import random

import numba
import numpy as np
import pytest

import herdlab
from herdlab.settings import Settings


def test_a_run_stops_at_the_optimum_or_within_a_tolerance_of_it():
    onemax, sphere = herdlab.problem("onemax", n=30), herdlab.problem("sphere", n=2)
    result = herdlab.optimize(onemax, "one_plus_one", budget=10**6, target="Optimum")
    assert (result.value, result.evaluations) == (30, result.trace[-1, 0])
    near = Settings.parse(target={"value": "optimum", "tolerance": 2})
    assert (near.target_value(onemax), near.target_value(sphere)) == (28, 2)
    assert Settings.parse(**near.model_dump(mode="json")) == near


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("optimum", "does not know its optimum"),
        ("best", "a number, optimum, or"),
        ({"value": "optimum", "tolerance": -1}, "target: tolerance=-1"),
    ],
)
def test_a_target_that_means_nothing_is_refused(target, message):
    with pytest.raises(ValueError, match=message):
        herdlab.optimize(herdlab.problem("labs"), "pbil", budget=10, target=target)


@pytest.mark.parametrize("function", range(1, 26))
def test_the_optimum_of_an_ioh_problem_is_the_true_one_or_unknown(function):
    sizes = (4, 9) if function in (20, 21, 23) else (9, 10)
    for n, instance in itertools.product(sizes, (1, 2)):
        problem = herdlab.problem("ioh", suite="pbo", function=function, n=n, instance=instance)
        best = max(map(problem, itertools.product([0, 1], repeat=n)))
        assert problem.optimum == best or (problem.optimum is None and function >= 18)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: random.random(),
        lambda x: np.random.rand(),
        numba.njit(lambda x: np.random.rand()),
    ],
    ids=["random", "numpy", "numba"],
)
@pytest.mark.filterwarnings("ignore:.*is noisy")
def test_global_generators_follow_the_seed_and_are_given_back(function):
    problem = herdlab.problem(function, n=3, maximize=True)
    before = random.getstate(), np.random.get_state()[1].tolist()
    values = [herdlab.optimize(problem, "pbil", budget=30, seed=s).value for s in (1, 1, 2)]
    assert values[0] == values[1] != values[2]
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_a_users_problem_that_draws_its_instance_is_the_same_each_time():
    class Drawn(herdlab.Problem):
        def build(self):
            weights = np.random.rand(3)
            return herdlab.problem(lambda x: weights @ x, n=3, maximize=True)

    assert herdlab.problem(Drawn)("111") == herdlab.problem(Drawn)("111")
