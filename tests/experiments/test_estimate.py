import pytest

import herdlab
from herdlab import catalog
from herdlab.experiments.jobs.estimate import estimate
from herdlab.settings import Settings


def of(problem, algorithm, n, **settings):
    return estimate(
        catalog.define_problem(problem, n=n),
        catalog.define_algorithm(algorithm),
        Settings.parse(**settings),
    )


def test_only_algorithms_with_matrices_are_charged_for_pairs():
    cheap, dear = (of("onemax", name, 10_000, budget=10**6) for name in ("one_plus_one", "hea"))
    assert cheap.seconds < 10 < 3600 < dear.seconds
    assert dear.megabytes - cheap.megabytes >= 2 * 4 * 10_000**2 / 1e6  # two float32 matrices


def test_memory_covers_two_snakemakes_and_a_compilation():
    assert of("onemax", "annealing", 10, budget=1).megabytes > 558 * 2**20 / 1e6


def test_the_first_limit_counts_and_a_span_costs_one_call():
    whole = of("sphere", "pso", 30, budget=20_000_000).seconds
    assert of("sphere", "pso", 30, generations=999_999).seconds == whole
    assert of("sphere", "pso", 30, budget=20_000_000, generations=10**9).seconds == whole
    assert (
        of("sphere", "pso", 30, budget=20_000_000, noise={"sd": 1, "span": 10}).seconds < whole / 5
    )


@pytest.mark.parametrize("name", catalog.names(herdlab.Problem))
def test_no_instance_is_built_and_no_file_is_needed(name, monkeypatch):
    needed = {
        "maxcut": {"path": "absent.txt"},
        "qubo": {"path": "absent.txt", "format": "orlib"},
        "ioh": {"suite": "pbo", "function": 1, "n": 10},
    }
    problem = catalog.define_problem(name, **needed.get(name, {}))
    monkeypatch.delattr(type(problem), "build")
    assert 0 < estimate(problem, catalog.define_algorithm("ga"), Settings(budget=1000)).seconds < 1


def test_users_components_are_taken_for_python_unless_they_say():
    class Silent(herdlab.Algorithm):
        cost: float = 1  # a name that stays free

        def search(self, evaluator): ...

    class Slow(Silent):
        def estimated_cost(self, n):
            return herdlab.SearchCost(seconds=1, bytes=1e9)

    problem, settings = catalog.define_problem(sum, n=5, maximize=True), Settings(budget=1000)
    assert 0.1 < estimate(problem, Silent(), settings).seconds < 1
    assert min(estimate(problem, Slow(), settings)) > 1000
