"""Masks, shifts and encodings, and the cache of evaluations."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins import Spy

import herdlab
from herdlab.core.evaluation_cache import with_cache
from herdlab.transforms.encoding import encoded
from herdlab.transforms.mask import masked
from herdlab.transforms.shift import shifted

CUBE = list(itertools.product((0, 1), repeat=6))


@given(st.integers(0, 1000))
def test_a_mask_is_an_isometry_of_the_cube(seed):
    problem = herdlab.problem("bqp", n=6)
    moved = masked(problem, seed)
    images = np.array([moved.decode(np.array(x, np.uint8)) for x in CUBE])
    assert [moved(x) for x in CUBE] == [problem(y) for y in images]
    assert sorted(map(tuple, images)) == CUBE
    assert (images != images[0]).sum(axis=1).tolist() == [sum(x) for x in CUBE]


def test_masks_differ_between_seeds_and_permute():
    problem, unit = herdlab.problem("onemax", n=50), np.eye(50, dtype=np.uint8)
    zero = [masked(problem, seed).decode(0 * unit[0]) for seed in (0, 1)]
    assert 10 < (zero[0] != zero[1]).sum() < 40
    places = [np.argmax(masked(problem, 0).decode(x) != zero[0]) for x in unit]
    assert places != sorted(places)


def test_a_shift_moves_the_optimum_and_keeps_points_in_the_box():
    spy = Spy(lambda x: float(x @ x))
    problem = herdlab.problem(spy, n=4, bounds=(-5, 5), maximize=False)
    shift = shifted(problem, 3).decode(np.zeros(4))
    assert 0 < np.abs(shift).min() < np.abs(shift).max() <= 2
    assert shifted(problem, 3)(-shift) == 0
    result = herdlab.optimize(problem, "pso", budget=4000, seed=3, mask=True)
    assert np.abs(spy.points).max() <= 5
    assert np.abs(result.x).max() < 1e-3


@pytest.mark.parametrize("name", ["gray", "binary"])
def test_codes_cover_the_grid_and_gray_neighbours_are_one_bit_apart(name):
    line = herdlab.problem(lambda x: x[0], n=1, bounds=(-3, 60), maximize=True)
    coded = encoded(line, name == "gray", 6)
    ordered = sorted(CUBE, key=coded)
    assert [coded(x) for x in ordered] == list(range(-3, 61))
    codes = [int("".join(map(str, x)), 2) for x in ordered]
    assert codes == [k ^ (k >> 1) if name == "gray" else k for k in range(64)]
    assert (np.abs(np.diff(ordered, axis=0)).sum(axis=1).max() == 1) == (name == "gray")


@pytest.mark.parametrize("algorithm", ["annealing", "hea", "hea_plus", "ga"])
@pytest.mark.parametrize("bits", [1, 9, 52])
def test_coded_and_shifted_solutions_are_reported_as_the_problems_reals(algorithm, bits):
    problem = herdlab.problem("rosenbrock", n=3, bounds=([-1, 0, 0.1], 2.3))
    encoding = {"name": "gray", "bits": bits}
    for mask in False, True:
        result = herdlab.optimize(problem, algorithm, budget=500, encoding=encoding, mask=mask)
        assert problem(result.x) == result.value
        assert np.all((result.x >= [-1, 0, 0.1]) & (result.x <= 2.3))


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("bqp", {"n": 333}), ("maxsat", {"n": 250}), ("nk", {"n": 256}), ("labs", {"n": 1250})],
)
def test_the_cache_gives_the_full_value_near_and_far(name, parameters):
    problem, rng = herdlab.problem(name, **parameters), np.random.default_rng(0)
    cached, x = with_cache(problem), np.zeros(problem.n, np.uint8)
    assert cached is not problem
    for flips in rng.choice([0, 1, 2, problem.cheap_flips, problem.cheap_flips + 1, 200], 300):
        y = x ^ (rng.permutation(problem.n) < flips)
        assert cached(y) == problem(y)
        x = y if rng.random() < 0.5 else x


def test_small_steps_are_evaluated_by_flips():
    class Counted(herdlab.Struct):
        calls: np.ndarray

        @herdlab.kernel
        def evaluate(self, x):
            self.calls[0] += 1
            return 0.0

        start = evaluate

        @herdlab.kernel
        def try_flip(self, x, i):
            return 0.0

        @herdlab.kernel
        def commit(self, x, i):
            pass

    calls = np.zeros(1)
    problem = herdlab.Objective(200, True, lambda: Counted(calls=calls), cheap_flips=20)
    herdlab.optimize(problem, "one_plus_one", budget=2)  # the first run checks the increments
    calls[0] = 0
    assert herdlab.optimize(problem, "one_plus_one", budget=1000).evaluations == 1000
    assert calls[0] == 3  # the first point, the start from the second, and the final check
