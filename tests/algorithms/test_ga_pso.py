import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins import Spy

import herdlab
from herdlab.algorithms.parts.neighbourhoods import neighbourhoods
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.algorithms.parts.variation import cross
from herdlab.algorithms.parts.walls import Walls
from herdlab.algorithms.parts.wheel import SELECTIONS, spin, weigh
from herdlab.core.arrays import aligned, zeros
from herdlab.core.random import Random, new_pool

INF = math.inf


def generations_of(algorithm, n, size, bounds=(-5, 5), **parameters):
    spy = Spy(lambda x: float(x @ x))
    problem = herdlab.problem(spy, n=n, bounds=bounds, maximize=False, noisy=False)
    result = herdlab.optimize(
        problem, algorithm, population=size, record=["positions"], **parameters
    )
    return result.records["positions"], spy, result


@given(size=st.sampled_from([1, 2, 7, 20, 127, 128, 129, 300, 700]), seed=st.integers(0, 99))
def test_ranking_is_pythons_stable_sort(size, seed):
    scores = np.random.default_rng(seed).choice([-INF, INF, *range(size // 3)], size)
    order, scratch = zeros(size, np.uint32), zeros(size, np.uint32)
    sort_descending(aligned(scores, float), order, scratch)
    assert order.tolist() == sorted(range(size), key=lambda k: -scores[k])


@given(size=st.sampled_from([1, 2, 31, 32, 33, 65, 500]), seed=st.integers(0, 99))
def test_a_wheel_of_any_size_stops_where_numpys_search_does(size, seed):
    rng = np.random.default_rng(seed)
    wheel = aligned(np.cumsum([*rng.integers(3, size=size - 1), 1]), float)
    draws = np.r_[0, 0.5, rng.random(50)]
    expected = np.searchsorted(wheel, draws * wheel[-1], side="right")
    assert [spin(wheel, draw) for draw in draws] == expected.tolist()


@pytest.mark.parametrize(
    ("selection", "scores", "twelfths"),
    [
        ("roulette", [7, 3, 1, 1], [9, 3, 0, 0]),
        ("roulette", [-1, -2, -4, -5], [6, 4.5, 1.5, 0]),
        ("roulette", [2, 2, 2, 2], [3, 3, 3, 3]),
        ("roulette", [INF, INF, 1, -INF], [6, 6, 0, 0]),
        ("roulette", [3, 2, 1, -INF], [8, 4, 0, 0]),
        ("roulette", [1, 1, -INF, -INF], [6, 6, 0, 0]),
        ("roulette", [-INF] * 4, [3, 3, 3, 3]),
        ("roulette", [1.5e308, 0, -1.5e308], [8, 4, 0]),
        ("ranked", [100, 1, 0], [6, 4, 2]),
        ("elitist", [100, 1, 0], [4, 4, 4]),
    ],
)
def test_selection_gives_each_its_share(selection, scores, twelfths):
    wheel = zeros(len(scores), float)
    weigh(wheel, np.array(scores, float), SELECTIONS.index(selection))
    slots = [spin(wheel, (k + 0.5) / 24) for k in range(24)]
    assert (np.bincount(slots, minlength=len(scores)) / 2).tolist() == twelfths


@pytest.mark.parametrize(
    ("cuts", "expected"), [(1, {"0111", "0011", "0001"}), (2, {"0100", "0110", "0010"})]
)
def test_crossover_cuts_everywhere_between_genes(cuts, expected):
    random, children = Random(0, "search"), set()
    for _ in range(100):
        cross(child := np.zeros(4, np.uint8), np.ones(4, np.uint8), 4, cuts, random)
        children.add("".join(map(str, child)))
    assert children == expected


@pytest.mark.parametrize("bounds", [None, (-5, 5)], ids=["bits", "reals"])
def test_mutation_changes_its_share_of_genes_and_the_elite_survives(bounds):
    only_mutation = {"elite": 1, "parents": 1, "mutation_probability": 0.2, "mutation_range": 0.5}
    (first, second), spy, _ = generations_of(
        "ga", 50, 400, bounds, generations=1, boundary="none", **only_mutation
    )
    best = first[np.argmin(spy.values[:400])]
    assert (second[0] == best).all()
    assert len(spy.values) == 400 + 399
    steps = (second[1:] - best)[second[1:] != best]
    assert len(steps) / (399 * 50) == pytest.approx(0.2, abs=0.01)
    if bounds:
        quartiles = np.quantile(steps, [0, 0.25, 0.5, 0.75, 1])
        assert quartiles == pytest.approx([-0.5, -0.25, 0, 0.25, 0.5], abs=0.03)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("reflect", [2, 2.5, 1.5, 1.5]), ("clamp", [2, 3, 1, 3]), ("none", [2, 3.5, 0.5, 9.5])],
)
def test_walls(rule, expected):
    walls = Walls(herdlab.Evaluator(herdlab.problem("sphere", bounds=(1, 3)), seed=0), rule)
    assert [walls.confine(0, x) for x in (2, 3.5, 0.5, 9.5)] == expected


GRAPH = [[3], [], [0, 1], [4, 5, 6], [0], [1], [2]]
NEIGHBOURS = {
    "global": ({}, lambda k, x: range(7)),
    "ring": ({"neighbours": 4}, lambda k, x: (k + np.arange(-1, 3)) % 7),
    "social": ({"graph": GRAPH}, lambda k, x: [k, *GRAPH[k]]),
    "geographical": ({"neighbours": 3}, lambda k, x: np.argsort(((x - x[k]) ** 2).sum(1))[:3]),
}


@pytest.mark.parametrize("topology", NEIGHBOURS)
@pytest.mark.parametrize("boundary", ["none", "clamp", "reflect"])
def test_pso_steps_follow_the_formula(topology, boundary):
    options, neighbours = NEIGHBOURS[topology]
    weights = {"inertia": 0.6, "personal_weight": 1.1, "neighbourhood_weight": 1.7}
    limits = {"velocity_range": 2, "velocity_limit": 6, "boundary": boundary}
    swarms, _, _ = generations_of(
        "pso", 5, 7, generations=6, topology=topology, **options, **weights, **limits
    )
    random, pool = Random(0, "search"), new_pool(16, np.uint32)
    x = -5 + 10 * random.uniforms(35).reshape(7, 5)
    v, p = -2 + 4 * random.uniforms(35).reshape(7, 5), x.copy()
    for swarm in swarms:
        assert swarm == pytest.approx(x)
        p = np.where(((x**2).sum(1) < (p**2).sum(1))[:, None], x, p)
        for k in range(7):
            guide = min((p[j] for j in neighbours(k, x)), key=lambda y: y @ y)
            random.fill(pool)
            r1, r2 = pool[:5] / 2**32, pool[8:13] / 2**32
            v[k] = np.clip(0.6 * v[k] + 1.1 * r1 * (p[k] - x[k]) + 1.7 * r2 * (guide - x[k]), -6, 6)
        x = x + v
        if boundary == "reflect":
            v[abs(x) > 5] *= -0.5
        x = {"none": x, "clamp": x.clip(-5, 5), "reflect": 2 * x.clip(-5, 5) - x}[boundary]


@pytest.mark.parametrize("topology", ["ring", "global"])
def test_a_stale_neighbourhood_best_is_refreshed_only_by_a_better_neighbour(topology):
    options, neighbours = NEIGHBOURS[topology]
    swarms, _, _ = generations_of(
        "pso",
        5,
        7,
        generations=30,
        topology=topology,
        neighbourhood_best="stale",
        boundary="none",
        **options,
    )
    random, pool = Random(0, "search"), new_pool(16, np.uint32)
    x = -5 + 10 * random.uniforms(35).reshape(7, 5)
    v, p, guides = -5 + 10 * random.uniforms(35).reshape(7, 5), x.copy(), x.copy()
    outdated = 0
    for swarm in swarms:
        assert swarm == pytest.approx(x)
        p = np.where(((x**2).sum(1) < (p**2).sum(1))[:, None], x, p)
        for k in range(7):
            best = p[k] @ p[k]
            for j in neighbours(k, x):
                if p[j] @ p[j] < best:
                    guides[k], best = p[j], p[j] @ p[j]
            outdated += guides[k] @ guides[k] > best
            random.fill(pool)
            pulls = pool[:5] * (p[k] - x[k]) + pool[8:13] * (guides[k] - x[k])
            v[k] = 0.7298 * v[k] + 1.49618 * pulls / 2**32
        x = x + v
    assert outdated > 10


def test_random_neighbourhoods_are_uniform_and_hold_the_particle():
    evaluator, social = (
        herdlab.Evaluator(herdlab.problem("sphere"), 0),
        neighbourhoods("random", 5, 3, None),
    )
    seen = set()
    for _ in range(200):
        social.rewire(Population(evaluator, 5), evaluator.random)
        seen |= {(k, *sorted(others)) for k, *others in social.members.reshape(5, 3).tolist()}
    triples = itertools.permutations(range(5), 3)
    assert seen == {(k, a, b) for k, a, b in triples if a < b}


def test_by_default_particles_neither_leave_the_box_nor_stick_to_it():
    _, spy, result = generations_of("pso", 10, 20, (-0.5, 9), generations=600)
    assert -0.5 < np.min(spy.points) < np.max(spy.points) < 9
    assert result.value < 1e-10


@pytest.mark.parametrize(("algorithm", "each"), [("ga", 10), ("pso", 20)])
def test_survivors_are_evaluated_again_under_noise(algorithm, each):
    def evaluations(**options):
        return generations_of(algorithm, 3, 20, generations=4, **options)[2].evaluations

    assert evaluations() == evaluations(noise=1, reevaluate=False) == 20 + 4 * each
    assert evaluations(noise=1) == evaluations(reevaluate=True) == 20 + 4 * 2 * each


def test_a_survivors_score_is_the_mean_of_its_samples():
    samples = iter([1.0, 2.0, 6.0, 10.0, 20.0])
    problem = herdlab.problem(lambda x: next(samples), n=1, maximize=True)
    evaluator = herdlab.Evaluator(problem, seed=0)
    population = Population(evaluator, 1)
    for repeats, mean in (2, 3), (1, 15):
        population.evaluate(evaluator.tally, 0, 1)
        for _ in range(repeats):
            population.reevaluate(evaluator.tally, 1)
        assert population.scores[0] == mean


def test_noise_has_its_deviation_and_the_last_whole_generations_best_is_reported():
    samples = []

    class Sampler(herdlab.Algorithm):
        kinds = ("reals",)

        def search(self, evaluator):
            for k in itertools.count():
                samples.append(evaluator.score([k / 1e9]))
                if k % 7 == 6:
                    evaluator.end_generation()

    problem = herdlab.problem(lambda x: x[0], n=1, bounds=(0, 1), maximize=True)
    result = herdlab.optimize(problem, Sampler, budget=4 * 3504, noise={"sd": 3, "span": 4})
    assert np.std(samples) == pytest.approx(1.5, rel=0.05)
    assert result.value == (3493 + np.argmax(samples[3493:3500])) / 1e9
