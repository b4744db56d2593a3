"""Herding on lists of features, compared with a naive twin and with the kernel for all pairs."""

import math
import re
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import twins
from algorithms.test_herding import every_variant, orders
from hypothesis import given, settings
from hypothesis import strategies as st

import herdlab
from herdlab.algorithms.parts.features import Features, index_table
from herdlab.algorithms.parts.learned_pairs import REMEMBERED, WINDOW, LearningHerd
from herdlab.algorithms.parts.sparse_herding import SparseHerd
from herdlab.algorithms.parts.variant import Variant
from herdlab.core.random import Random
from herdlab.transforms.mask import masked

MIXED = [(0, 1), (4, 2), (1, 2, 3), (0, 5, 8), (2, 3, 6, 7), (7, 8), (1, 4, 5, 6)]


def phi(bits, sets, herding):
    """The variables, then the sets' products."""
    x = 2.0 * bits - 1 if herding == "spin" else 1.0 * bits
    return np.r_[x, [x[list(members)].prod() for members in sets]]


def fields(delta, bits, order, sets, herding):
    """What each variable adds to ⟨Δ, Φ⟩, for each unit of its value, when its turn comes."""
    n, delta = len(bits), delta - 0.5 * (herding == "min")
    x, found = phi(bits, (), herding), delta[: len(bits)].copy()
    for f, members in enumerate(sets):
        last = max(members, key=list(order).index)
        found[last] += delta[n + f] * math.prod(x[i] for i in members if i != last)
    return found


def feasible(n, sets, herding, seed, count=16):
    rng = np.random.default_rng(seed)
    rows = (rng.random((count, n)) < 0.35) ^ (rng.random((count, 1)) < 0.2)
    return np.mean([phi(row, sets, herding) for row in rows], axis=0) + 0.0


@every_variant
@settings(max_examples=8)
@given(seed=st.integers(0, 99))
def test_each_sample_is_the_greedy_one_for_mixed_orders(herding, permute, seed):
    mu = feasible(9, MIXED, herding, seed)  # in sixteenths, so the arithmetic is exact
    variant = {"herding": herding, "permute": permute, "features": MIXED}
    samples = herdlab.herd(mu[:9], mu[9:], 40, seed=seed, **variant)
    total = phi(samples[0], MIXED, herding)
    for t, x, order in zip(range(2, 41), samples[1:], orders(9, seed, permute), strict=False):
        assert (x == (fields(t * mu - total, x, order, MIXED, herding) > 0)).all()
        total += phi(x, MIXED, herding)


@every_variant
@pytest.mark.parametrize("pair_weight", [1, 2])
def test_given_all_pairs_it_is_the_dense_kernel(herding, permute, pair_weight):
    n, pairs = 13, list(combinations(range(13), 2))
    mu, matrix = feasible(n, pairs, herding, 0), np.zeros((n, n))
    matrix[np.triu_indices(n, 1)] = mu[n:]
    variant = {"herding": herding, "permute": permute, "pair_weight": pair_weight}
    sparse = herdlab.herd(mu[:n], mu[n:], 300, features=pairs, **variant)
    assert np.array_equal(sparse, herdlab.herd(mu[:n], matrix, 300, **variant))


@pytest.mark.parametrize(("herding", "selection"), [("spin", 1), ("min", 3)])
def test_hea_herds_towards_its_moving_target(herding, selection):
    n, size, rate = 9, 7, 0.02
    spy = twins.Spy(lambda x: float(x[:5].sum()))
    result = herdlab.optimize(
        herdlab.problem(spy, n=n, maximize=True, noisy=False),
        "hea",
        generations=39,
        record=["discrepancy"],
        **{"features": MIXED, "herding": herding, "learning_rate": rate},
        **{"population": size, "selection": selection},
    )
    mu = np.mean([phi(np.array(x), MIXED, herding) for x in product((0, 1), repeat=n)], axis=0)
    total, order, checked = 0, orders(n, 0, True), 0
    for k, generation in enumerate(np.reshape(spy.points, (40, size, n)), start=1):
        for t, x in enumerate(generation, start=(k - 1) * size + 1):
            if t > 1:
                s = fields(t * mu - total, x, next(order), MIXED, herding)
                clear = np.abs(s) > 1e-2
                assert (x == (s > 0))[clear].all()
                checked += clear.sum()
            total += phi(x, MIXED, herding)
        best = sorted(generation, key=lambda x: -x[:5].sum())[:selection]
        mu += rate * (np.mean([phi(x, MIXED, herding) for x in best], axis=0) - mu)
        discrepancy = np.linalg.norm(mu - total / (k * size))
        assert result.records["discrepancy"][k - 1] == pytest.approx(discrepancy, rel=1e-3)
    assert checked > 0.9 * 40 * size * n


@pytest.mark.parametrize("herding", ["max", "min", "spin"])
def test_the_discrepancy_falls_as_one_over_t(herding):
    # Only in random order: in a fixed one, the greedy pass on spins cannot reach this target.
    mu = feasible(9, MIXED, herding, 0, count=999)
    variant = {"herding": herding, "features": MIXED}
    codes = herdlab.herd(mu[:9], mu[9:], 300_000, **variant) @ (1 << np.arange(9))
    rows = np.array([phi(code >> np.arange(9) & 1, MIXED, herding) for code in range(512)])
    times = np.geomspace(100, 300_000, 12).astype(int)
    errors = [np.linalg.norm(mu - np.bincount(codes[:t], minlength=512) / t @ rows) for t in times]
    assert np.polyfit(np.log(times), np.log(errors), 1)[0] == pytest.approx(-1, abs=0.1)


def test_each_stream_is_a_herd_of_its_own():
    mu, random = feasible(9, MIXED, "spin", 1), Random(0, "search")
    herd = SparseHerd(9, index_table(MIXED, 9), Variant(permute=False), random, streams=16)
    herd.aim(mu[:9], mu[9:])
    points = np.zeros((20 * 16, 9), np.uint8)
    herd.sample_rows(points)
    assert len(np.unique(points[:16], axis=0)) > 8
    for stream in points.reshape(20, 16, 9).transpose(1, 0, 2):
        totals = np.cumsum([phi(x, MIXED, "spin") for x in stream], axis=0)
        for t, (x, total) in enumerate(zip(stream[1:], totals, strict=False), start=2):
            assert (x == (fields(t * mu - total, x, range(9), MIXED, "spin") > 0)).all()


def remembering(winners, degree):
    herd = LearningHerd(winners.shape[1], degree, Variant(), Random(0, "search"), 1, 16)
    for x in winners.astype(np.uint8):
        herd.remember(x)
    return herd


def test_the_learned_partners_are_the_most_correlated():
    rng, n = np.random.default_rng(0), 30
    winners = rng.normal(size=(REMEMBERED + 70, 6)) @ rng.normal(size=(6, n)) > rng.random(n)
    herd = remembering(winners, degree=4)
    herd.renew()
    correlations = np.corrcoef(winners[-REMEMBERED:].T) - np.eye(n)
    for i, partners in enumerate(herd.sets[:, 1].reshape(n, 6)):
        strongest = np.sort(abs(correlations[i]))[-4:]
        found = np.sort(abs(correlations[i, np.unique(partners)]))[-4:]
        assert i not in partners and found == pytest.approx(strongest, abs=2e-3)
    moved = herd.target[n:] != 0  # a pair that was there before keeps its target of 0
    assert moved.mean() > 0.5
    assert herd.target[n:][moved] == pytest.approx(correlations[*herd.sets[moved].T], abs=5e-3)
    for i in range(n):
        linked = herd.links[herd.starts[i] : herd.starts[i + 1], 0] - n
        assert linked.tolist() == np.flatnonzero((herd.sets == i).any(axis=1)).tolist()


def test_partners_are_found_beyond_one_window():
    half = np.random.default_rng(0).random((REMEMBERED, WINDOW)) < 0.5
    herd = remembering(np.c_[half, ~half], degree=1)
    for _ in range(25):
        herd.renew()
    assert (herd.sets[:, 1] == (herd.sets[:, 0] + WINDOW) % (2 * WINDOW)).all()


def sets_of(n, interactions=None, **choice):
    return Features(**choice).sets(n, Random(0, "search"), interactions)


def test_bands_and_random_sets():
    near = {s for k in (2, 3) for s in combinations(range(8), k) if s[-1] - s[0] <= 3}
    assert set(sets_of(8, name="band", degree=3, order=3)) == near
    drawn = sets_of(200, name="random", order=3)
    assert 790 < len(set(drawn)) == len(drawn) <= 800
    assert {len(set(members)) for members in drawn} == {3}
    assert np.bincount(np.ravel(drawn)).min() >= 4


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("trap", {"n": 9, "k": 3}),
        ("nk", {"n": 9, "k": 2}),
        ("maxsat", {"n": 9, "clauses": 5}),
        ("bqp", {"n": 9}),
        ("qubo", {"matrix": np.eye(9, k=2) + np.eye(9)}),
        ("maxcut", {"matrix": np.eye(9, k=3)}),
    ],
)
def test_the_declared_pairs_are_those_that_interact_under_a_mask(name, parameters):
    problem = masked(herdlab.problem(name, **parameters), seed=1)
    values = np.reshape([problem(np.array(x)) for x in product((0, 1), repeat=9)], [2] * 9)
    interacting = {
        (i, j)
        for i, j in combinations(range(9), 2)
        if abs(np.diff(np.diff(values, axis=i), axis=j)).max() > 1e-9
    }
    assert set(sets_of(9, problem.interactions, name="declared")) == interacting


@pytest.mark.parametrize("algorithm", ["hea", "hea_plus"])
@pytest.mark.parametrize("features", ["none", "Random", "band", "learned", []], ids=str)
def test_every_choice_runs_down_to_one_variable(algorithm, features):
    for n in 1, 2, 3:
        problem = herdlab.problem("onemax", n=n)
        result = herdlab.optimize(problem, algorithm, budget=9000, features=features, mask=True)
        assert result.evaluations == 9000
        # On the variables alone, herding only alternates between a point and its complement.
        assert result.value == n or (algorithm == "hea" and features in ("none", []))


def test_a_sparse_herd_searches_from_the_start():
    start, spy = np.arange(300) % 2, twins.Spy(lambda x: 0.0)
    problem = herdlab.problem(spy, n=300, maximize=True)
    herdlab.optimize(problem, "hea", budget=200, start=start, features="learned", learning_rate=0)
    assert np.mean(np.array(spy.points[50:]) != start) < 0.05


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("lerned", "'declared' or 'learned'"),
        ("declared", "declares no interactions"),
        ({"name": "band", "width": 2}, "unknown parameter 'width'"),
        ({"name": "learned", "order": 3}, "order is for random, band and declared"),
        ({"name": "band", "degree": 50, "order": 9}, "features would take .* GiB"),
        ([[0, 100]], "index 100 is not below n=100"),
        ([[0, 1], [1, 0]], "given twice"),
        ([[3, 3]], "different indices"),
        ([[3]], "always features"),
        ([[0, -1]], "from 0"),
        ([0, 1], "index sets such as"),
        ([[0.5, 1]], "index sets such as"),
    ],
    ids=str,
)
def test_mistakes_are_refused(features, message):
    with pytest.raises(ValueError, match=message):
        herdlab.optimize(herdlab.problem("labs", n=100), "hea", budget=10, features=features)


def test_herd_wants_a_moment_for_each_set():
    with pytest.raises(ValueError, match="a number for each of the features"):
        herdlab.herd([0, 0], np.zeros((2, 2)), 5, features=[[0, 1]])
    with pytest.raises(ValueError, match="index sets"):
        herdlab.herd([0, 0], np.zeros((2, 2)), 5, features="learned")


def test_learned_pairs_find_more_blocks_of_a_trap_than_random_ones():
    problem = herdlab.problem("trap", n=100)
    learned, random = (
        herdlab.optimize(problem, "hea", budget=50_000, mask=True, features=features).value
        for features in ("learned", "random")
    )
    assert random < 90 < learned


def test_the_manuals_examples_run():
    manual, names = Path(__file__).parents[2] / "docs/features.md", {}
    for code in re.findall(r"```python\n(.*?)```", manual.read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert names["samples"].shape == (1000, 3)
