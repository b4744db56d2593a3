"""What cma_es, hea_real and differential_evolution must cope with."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from twins import Spy

import herdlab
from herdlab.algorithms.parts.elementary import Normals
from herdlab.algorithms.parts.success_history import SuccessHistory
from herdlab.core.random import Random

STRATEGIES = ["cma_es", "hea_real"]
all_three = pytest.mark.parametrize("name", [*STRATEGIES, "differential_evolution"])
strategies = pytest.mark.parametrize("name", STRATEGIES)


def minimise(function, name, n=6, bounds=(-5, 5), budget=12_000, noisy=False, **options):
    spy = Spy(function)
    problem = herdlab.problem(spy, n=n, bounds=bounds, maximize=False, noisy=noisy)
    result = herdlab.optimize(problem, name, budget=budget, **options)
    assert ((bounds[0] <= np.array(spy.points)) & (np.array(spy.points) <= bounds[1])).all()
    return result


def ellipsoid(n):
    rotation, scales = stats.ortho_group.rvs(n, random_state=0), np.logspace(0, 6, n)
    return lambda x: scales @ (rotation @ (x - 1)) ** 2


def test_a_rotated_ellipsoid_takes_pycmas_evaluations_and_herding_half_of_them():
    cma = pytest.importorskip("cma")
    function, seeds = ellipsoid(8), [1, 2, 3]
    options = {"ftarget": 1e-8, "verbose": -9}
    theirs = sum(
        cma.fmin2(function, [-2] * 8, 2, options | {"seed": s})[1].countevals for s in seeds
    )
    plain, herded = (
        sum(minimise(function, name, 8, target=1e-8, seed=seed).evaluations for seed in seeds)
        for name in STRATEGIES
    )
    assert plain == pytest.approx(theirs, rel=0.2)
    assert herded < theirs / 2


@all_three
def test_an_optimum_on_walls_and_one_just_inside_are_found(name):
    centre = np.array([7, -9, 5, 4.999, 0, -1])
    result = minimise(lambda x: ((x - centre) ** 2).sum() - 20, name, target=1e-10)
    assert result.x == pytest.approx(centre.clip(-5, 5), abs=1e-4)


@all_three
def test_a_slope_is_followed_into_its_corner(name):
    def runs(n, count, target):
        slopes = np.logspace(0, 1, n)
        for seed in range(count):
            result = minimise(lambda x: slopes @ (5 - x), name, n, target=target, seed=seed)
            assert result.value <= target
            yield result.evaluations

    if name in STRATEGIES:  # pycma, which may leave the box, needs 500 to 700 evaluations
        assert np.median(list(runs(40, 7, target=0))) < 1000
    else:  # it goes only halfway to a wall at a time
        assert max(runs(6, 1, target=1e-10)) < 12_000


@pytest.mark.parametrize(
    ("name", "n"), [("cma_es", 40), ("hea_real", 40), ("differential_evolution", 10)]
)
def test_the_step_ellipsoid_is_solved_within_the_budget_that_pycma_needs(name, n):
    pytest.importorskip("ioh")
    problem = herdlab.problem("ioh", suite="bbob", function=7, instance=101, n=n)
    target = problem.optimum + 1e-8
    assert herdlab.optimize(problem, name, budget=2000 * n, target=target, seed=101).value <= target


@strategies
def test_no_variable_of_hundreds_is_left_on_a_flat_margin(name):
    problem = herdlab.problem("sphere", n=256)
    for seed in range(4):  # a mask clips, so the function is flat near some walls
        result = herdlab.optimize(problem, name, budget=30 * 256, mask=True, seed=seed)
        assert np.abs(result.x).max() < 2


@all_three
def test_scales_may_differ_by_ten_orders_in_the_box_or_in_the_function(name):
    scales = np.logspace(-5, 5, 6)
    boxed = minimise(lambda x: ((x / scales - 1) ** 2).sum(), name, bounds=(-scales, 3 * scales))
    assert boxed.value < 1e-12
    assert minimise(lambda x: (((x - 1) * scales) ** 2).sum(), name, budget=30_000).value < 1e-12


@all_three
@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_values_may_have_any_size(name, factor):
    assert minimise(lambda x: factor * (x - 1) @ (x - 1), name).value < 1e-12 * factor


@all_three
def test_plateaus_and_infinite_values_are_crossed(name):
    assert minimise(lambda x: (np.round(x - 2) ** 2).sum(), name, target=0).value == 0
    fenced = minimise(lambda x: math.inf if x[:3].min() < 1 else (x - 1.1) @ (x - 1.1), name)
    assert fenced.value < 1e-6


@all_three
def test_fixed_variables_stay_put(name):
    low, high = np.array([-5, 2, -5, 0.1] * 5), np.array([5, 2, 5, 0.1] * 5)
    result = minimise(lambda x: x @ x, name, 20, (low, high), budget=20_000)
    assert result.value == pytest.approx(5 * 4.01, abs=1e-6)
    assert minimise(sum, name, 3, (2, 2), budget=500).value == 6


@all_three
def test_integers_and_choices_are_searched_with_reals(name):
    def loss(rate, depth, width, mode):
        return math.log(rate / 1e-3) ** 2 + (depth - 7) ** 2 + abs(width - 90) + (mode != "b")

    variables = {
        "rate": {"low": 1e-6, "high": 1, "log": True},
        "depth": {"low": 1, "high": 20, "integer": True},
        "width": {"low": 1, "high": 100, "integer": True},
        "mode": ["a", "b", "c"],
    }
    problem = herdlab.problem(loss, maximize=False, variables=variables)
    assert herdlab.optimize(problem, name, budget=5000, target=1e-8).value <= 1e-8


@all_three
def test_noise_is_averaged_out(name):
    rng = np.random.default_rng(0)
    result = minimise(lambda x: x @ x + rng.normal(), name, noisy=True)
    assert result.x @ result.x < (0.15 if name in STRATEGIES else 2)  # single samples scatter by 1


@strategies
def test_the_search_begins_at_a_given_start(name):
    def needle(x):
        return min((x - 4) @ (x - 4), 3 + 0.01 * x @ x)

    assert minimise(needle, name, budget=2000, start=np.full(6, 3.7)).value < 1e-8
    assert minimise(needle, name, budget=2000).value >= 3


@strategies
def test_restarts_double_the_population_and_solve_rastrigin(name):
    problem = herdlab.problem("rastrigin", n=6)
    options = {"budget": 10**6, "target": 1e-10, "mask": True, "record": "population"}
    result = herdlab.optimize(problem, name, **options)
    sizes = np.unique(result.records["population"])
    assert set(np.log2(sizes / sizes[0])) <= set(range(10))
    assert len(sizes) > 3
    assert result.value <= 1e-10
    assert result.evaluations < 200_000


def test_herding_fits_its_population_to_the_budget_unless_one_is_given():
    def sizes(name="hea_real", **options):
        problem = herdlab.problem("rastrigin", n=10)
        return herdlab.optimize(problem, name, record="population", **options).records["population"]

    assert [sizes(budget=budget)[0] for budget in (100, 900, 5000)] == [6, 8, 10]
    assert sizes("cma_es", budget=100)[0] == sizes(budget=100, population=10)[0] == 10
    assert sizes(budget=100, noise=1)[0] == 10
    fitted, given = sizes(budget=20_000), sizes(budget=20_000, population=10)
    assert set(given) <= {10 * 2**k for k in range(10)}
    assert fitted[-1] < given[-1]


def test_a_small_budget_goes_further_with_the_fitted_population():
    def decades(**options):
        problem = herdlab.problem("sphere", n=10)
        runs = (herdlab.optimize(problem, "hea_real", seed=s, **options) for s in range(5))
        return np.mean([math.log10(run.value) for run in runs])

    assert decades(budget=250, mask=True) < decades(budget=250, mask=True, population=10) - 1


@all_three
def test_many_variables_take_memory_in_proportion(name):
    problem = herdlab.problem("sphere", n=20_000)
    herdlab.optimize(herdlab.problem("sphere"), name, budget=10)
    tracemalloc.start()
    result = herdlab.optimize(problem, name, budget=600, mask=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2500 * problem.n
    assert result.value < result.trace[0, 1]


@strategies
def test_blocks_learn_the_correlations_of_neighbours(name):
    problem = herdlab.problem("rosenbrock", n=32)
    assert herdlab.optimize(problem, name, budget=300_000, block=16, target=4).value <= 4


def test_the_success_history_keeps_weighted_lehmer_means():
    history, gains = SuccessHistory(Normals(Random(0, "search"), 1), 4000), np.array([1, 5, 0.5])
    for k in range(4000):
        history.draw(k)
    cauchy = stats.cauchy(0.5, 0.1)
    quartiles = cauchy.ppf(cauchy.cdf(0) + cauchy.sf(0) * np.array([0.25, 0.5, 0.75]))
    assert np.quantile(history.f, [0.25, 0.5, 0.75]) == pytest.approx(quartiles, abs=0.015)
    assert (history.cr.mean(), history.cr.std()) == pytest.approx((0.5, 0.1), abs=0.005)
    for k, gain in enumerate(gains):
        history.succeed(k, gain)
    history.learn()
    expected = [gains @ v[:3] ** 2 / (gains @ v[:3]) for v in (history.f, history.cr)]
    assert history.means[:2] == pytest.approx(np.array([expected, [0.5, 0.5]]))


def test_differential_evolutions_population_shrinks_in_step_with_the_budget():
    problem = herdlab.problem("sphere", n=5)
    run = herdlab.optimize(problem, "differential_evolution", budget=10_000, record="population")
    spent, sizes = run.records["evaluations"][:-1], run.records["population"][1:]
    assert sizes == pytest.approx(90 - 86 * spent / 10_000, abs=0.51)
