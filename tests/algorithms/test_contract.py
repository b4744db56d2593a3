"""What holds for every algorithm."""

import math

import numpy as np
import pytest
from twins import Spy

import herdlab
from herdlab import catalog

CASES = [
    (name, kind)
    for name in catalog.names(herdlab.Algorithm)
    for kind in catalog.algorithm_class(name).kinds
]
NOT_LEARNING = "random_search", "fixed_target"
every_algorithm = pytest.mark.parametrize(("name", "kind"), CASES)


def own(function, kind, n=12, maximize=True):
    bounds = (-1, 2) if kind == "reals" else None
    return herdlab.problem(function, n=n, maximize=maximize, bounds=bounds)


def built_in(kind):
    return herdlab.problem("nk", n=100) if kind == "bits" else herdlab.problem("rastrigin", n=70)


def rugged(x):
    return math.sin(x @ np.arange(1, len(x) + 1)) + x.sum()


def same(a, b):
    return np.array_equal(a.x, b.x) and np.array_equal(a.trace, b.trace)


@every_algorithm
@pytest.mark.parametrize("function", [rugged, lambda x: 0.0], ids=["rugged", "flat"])
def test_the_budget_is_spent_exactly_and_the_best_point_is_reported(name, kind, function):
    for n, budget in [(12, b) for b in (1, 9, 10, 11, 19, 21, 63, 65, 700)] + [(1, 300), (2, 300)]:
        spy = Spy(function)
        result = herdlab.optimize(own(spy, kind, n, maximize=False), name, budget=budget)
        assert len(spy.values) == result.evaluations == budget
        best = np.minimum.accumulate(spy.values)
        improvements = np.flatnonzero(np.diff(best, prepend=math.inf))
        assert result.trace.tolist() == [[k + 1, best[k]] for k in improvements]
        assert result.value == best[-1]
        assert np.array_equal(result.x, spy.points[improvements[-1]])
        low, high = (-1, 2) if kind == "reals" else (0, 1)
        assert low <= np.min(spy.points) <= np.max(spy.points) <= high


@every_algorithm
def test_a_seed_decides_the_run_and_probes_do_not(name, kind):
    def run(seed, **options):
        return herdlab.optimize(built_in(kind), name, budget=3000, seed=seed, **options)

    probes = list(catalog.algorithm_class(name).probes)
    watched = run(5, record=probes)
    assert same(run(5), watched)
    assert not same(run(6), watched)
    for probe in probes:
        assert 1 < len(watched.records[probe]) == len(watched.records["generation"]) <= 1024
        assert len(set(np.diff(watched.records["generation"]))) == 1


@every_algorithm
@pytest.mark.parametrize(
    ("on_bits", "n", "mask"),
    [("nk", 100, True), ("onemax", 20, False), ("leading_ones", 64, False)],
)
def test_increments_padding_and_the_sense_change_nothing(name, kind, on_bits, n, mask):
    problem = herdlab.problem(on_bits if kind == "bits" else "rastrigin", n=n)
    opposite = herdlab.problem(
        lambda x: -problem(x),
        n=problem.n,
        maximize=not problem.maximize,
        bounds=problem.bounds,
        noisy=False,
    )
    a, b = (herdlab.optimize(p, name, budget=1500, mask=mask) for p in (problem, opposite))
    assert np.array_equal(a.x, b.x)
    assert np.array_equal(a.trace, b.trace * [1, -1])
    assert problem(a.x) == a.value


@every_algorithm
def test_a_target_or_a_number_of_generations_ends_the_run(name, kind):
    problem = built_in(kind)
    whole = herdlab.optimize(problem, name, budget=2000)
    evaluation, value = whole.trace[len(whole.trace) // 2]
    cut = herdlab.optimize(problem, name, budget=2000, target=value)
    assert (cut.evaluations, cut.value) == (evaluation, value)
    for generations in 0, 3:
        assert herdlab.optimize(problem, name, generations=generations).generations == generations


@every_algorithm
def test_under_noise_samples_are_counted_and_values_are_free_of_it(name, kind):
    spy = Spy(rugged)
    result = herdlab.optimize(own(spy, kind), name, budget=3001, noise={"sd": 50, "span": 3})
    assert (result.evaluations, len(spy.values)) == (3001, 1001)
    assert result.value == rugged(result.x) == result.trace[-1, 1]
    assert set(result.trace[:, 1]) <= set(spy.values)
    assert result.trace[0, 0] <= 3
    assert (np.diff(result.trace[:, 0]) > 0).all()
    assert (np.diff(result.trace[:, 1]) < 0).any()


@every_algorithm
def test_infinite_values_are_ordinary(name, kind):
    def cliffs(x):
        return math.inf if x[:3].min() > 0.5 else -math.inf if x[3] > 0.5 else x.sum()

    assert herdlab.optimize(own(cliffs, kind), name, budget=900).value == math.inf
    assert herdlab.optimize(own(lambda x: -math.inf, kind), name, budget=200).value == -math.inf


@pytest.mark.parametrize(("name", "kind"), [case for case in CASES if case[0] not in NOT_LEARNING])
@pytest.mark.parametrize("budget", [2000, 30_000])
def test_defaults_converge_on_an_easy_problem_whatever_the_budget(name, kind, budget):
    problem = herdlab.problem("onemax", n=40) if kind == "bits" else herdlab.problem("sphere", n=5)
    result = herdlab.optimize(problem, name, budget=budget, mask=True)
    assert abs(result.value - problem.optimum) <= (1 if budget == 2000 else 1e-5)


def test_a_span_is_paid_for_even_without_noise():
    result = herdlab.optimize(built_in("bits"), "pbil", budget=100, noise={"sd": 0, "span": 5})
    assert (result.evaluations, result.generations) == (100, 1)


def test_a_trace_longer_than_its_buffer_is_whole():
    result = herdlab.optimize(herdlab.problem("onemax", n=3000), "local_search", budget=40_000)
    assert len(result.trace) > 1000
    assert set(np.diff(result.trace[:, 1])) == {1}


@pytest.mark.parametrize(
    ("problem", "algorithm", "options", "message"),
    [
        ("sphere", "hea", {}, "add encoding"),
        ("labs", "pso", {}, "use an algorithm for bits"),
        ("sphere", "pso", {"encoding": "gray"}, "leave encoding out"),
        ("labs", "ga", {"encoding": "gray"}, "on bits already"),
        ("labs", "anealing", {}, "did you mean 'annealing'"),
        ("labs", "hea", {"budgt": 5}, "did you mean 'budget'"),
        ("labs", "hea", {"budget": None}, "needs a limit"),
        ("labs", "hea", {"budget": 0}, "budget=0"),
        ("labs", "hea", {"seed": -1}, "seed=-1"),
        ("labs", "hea", {"selection": 11}, "exceeds population"),
        ("labs", "hea", {"learning_rate": math.nan}, "learning_rate=nan"),
        ("labs", "hea", {"herding": "mid"}, "'max', 'min' or 'spin'"),
        ("labs", "hea", {"record": ["discrepency"]}, "did you mean 'discrepancy'"),
        ("labs", "hea", {"noise": {"sd": 1, "spam": 2}}, "did you mean 'span'"),
        ("labs", "pbil", {"population": 10**9}, "GiB"),
        ("sphere", "pso", {"topology": "social"}, "needs a graph"),
        ("sphere", "pso", {"topology": "social", "population": 1, "graph": [[1]]}, "from 0 to 0"),
        ("sphere", "ga", {"elite": 20}, "below population"),
    ],
)
def test_mistakes_are_refused_with_the_remedy(problem, algorithm, options, message):
    with pytest.raises(ValueError, match=message):
        herdlab.optimize(herdlab.problem(problem), algorithm, **{"budget": 10} | options)


@pytest.mark.parametrize("name", ["hea", "gomea"])
def test_matrices_that_cannot_fit_are_refused(name):
    with pytest.raises(ValueError, match=r"n=200000 would take .* GiB"):
        herdlab.optimize(herdlab.problem("onemax", n=200_000), name, budget=10)
