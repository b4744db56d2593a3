"""Users' incremental problems: wrong ones are caught, and rounding is not held against them."""

import numpy as np
import pytest

import herdlab
from herdlab import catalog

N = 40
SOUND, CARRIED, FORGOTTEN, ONE_WAY, BAD_START = range(5)


class Glass(herdlab.Struct):
    couplings: np.ndarray
    fault: int
    energy: float

    @herdlab.kernel
    def evaluate(self, x):
        total = 0.0
        for i in range(len(x)):
            for j in range(i):
                total += self.couplings[i, j] * (2.0 * x[i] - 1) * (2.0 * x[j] - 1)
        return total

    @herdlab.kernel
    def start(self, x):
        self.energy = self.evaluate(x)
        return self.energy + (self.fault == BAD_START)

    @herdlab.kernel
    def change(self, x, i):
        field = 0.0
        for j in range(len(x)):
            if not (self.fault == CARRIED and i == 17 and j == 3):
                field += self.couplings[i, j] * (2.0 * x[j] - 1)
        return -2 * field * (2.0 * x[i] - 1)

    @herdlab.kernel
    def try_flip(self, x, i):
        wrong = i == 17 and (self.fault == FORGOTTEN or (self.fault == ONE_WAY and x[i] == 1))
        return self.energy + self.change(x, i) - 0.001 * wrong

    @herdlab.kernel
    def commit(self, x, i):
        self.energy += self.change(x, i)


def glass(fault=SOUND, **more):
    upper = np.triu(np.random.default_rng(0).normal(size=(N, N)), 1)
    return herdlab.Objective(N, True, lambda: Glass(couplings=upper + upper.T, fault=fault), **more)


@pytest.mark.parametrize("fault", [CARRIED, FORGOTTEN, ONE_WAY])
def test_a_flip_that_is_wrong_for_one_bit_is_caught_before_the_search(fault):
    message = "try_flip gave .*, but evaluate .*, on flipping bit 17 of x"
    for name, more in ("annealing", {}), ("one_plus_one", {"cheap_flips": 10}):
        with pytest.raises(ValueError, match=message) as raised:
            herdlab.optimize(glass(fault, **more), name, budget=10**9)
        assert raised.value.result is None
    with pytest.raises(ValueError, match=message):
        herdlab.check(glass(fault))


def test_a_wrong_start_is_caught():
    with pytest.raises(ValueError, match="start gave"):
        herdlab.optimize(glass(BAD_START), "local_search", budget=10)


@pytest.mark.parametrize("name", ["annealing", "local_search", "hea_plus", "one_plus_one"])
@pytest.mark.parametrize("mask", [False, True])
def test_increments_may_differ_by_rounding(name, mask):
    problem = glass(cheap_flips=10)
    result = herdlab.optimize(problem, name, budget=100_000, mask=mask)
    assert result.value == problem(result.x) == result.trace[-1, 1]
    assert (np.diff(result.trace[:, 1]) > 0).all()


def test_drift_stays_bounded():
    class Leaky(herdlab.Struct):
        drift: float

        @herdlab.kernel
        def evaluate(self, x):
            return 1.0

        @herdlab.kernel
        def start(self, x):
            self.drift = 0.0
            return 1.0

        @herdlab.kernel
        def try_flip(self, x, i):
            return 1.0 + self.drift

        @herdlab.kernel
        def commit(self, x, i):
            self.drift += 1e-14  # over the whole run, ten times what passes for rounding

    result = herdlab.optimize(herdlab.Objective(5, True, Leaky), "annealing", budget=10**6)
    assert result.trace.tolist() == [[1, 1]]


@pytest.mark.parametrize("name", ["nk", "labs", "maxsat", "sphere"])
def test_sound_problems_pass_the_thorough_check(name):
    assert herdlab.check(catalog.problem(name)) is None
    assert herdlab.check(glass()) is None


def test_the_thorough_check_notices_undeclared_noise():
    with pytest.raises(ValueError, match="and then"):
        herdlab.check(herdlab.problem(lambda x: np.random.rand(), n=3, maximize=True))
