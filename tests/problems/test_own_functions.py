"""A user's function as a problem: its arguments, its answers, its errors and its file."""

import copy
import math
import pickle
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import ioh
import numba
import numpy as np
import pytest
from numba.core import event
from scipy.optimize import Bounds
from twins import Spy

import herdlab
from herdlab import catalog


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
        (lambda x: np.complex128(1j), "not a number"),
        (lambda x: np.array(["3"]), "not a number"),
        (lambda x: (1, 2), "not a number"),
        (lambda x: np.ma.masked, "NaN"),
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


def test_a_subclass_of_an_ioh_problem_may_keep_its_points():
    kept = []

    class Keeping(ioh.problem.RealSingleObjective):
        def __call__(self, x):
            kept.append(x)
            return x @ x

    problem = herdlab.problem(Keeping("keeping", 3), bounds=(0, 1))
    herdlab.optimize(problem, "random_search", budget=50)
    assert len(np.unique(kept, axis=0)) == 50


def test_an_error_inside_an_ioh_problem_names_its_evaluation():
    calls = iter(range(1, 40))
    theirs = ioh.wrap_problem(lambda x: 1 / next(calls, 0), "x", dimension=3, lb=0, ub=1)
    with pytest.raises(ZeroDivisionError, match="evaluation 40"):
        herdlab.optimize(herdlab.problem(theirs), "random_search", budget=50)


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


class Tensor:
    """Like PyTorch's with a gradient, which NumPy cannot take."""

    def __array__(self, *_, **__):
        raise RuntimeError

    def item(self):
        return 2.0


@pytest.mark.parametrize(
    "value", [(2,), [2.0], np.array([2]), np.array([[2.0]]), Decimal(2), Fraction(2), Tensor()]
)
def test_anything_that_holds_one_number_is_a_value(value):
    problem = herdlab.problem(lambda x: value, n=3, maximize=True)
    assert herdlab.optimize(problem, "pbil", budget=30).value == 2


def test_a_compiled_function_may_return_a_tuple_of_one():
    problem = herdlab.problem(numba.njit(lambda x: (x.sum(),)), n=3, maximize=True)
    assert herdlab.optimize(problem, "pbil", budget=60).value == 3


def test_solutions_and_samples_are_signed():
    def spins(x):
        return (2 * x - 1).sum()

    result = herdlab.optimize(herdlab.problem(spins, n=10, maximize=False), "hea", budget=999)
    assert spins(result.x) == result.value == -10
    assert spins(herdlab.optimize(herdlab.problem("onemax", n=9), "pbil", budget=1).x) in range(
        -9, 10
    )
    assert (2 * herdlab.herd(np.zeros(4), np.zeros((4, 4)), 9, herding="max") - 1).min() == -1
    narrow = herdlab.problem(numba.njit("float64(uint8[:])")(lambda x: x.sum()), n=3, maximize=True)
    assert herdlab.optimize(narrow, "pbil", budget=30).x.dtype == np.uint8


@pytest.mark.parametrize(
    ("bounds", "n", "low", "high"),
    [
        ((0, 1), 2, [0, 0], [1, 1]),
        ([(0, 1)], 1, [0], [1]),
        ([(0, 1), (2, 3), (4, 4)], None, [0, 2, 4], [1, 3, 4]),
        ([(-5, 5), (-5, 5)], 2, [-5, -5], [5, 5]),
        ([(-5, -5), (5, 5)], 2, [-5, -5], [5, 5]),
        ([(0, 10), (2, 3)], None, [0, 2], [10, 3]),
        ([(0, 1), (1, 2)], 2, [0, 1], [1, 2]),
        ((0, [1, 2]), 2, [0, 0], [1, 2]),
        (np.array([[0, 0, 0], [1, 2, 3]]), 3, [0, 0, 0], [1, 2, 3]),
        ({"low": [0, 10], "high": [1, 20]}, 2, [0, 10], [1, 20]),
        (Bounds([0, 10], [1, 20]), None, [0, 10], [1, 20]),
        (Bounds(-1, 1), 3, [-1] * 3, [1] * 3),
    ],
)
@pytest.mark.parametrize("what", [sum, "sphere"])
def test_bounds_are_read_as_people_write_them(what, bounds, n, low, high):
    about = ({"n": n} if n else {}) | ({} if what == "sphere" else {"maximize": False})
    box = herdlab.problem(what, bounds=bounds, **about).bounds
    assert np.array_equal(box, [low, high])
    assert np.array_equal(herdlab.problem(what, bounds=box, **about).bounds, box)


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([(0, 1), (10, 20)], r'two ways.* write {"low": \[0.0, 10.0\], "high": \[1.0, 20.0\]}'),
        ((0, math.inf), "finite.*write the widest"),
        ([(0, None), (0, 1)], "finite"),
        (Bounds(), "finite"),
        ((1, 0), "low ≤ high"),
        ([(1, 0), (1, 0)], "low ≤ high"),
        ([(0, 1)] * 3, "n=2 numbers"),
        *(
            (bad, "a pair for each variable")
            for bad in (5, "wide", (1, 2, 3), ("a", "b"), {"a": 1})
        ),
    ],
)
def test_bounds_that_are_unsound_or_ambiguous_are_refused(bounds, message):
    with pytest.raises(ValueError, match=f"^bounds .*{message}"):
        herdlab.problem(sum, n=2, bounds=bounds, maximize=False)


@pytest.mark.parametrize("name", catalog.names(herdlab.Algorithm))
def test_equal_bounds_fix_a_variable(name):
    spy, on_reals = Spy(lambda x: x @ x), "reals" in catalog.algorithm_class(name).kinds
    problem = herdlab.problem(spy, bounds=[(-1, 1), (3, 3), (-1, 1)], maximize=False)
    options = {"ga": {"mutation_range": 1}, "pso": {"velocity_range": 1}}.get(name, {})
    herdlab.optimize(problem, name, budget=300, encoding=None if on_reals else "gray", **options)
    assert {x[1] for x in spy.points} == {3}
    assert np.isfinite(spy.points).all()


@pytest.mark.parametrize("compile_it", [lambda f: f, numba.njit], ids=["python", "numba"])
@pytest.mark.parametrize("args", [{"k": 3}, (3,)])
def test_a_function_gets_its_arguments(compile_it, args):
    problem = herdlab.problem(compile_it(lambda x, k: k * x.sum()), n=4, maximize=True, args=args)
    assert herdlab.optimize(problem, "pbil", budget=200).value == problem("1111") == 12


@pytest.mark.parametrize(
    ("args", "message"), [({}, "missing.*'k'"), ({"k": 1, "j": 1}, "'j'"), (3, "a mapping")]
)
def test_arguments_that_do_not_fit_are_refused_at_once(args, message):
    with pytest.raises(ValueError, match=message):
        herdlab.problem(lambda x, k: 0, n=4, maximize=True, args=args)


VARIABLES = {
    "rate": {"low": 1e-6, "high": 1, "log": True},
    "depth": {"low": 1, "high": 4, "integer": True},
    "mode": ["a", None, 3],
    "share": {"low": -1, "high": 1},
}


def test_variables_are_drawn_evenly_on_their_scales():
    seen = []
    problem = herdlab.problem(lambda **x: seen.append(x) or 0, variables=VARIABLES, maximize=True)
    herdlab.optimize(problem, "random_search", budget=6000)
    decades = np.floor(np.log10([x["rate"] for x in seen]))
    assert np.bincount(-1 - decades.astype(int)) == pytest.approx([1000] * 6, rel=0.12)
    for name, values in ("depth", [1, 2, 3, 4]), ("mode", VARIABLES["mode"]):
        counts = [sum(x[name] == value for x in seen) for value in values]
        assert counts == pytest.approx([6000 / len(values)] * len(values), rel=0.1)
    assert {type(x["depth"]) for x in seen} == {int}


def test_variables_name_the_start_the_result_and_the_points_asked_for():
    def loss(rate, depth, mode, share, offset):
        return abs(np.log10(rate) + 3) + abs(depth - 2) + (mode != "a") + share**2 + offset

    about = {"variables": VARIABLES, "maximize": False}
    problem = herdlab.problem(loss, **about, args={"offset": 1})
    result = herdlab.optimize(problem, "pso", budget=1500)
    assert result.value == loss(**result.x, offset=1) == problem(result.x) < 1.01
    by_columns = herdlab.problem(loss, **about, args={"offset": 1}, vectorized=True)
    assert herdlab.optimize(by_columns, "pso", budget=1500).x == pytest.approx(result.x)
    start = {"rate": 0.001, "depth": 4, "mode": None, "share": 0.3}
    assert herdlab.optimize(problem, "ga", budget=1, start=start).x == start
    assert herdlab.search("pso", **about, budget=50, start=start).ask()[0] == start
    with pytest.raises(ValueError, match=r"start: depth is 2\.5; it should be a whole number"):
        herdlab.optimize(problem, "ga", budget=1, start=start | {"depth": 2.5})


@pytest.mark.parametrize(
    ("about", "message"),
    [
        ((0, 1), "a range, as in"),
        ([], "a list of choices"),
        ({"low": 0, "high": 1, "log": True}, "above 0"),
        ({"low": 2, "high": 1}, "exceeds"),
        ({"low": 0, "hihg": 1}, "did you mean 'high'"),
    ],
)
def test_a_variable_that_makes_no_sense_is_refused(about, message):
    with pytest.raises(ValueError, match=f"variables: a.*{message}"):
        herdlab.problem(lambda a: 0, variables={"a": about}, maximize=True)


def test_threads_get_their_own_values():
    problem = herdlab.problem(lambda x: sum(x.tolist()), n=2, bounds=(0, 1), maximize=True)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            wrong = threads.map(lambda k: sum(problem([k, 0]) != k for _ in range(5000)), range(4))
    finally:
        sys.setswitchinterval(usual)
    assert list(wrong) == [0] * 4


@pytest.mark.parametrize("name", [*catalog.names(herdlab.Problem), "lambda", "njit"])
def test_a_used_problem_can_be_copied_and_pickled(name):
    what = {"lambda": lambda x: x @ x, "njit": numba.njit(lambda x: x.sum())}.get(name, name)
    matrix = {"matrix": 1 - np.eye(7)}
    about = {"qubo": matrix, "maxcut": matrix, "ioh": {"suite": "bbob", "function": 3, "n": 4}}
    parameters = about.get(name, {}) if what == name else {"n": 5, "maximize": True}
    problem = herdlab.problem(what, **parameters)
    value = herdlab.optimize(problem, "ga", budget=200).value
    problem(problem.new_point())
    copies = copy.deepcopy(problem), pickle.loads(pickle.dumps(problem))
    del problem
    assert [herdlab.optimize(twin, "ga", budget=200).value for twin in copies] == [value] * 2


def test_a_compiled_function_is_compiled_once():
    def run(n):
        return herdlab.optimize(herdlab.problem(ones, n=n, maximize=True), "pbil", budget=99)

    ones = numba.njit(lambda x: x.sum())
    run(3)
    with event.install_recorder("numba:compile") as compilations:
        assert run(4).value == 4
    assert not compilations.buffer
