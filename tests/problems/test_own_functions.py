import math
import traceback

import ioh
import numba
import numpy as np
import pytest
from twins import Spy

import herdlab


def vandal(x):
    value = float((2.0 * x - 1).sum())
    x[:] = 7
    return value


@pytest.mark.parametrize("compile_it", [lambda f: f, numba.njit], ids=["python", "numba"])
@pytest.mark.parametrize("algorithm", ["hea", "annealing"])
def test_a_function_that_overwrites_its_argument_runs_like_the_built_in(compile_it, algorithm):
    mine = herdlab.problem(compile_it(vandal), n=40, maximize=True)
    got = herdlab.optimize(mine, algorithm, budget=900, seed=2)
    expected = herdlab.optimize(herdlab.problem("onemax", n=40), algorithm, budget=900, seed=2)
    assert (got.x == expected.x).all()
    assert got.value == 2 * expected.value - 40


def test_kept_arguments_stay_as_they_were_and_do_not_wrap_around():
    kept = []
    spy = Spy(lambda x: kept.append(x) or sum(2 * x - 1))
    result = herdlab.optimize(herdlab.problem(spy, n=600, maximize=False), "pbil", budget=50)
    assert np.array_equal(kept, spy.points)
    assert result.value == 2 * int(result.x.sum()) - 600


def test_a_compiled_function_gets_signed_bits_unless_it_asks_for_others():
    negated = numba.njit(lambda x: -x.sum())
    narrow = numba.njit("float64(uint8[:])")(lambda x: -1.0 * x.sum())
    assert [herdlab.problem(f, n=3, maximize=True)("101") for f in (negated, narrow)] == [-2, -2]


def fussy(x):
    if x[0] > 0:
        raise KeyError("not that one")
    return 0.0


@pytest.mark.parametrize("function", [fussy, numba.njit(fussy)], ids=["python", "numba"])
@pytest.mark.parametrize("options", [{}, {"mask": True, "encoding": "gray"}])
def test_an_exception_arrives_with_its_traceback(function, options):
    problem = herdlab.problem(function, n=3, bounds=(-1, 1), maximize=False)
    with pytest.raises(KeyError, match="not that one") as raised:
        herdlab.optimize(problem, "ga", budget=1000, **options)
    assert traceback.extract_tb(raised.tb)[-1].name == "fussy"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: math.nan, "NaN"),
        (numba.njit(lambda x: math.nan), "NaN"),
        (lambda x: None, "not a number"),
        (numba.njit(lambda x: None), "not a number"),
        (lambda x: "3", "not a number"),
        (lambda x: x, "not a number"),
        (numba.njit(lambda x: x), "not a number"),
        (lambda x: 1j, "not a number"),
    ],
)
def test_what_is_not_a_number_stops_the_run(function, message):
    with pytest.raises(ValueError, match=message):
        herdlab.optimize(herdlab.problem(function, n=3, maximize=True), "pbil", budget=10)


@pytest.mark.parametrize("value", [True, 2, np.float32(2), np.int8(2), np.array(2.0), math.inf])
def test_any_kind_of_number_will_do(value):
    assert herdlab.problem(lambda x: value, n=1, maximize=True)([0]) == value


def test_the_sense_is_never_guessed():
    with pytest.raises(ValueError, match="maximize is required"):
        herdlab.problem(sum, n=3)


@pytest.mark.parametrize(("suite", "algorithm"), [("PBO", "annealing"), ("BBOB", "pso")])
def test_an_ioh_problem_works_as_it_is_and_by_name(suite, algorithm):
    theirs = ioh.get_problem(2, 1, 16, getattr(ioh.ProblemClass, suite))
    result = herdlab.optimize(herdlab.problem(theirs), algorithm, budget=500)
    assert (result.value, 500) == (theirs.state.current_best.y, theirs.state.evaluations)
    named = herdlab.problem("ioh", suite=suite, function=2, n=16)
    assert herdlab.optimize(named, algorithm, budget=500).value == result.value


def test_a_file_is_read_again_when_it_or_its_helper_changes(tmp_path):
    (tmp_path / "mine.py").write_text("from weights import W\ndef f(x): return W * x.sum()")
    for weight in 2, 3:
        (tmp_path / "weights.py").write_text(f"W = {weight}")
        assert herdlab.problem(f"{tmp_path}/mine.py:f", n=1, maximize=True)([1]) == weight
    with pytest.raises(ValueError, match="defines no 'g'"):
        herdlab.problem(f"{tmp_path}/mine.py:g", n=1, maximize=True)


def test_files_in_two_folders_each_get_their_own_helper(tmp_path):
    for weight in 2, 3:
        (folder := tmp_path / str(weight)).mkdir()
        (folder / "mine.py").write_text("from scale import W\ndef f(x): return W")
        (folder / "scale.py").write_text(f"W = {weight}")
        assert herdlab.problem(f"{folder}/mine.py:f", n=1, maximize=True)([1]) == weight


def test_a_problem_whose_increments_are_wrong_is_caught():
    class Drifting(herdlab.Struct):
        @herdlab.kernel
        def evaluate(self, x):
            return 0.0

        start = evaluate

        @herdlab.kernel
        def try_flip(self, x, i):
            return 1.0

        @herdlab.kernel
        def commit(self, x, i):
            pass

    with pytest.raises(ValueError, match=r"try_flip gave 1\.0, but evaluate 0\.0"):
        herdlab.optimize(herdlab.Objective(5, True, Drifting), "local_search", budget=10)
