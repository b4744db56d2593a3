"""`qubo` and `maxcut` from matrices in memory, and the senses of their files."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from increments import assert_increments_are_exact
from scipy import sparse

import herdlab
from herdlab import catalog

FORMS = [np.array, np.asfortranarray, np.ndarray.tolist, sparse.coo_array, sparse.csc_matrix]
FORMS += [sparse.dok_array, sparse.dia_array]


@given(
    n=st.integers(1, 70),
    density=st.sampled_from([0, 0.02, 1]),
    scale=st.sampled_from([1, 0.25, 0.1, 1e-200, 2**30]),
    form=st.sampled_from(FORMS[:-1]),
    seed=st.integers(0, 99),
)
def test_values_are_numpys(n, density, scale, form, seed):
    rng = np.random.default_rng(seed)
    q = rng.integers(-9, 10, (n, n)) * (rng.random((n, n)) < density) * scale
    x = rng.integers(2, size=n)
    close = {"abs": 1e-10 * scale, "rel": 1e-14}
    qubo = herdlab.problem("qubo", matrix=form(q))
    assert (qubo.n, qubo.maximize, qubo(x)) == (n, False, pytest.approx(x @ q @ x, **close))
    assert_increments_are_exact(qubo, rng)
    w = q + q.T
    for weights in w, np.triu(w), np.tril(w):
        cut = herdlab.problem("maxcut", matrix=form(weights))
        assert (cut.n, cut.maximize, cut(x)) == (n, True, pytest.approx(x @ w @ (1 - x), **close))
    assert_increments_are_exact(cut, rng)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.float16, np.float32, object])
def test_narrow_types_do_not_wrap_around(dtype):
    q = np.full((2, 2), 127).astype(dtype)
    assert herdlab.problem("qubo", matrix=q)([1, 1]) == 4 * float(q[0, 0])


def test_a_matrix_gives_the_run_of_its_file(tmp_path):
    q = np.random.default_rng(0).normal(size=(40, 40))
    np.savetxt(tmp_path / "q", q)
    from_file = herdlab.problem("qubo", path=tmp_path / "q", format="dense", maximize=True)
    from_matrix = herdlab.problem("qubo", matrix=q, maximize=True)
    q[:] = 0  # the problem keeps its own copy
    a, b = (herdlab.optimize(p, "annealing", budget=2000) for p in (from_file, from_matrix))
    assert a.trace.tolist() == b.trace.tolist() and a.value > 50


def test_a_matrix_is_recorded_by_its_contents():
    def recorded(matrix):
        return catalog.define_problem("qubo", matrix=matrix).model_dump(mode="json")

    q = np.array([[1, 2], [0, 3]])
    assert all(recorded(form(q)) == recorded(q) != recorded(form(-q)) for form in FORMS)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("qubo", {"matrix": np.zeros((2, 3))}, r"should be square.*\(2, 3\)"),
        ("qubo", {"matrix": np.zeros((0, 0))}, "should be square"),
        ("qubo", {"matrix": [[1, 2], [3]]}, "should be rows of numbers"),
        ("qubo", {"matrix": {(0, 1): 2}}, "should be rows of numbers"),
        ("qubo", {"matrix": [[1j]]}, "real numbers, not complex"),
        ("qubo", {"matrix": [[1, np.nan], [0, 1]]}, r"the entry \[0, 1\] is nan"),
        ("qubo", {"matrix": [[2**53]]}, "scale them down"),
        ("qubo", {"matrix": [[1]], "path": "a"}, "either path or matrix"),
        ("qubo", {"matrix": [[1]], "format": "orlib"}, "leave them out with a matrix"),
        ("maxcut", {"matrix": [[0, 1], [2, 0]]}, "is 1 one way and 2 the other"),
        ("maxcut", {"matrix": [[0, 1, 1], [1, 0, 0], [0, 0, 0]]}, "is 1 one way and 0 the other"),
    ],
)
def test_bad_matrices_are_named(name, parameters, message):
    with pytest.raises(ValueError, match=message):
        herdlab.problem(name, **parameters)


@pytest.mark.parametrize(
    ("text", "format", "best", "value"),
    [
        ("-1 3 0\n0 -2 -1\n0 0 0", "dense", (0, 1, 1), -3),
        ("# vartype=BINARY\n0 0 -1.0\n0 1 3.0\n1 1 -2.0\n1 2 -1.0", "auto", (0, 1, 1), -3),
        ("3 4\n1 1 4\n2 2 2\n3 3 1\n1 2 -5", "mqlib", (1, 0, 1), 5),
    ],
)
def test_files_have_their_sense(tmp_path, text, format, best, value):
    (tmp_path / "q").write_text(text)
    problem = herdlab.problem("qubo", path=tmp_path / "q", format=format)
    found = (max if problem.maximize else min)(itertools.product([0, 1], repeat=3), key=problem)
    assert (found, problem(found)) == (best, value)
