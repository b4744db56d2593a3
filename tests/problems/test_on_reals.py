import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.problems import get_problem

import herdlab

NAMES = ["sphere", "rosenbrock", "rastrigin", "griewank"]


@pytest.mark.parametrize("name", NAMES)
@given(x=st.lists(st.floats(-600, 600), min_size=2, max_size=40))
def test_values_are_pymoos(name, x):
    centre = 0.5 if name == "sphere" else 0  # of pymoo's sphere
    [expected] = get_problem(name, n_var=len(x)).evaluate(np.array(x) + centre)
    assert herdlab.problem(name, n=len(x))(x) == pytest.approx(expected, rel=1e-11, abs=1e-11)


@pytest.mark.parametrize("name", NAMES)
def test_the_optimum_is_exactly_zero_and_declared_only_inside_the_box(name):
    problem = herdlab.problem(name, n=11)
    assert problem([float(name == "rosenbrock")] * 11) == problem.optimum == 0
    assert herdlab.problem(name, bounds=(2, 3)).optimum is None
    assert problem([1e200] * 11) == math.inf
