import itertools
import math

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st

import herdlab
from herdlab.algorithms.parts.herding import Herd
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.variant import Variant
from herdlab.analysis.reproduction import plain_herding
from herdlab.core.random import Random, new_pool

VARIANTS = list(itertools.product(["max", "min", "spin"], [False, True]))
every_variant = pytest.mark.parametrize(("herding", "permute"), VARIANTS)


def features(bits, herding):
    """Φ(x) as a matrix: the variables on the diagonal, the pairs off it."""
    x = 2.0 * bits - 1 if herding == "spin" else 1.0 * bits
    return np.outer(x, x) + np.diag(x - x * x)


def orders(n, seed, permute):
    """The order of each sample after the first: Fisher and Yates's shuffle of the one before."""
    random, order, pool = Random(seed, "search"), list(range(n)), new_pool(n, np.uint32)
    for _ in range(n):
        random.uniform()
    while True:
        if permute:
            random.fill(pool)
            for k in range(n):
                j = k + (int(pool[k]) * (n - k) >> 32)
                order[k], order[j] = order[j], order[k]
        yield order


def fields(delta, bits, order, herding, pair_weight=1):
    """The paper's s_i, with the sign that makes a positive one set the bit."""
    weights = -(1 - 2 * delta) if herding == "min" else delta
    x, s = features(bits, herding).diagonal(), np.zeros(len(bits))
    for k, i in enumerate(order):
        s[i] = weights[i, i] + pair_weight * weights[i, order[:k]] @ x[order[:k]]
    return s


@every_variant
@settings(max_examples=12)
@given(
    n=st.sampled_from([1, 2, 5, 13, 16, 100, 133]),
    seed=st.integers(0, 99),
    pair_weight=st.sampled_from([1, 2]),
)
def test_each_sample_is_the_greedy_one(herding, permute, n, seed, pair_weight):
    # On multiples of 1/1024 the arithmetic is exact, ties included.
    rows = np.random.default_rng(seed).random((16, n)) < 0.4
    mu = np.mean([features(row, herding) for row in rows], axis=0) + 0.0
    variant = {"herding": herding, "permute": permute, "pair_weight": pair_weight}
    samples = herdlab.herd(mu.diagonal(), mu, 40, seed=seed, **variant)
    total = features(samples[0], herding)
    for t, x, order in zip(range(2, 41), samples[1:], orders(n, seed, permute), strict=False):
        assert (x == (fields(t * mu - total, x, order, herding, pair_weight) > 0)).all()
        total += features(x, herding)


@every_variant
def test_the_reports_listing_gives_the_kernels_samples(herding, permute):
    rows = np.random.default_rng(0).random((16, 13)) < 0.4
    mu = np.mean([features(row, herding) for row in rows], axis=0) + 0.0
    bits = herdlab.herd(mu.diagonal(), mu, 200, seed=3, herding=herding, permute=permute)
    first, *others = 2.0 * bits - 1 if herding == "spin" else 1.0 * bits
    listed = plain_herding.herding(
        mu, first, herding, itertools.islice(orders(13, 3, permute), 199)
    )
    assert np.array_equal(list(listed), others)


# Kernels are compiled apart for n = 100 and for several winners. Passes over the matrices come in
# pairs, so odd and even populations take different paths.
@pytest.mark.parametrize(
    ("herding", "permute", "n", "size", "selection", "decay"),
    [(*variant, 21, 7, 1, None) for variant in VARIANTS]
    + [(*variant, 133, 6, 1, 20) for variant in VARIANTS]
    + [("max", True, 21, 6, 3, 20), ("min", True, 133, 7, 3, None), ("spin", False, 100, 7, 3, 20)]
    + [("max", False, 133, 6, 3, 20), ("min", False, 21, 7, 3, 20), ("spin", True, 21, 7, 3, 20)],
)
def test_hea_herds_towards_its_moving_target(herding, permute, n, size, selection, decay):
    rate = 0.02
    spy = twins.Spy(lambda x: float(x[:5].sum()))  # with many ties
    result = herdlab.optimize(
        herdlab.problem(spy, n=n, maximize=True, noisy=False),
        "hea",
        generations=39,
        population=size,
        record=["discrepancy"],
        **{"herding": herding, "permute": permute, "selection": selection},
        **{"learning_rate": rate, "decay": decay},
    )
    mu = np.zeros((n, n)) if herding == "spin" else np.eye(n) / 4 + 0.25
    total, order, checked = np.zeros((n, n)), orders(n, 0, permute), 0
    for k, generation in enumerate(np.reshape(spy.points, (40, size, n)), start=1):
        for t, x in enumerate(generation, start=(k - 1) * size + 1):
            if t > 1:
                s = fields(t * mu - total, x, next(order), herding)
                clear = np.abs(s) > 1e-2
                assert (x == (s > 0))[clear].all()
                checked += clear.sum()
            total += features(x, herding)
        best = sorted(generation, key=lambda x: -x[:5].sum())[:selection]
        alpha = rate * math.exp(-k / decay) if decay else rate
        mu += alpha * (np.mean([features(x, herding) for x in best], axis=0) - mu)
        discrepancy = np.linalg.norm(np.triu(mu - total / (k * size)))
        assert result.records["discrepancy"][k - 1] == pytest.approx(discrepancy, rel=1e-3)
    assert checked > 0.9 * 40 * size * n


@every_variant
@pytest.mark.parametrize(("n", "size"), [(100, 10), (21, 5), (133, 1)])
def test_deferred_updates_round_as_immediate_ones_do(herding, permute, n, size):
    """The twin updates its float32 matrices after each sample and each generation."""
    rate, variant = 0.0137, Variant(herding=herding, permute=permute)
    evaluator = herdlab.Evaluator(herdlab.problem("onemax", n=n), seed=0)
    herd, population = Herd(n, variant, Random(0, "search")), Population(evaluator, size)
    mu = np.float32(np.zeros((n, n)) if herding == "spin" else np.eye(n) / 4 + 0.25)
    excess, off_diagonal = np.float32(variant.offset) - mu, ~np.eye(n, dtype=bool)
    for generation in range(1, 31):
        herd.sample_rows(population.points)
        *earlier, last = (np.float32(features(x, herding)) for x in population.positions())
        for phi in earlier:
            excess = excess - mu + phi
        kept = np.s_[:n, herd.lead : herd.lead + n]
        in_use = off_diagonal if permute else np.triu(off_diagonal)
        # Only the last sample's update and, after a pair of passes, one more Φ(x) are pending.
        older = np.outer(*[herd.older[kept[1]]] * 2)
        assert np.array_equal(herd.target[kept][in_use], mu[in_use])
        assert np.array_equal((herd.excess[kept] + older)[in_use], excess[in_use])
        pull = generation * size * rate
        herd.learn(population, rate, pull)  # unranked, so the winner is the first point
        error = (earlier[0] if earlier else last) - mu
        mu += np.float32(rate) * error
        excess = excess - np.float32(pull) * error - mu + last


@every_variant
@pytest.mark.parametrize("n", [21, 133])
def test_the_printed_recursion_adds_each_target_as_it_was(herding, permute, n):
    size, rate = 7, 0.05
    spy = twins.Spy(lambda x: float(x[:5].sum()))
    herdlab.optimize(
        herdlab.problem(spy, n=n, maximize=True, noisy=False),
        "hea",
        generations=19,
        population=size,
        **{"herding": herding, "permute": permute, "learning_rate": rate, "weights": "recursion"},
    )
    mu = np.zeros((n, n)) if herding == "spin" else np.eye(n) / 4 + 0.25
    delta, order, checked = mu.copy(), orders(n, 0, permute), 0
    for t, x in enumerate(spy.points, start=1):
        if t > 1:
            s = fields(delta, x, next(order), herding)
            clear = np.abs(s) > 1e-2
            assert (x == (s > 0))[clear].all()
            checked += clear.sum()
        if t % size == 0:
            best = max(spy.points[t - size : t], key=lambda x: x[:5].sum())
            mu += rate * (features(best, herding) - mu)
        delta += mu - features(x, herding)
    assert checked > 0.9 * 20 * size * n


@every_variant
def test_the_discrepancy_falls_as_one_over_t_for_millions_of_samples(herding, permute):
    n, rng = 10, np.random.default_rng(0)
    rows = (rng.random((999, n)) < 0.3) ^ (rng.random((999, 1)) < 0.2)
    mu = np.mean([features(row, herding) for row in rows], axis=0)
    samples = herdlab.herd(mu.diagonal(), mu, 2_000_000, herding=herding, permute=permute)
    codes = samples @ (1 << np.arange(n, dtype=np.uint16))
    table = np.array([features(code >> np.arange(n) & 1, herding) for code in range(2**n)])
    times = np.geomspace(200, 2_000_000, 9).astype(int)
    means = [np.tensordot(np.bincount(codes[:t], minlength=2**n) / t, table, 1) for t in times]
    errors = [np.linalg.norm(np.triu(mu - mean)) for mean in means]
    assert np.polyfit(np.log(times), np.log(errors), 1)[0] == pytest.approx(-1, abs=0.06)


@pytest.mark.parametrize(
    ("first", "second", "herding"),
    [
        ([0.5], [[0, 0]], "max"),
        ([-0.5], [[0]], "max"),
        ([math.nan], [[0]], "spin"),
        ([], [], "min"),
    ],
)
def test_impossible_targets_are_refused(first, second, herding):
    with pytest.raises(ValueError, match="should"):
        herdlab.herd(first, second, 5, herding=herding)


def test_hea_plus_treats_0_and_1_alike():
    flat = twins.Spy(lambda x: 0.0)
    for seed in range(300):
        herdlab.optimize(
            herdlab.problem(flat, n=9, maximize=True), "hea_plus", budget=10, seed=seed
        )
    assert np.reshape(flat.points, (300, 10, 9)).mean(axis=(0, 2)) == pytest.approx(0.5, abs=0.04)


def test_hea_plus_crosses_a_gap_under_masks():
    problem = herdlab.problem("jump", n=40, gap=5)
    runs = [
        herdlab.optimize(problem, "hea_plus", budget=60_000, seed=s, mask=True) for s in range(5)
    ]
    assert [run.value for run in runs] == [40] * 5
