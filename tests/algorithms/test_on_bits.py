"""The algorithms on bits, compared with theory, or with twins that share their random numbers."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats
from twins import Spy

import herdlab
from herdlab.algorithms.parts.linkage import linkage_tree, pair_distances
from herdlab.core.random import Random, new_pool

N, BUDGET = 24, 3000
PROBLEM = herdlab.problem("maxsat", n=N, clauses=60)  # with plateaus


def points_of(algorithm, function=PROBLEM, n=N, budget=BUDGET, **parameters):
    spy = Spy(function)
    herdlab.optimize(
        herdlab.problem(spy, n=n, maximize=True, noisy=False),
        algorithm,
        budget=budget,
        **parameters,
    )
    return np.array(spy.points)


class Twin:
    """What the plain Python versions of the algorithms share. `f` records their points."""

    def __init__(self):
        self.random, self.f = Random(0, "search"), Spy(PROBLEM)

    def start(self):
        self.random.bits(x := np.zeros(N, np.uint8))
        return x, self.f(x)

    def neighbour(self, x):
        y = x ^ (np.arange(N) == self.random.below(N))
        return y, self.f(y)

    @property
    def running(self):
        return len(self.f.points) < BUDGET

    def agrees(self, points):
        return np.array_equal(points, self.f.points[:BUDGET])


@pytest.mark.parametrize("strict", [True, False])
def test_local_search(strict):
    twin = Twin()
    while twin.running:
        (x, fx), rejections = twin.start(), 0
        while rejections < 7 and twin.running:
            y, fy = twin.neighbour(x)
            better = fy > fx if strict else fy >= fx
            x, fx, rejections = (y, fy, 0) if better else (x, fx, rejections + 1)
    assert twin.agrees(points_of("local_search", patience=7, strict=strict))


@pytest.mark.parametrize("calibration", [20, 1000])
def test_annealing(calibration):
    twin, changes = Twin(), []
    while len(changes) < calibration and len(twin.f.points) < BUDGET / 10:
        x, fx = twin.start()
        changes += [change for change in [twin.neighbour(x)[1] - fx] if change < 0]
    beta, (x, fx), accepted = math.log(0.6) / np.mean(changes), twin.start(), 0
    while twin.running:
        y, fy = twin.neighbour(x)
        if fy >= fx or twin.random.uniform() < math.exp(beta * (fy - fx)):
            accepted += fy < fx
            x, fx = y, fy
        if accepted == 5:
            beta, accepted = beta * 1.05, 0
    assert twin.agrees(points_of("annealing", cooling=1.05, acceptances=5, calibration=calibration))


@pytest.mark.parametrize(
    ("algorithm", "parameters", "rate", "margin"),
    [
        ("pbil", {"selection": 3, "learning_rate": 0.05}, 0.05, 0),
        ("umda", {"fraction": 0.25}, 1, 1 / N),
    ],
)
def test_pbil_and_umda(algorithm, parameters, rate, margin):
    twin, p, pool = Twin(), np.full(N, 0.5), new_pool(N, np.int32)
    while twin.running:
        population = []
        for _ in range(12):
            twin.random.fill(pool)
            population.append((pool[:N] / 2**32 + 0.5 < p).astype(int))
        best = sorted(population, key=lambda x: -twin.f(x))[:3]
        p = np.clip(p + rate * (np.mean(best, axis=0) - p), margin, 1 - margin)
    assert twin.agrees(points_of(algorithm, population=12, **parameters))


@pytest.mark.parametrize("mutation", ["standard", "heavy_tailed"])
def test_one_plus_one_flips_the_stated_number_of_bits(mutation):
    points = points_of("one_plus_one", lambda x: 0.0, budget=20_000, mutation=mutation)
    flips = (points[1:] != points[:-1]).sum(axis=1)  # on a flat function every child is kept
    strengths = [1] if mutation == "standard" else range(1, N // 2 + 1)
    chances = sum(c**-1.5 * stats.binom.pmf(np.arange(1, N + 1), N, c / N) for c in strengths)
    assert np.bincount(flips, minlength=N + 1) / len(flips) == pytest.approx(
        [0, *chances / chances.sum()], abs=0.01
    )


def test_random_search_is_uniform():
    points = points_of("random_search", lambda x: 0.0, n=70, budget=8000)
    assert points.mean(axis=0) == pytest.approx(0.5, abs=0.03)
    assert np.abs(np.corrcoef(points.T) - np.eye(70)).max() < 0.06


def test_linkage_distances_are_from_scipys_entropies():
    def entropy(columns):
        return stats.entropy(np.unique(bits[:, columns], axis=0, return_counts=True)[1])

    bits = (np.random.default_rng(0).random((30, 6)) < [0, 1, 0.1, 0.5, 0.5, 0.9]).astype(np.uint8)
    expected = [
        2 - (entropy([i]) + entropy([j])) / entropy([i, j]) if j > 1 else 1
        for i, j in itertools.combinations(range(6), 2)
    ]
    assert pair_distances(bits) == pytest.approx(expected)


def test_the_linkage_tree_finds_blocks_that_vary_together():
    rng = np.random.default_rng(0)
    blocks = np.arange(12) % 3
    points = np.zeros((200, 64), np.uint8)
    points[:, :12] = rng.integers(2, size=(200, 3))[:, blocks] ^ (rng.random((200, 12)) < 0.05)
    clusters = {tuple(np.flatnonzero(row)) for row in linkage_tree(points, 12, Random(0, "search"))}
    assert len(clusters) == 22
    assert {tuple(np.flatnonzero(blocks == b)) for b in range(3)} <= clusters


@pytest.mark.parametrize(("name", "n"), [("trap", 100), ("hiff", 128)])
def test_gomea_solves_scrambled_deceptive_problems(name, n):
    problem = herdlab.problem(name, n=n)
    options = {"budget": 300_000, "target": problem.optimum, "mask": True}
    assert herdlab.optimize(problem, "gomea", **options).value == problem.optimum
