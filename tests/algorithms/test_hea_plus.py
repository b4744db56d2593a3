"""HEA+'s memory of evaluated points and its local search."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins import Spy

import herdlab
from herdlab.algorithms.parts.merging import Merger
from herdlab.algorithms.parts.polishing import mutate
from herdlab.algorithms.parts.sweeping import Sweeping
from herdlab.algorithms.parts.visited import Visited
from herdlab.core.random import Random

ENOUGH = 10**6


def own(function, n, noisy=False, **about):
    return herdlab.problem(function, n=n, maximize=True, noisy=noisy, **about)


def spied(function, n):
    spy = Spy(function)
    return spy, herdlab.Evaluator(own(spy, n), seed=0, budget=ENOUGH)


def distinct(points):
    return list(dict.fromkeys(map(tuple, points)))


def merged(function, parents, patience=ENOUGH):
    spy, evaluator = spied(function, n := len(parents[0]))
    a, b = evaluator.new_point(), evaluator.new_point()
    a[:], b[:] = parents
    Merger(evaluator, Visited(n, True)).merge(evaluator.tally, a, b, patience, ENOUGH)
    return a, b, spy.points


@given(seed=st.integers(0, 999), size=st.integers(1, 10), levels=st.sampled_from([2, 5, 1000]))
def test_merging_takes_the_best_of_each_independent_block(seed, size, levels):
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(4 * size).reshape(4, size)
    tables, parents = rng.integers(levels, size=(4, 2**size)), rng.integers(2, size=(2, 4 * size))

    def terms(x):
        return tables[range(4), x[blocks].astype(int) @ 2 ** np.arange(size)]

    a, b, points = merged(lambda x: terms(x).sum(), parents)
    assert np.array_equal(a, b)
    assert (terms(a) >= np.maximum(*map(terms, parents))).all()
    assert ((a == parents[0]) | (a == parents[1])).all()
    differing = (parents[0] != parents[1]).sum()
    assert len(points) <= 2 + 2 * differing * (1 + math.ceil(math.log2(differing + 1)))
    assert np.array_equal(points, merged(lambda x: terms(x).sum() ** 3 - 7, parents)[2])


def test_merging_gives_up_when_it_brings_no_gain():
    parents, trap = [np.ones(200), np.zeros(200)], herdlab.problem("trap", n=200)
    assert len(merged(trap, parents, patience=100)[2]) < 120 < 1000 < len(merged(trap, parents)[2])


@pytest.mark.parametrize(("n", "k"), [(400, 5), (240, 8)])
def test_a_large_trap_is_solved_by_merging(n, k):
    problem = herdlab.problem("trap", n=n, k=k)
    whole, without = (
        herdlab.optimize(problem, "hea_plus", budget=200 * n, mask=True, merge=merge).value
        for merge in (True, False)
    )
    assert without < 0.95 * n and whole == n


def test_the_annealing_agrees_with_a_twin():
    n, flips, problem = 24, 600, herdlab.problem("maxsat", n=24, clauses=90)
    spy, evaluator = spied(problem, n)
    Sweeping(n, Visited(n, True)).anneal(evaluator.tally, evaluator.new_point(), flips)

    random, f, x, order = Random(0, "search"), Spy(problem), np.zeros(n, int), np.arange(n)
    known, temperature, step = {tuple(x): f(x)}, 0, 0
    random.shuffle(order)
    while len(f.points) <= flips:
        step, share = step + 1, 0.2 * (0.0005 / 0.2) ** ((len(f.points) - 1) / flips)
        y, draw = x ^ (np.arange(n) == order[step % n]), random.uniform()
        if is_known := tuple(y) in known:
            temperature *= 1 + 0.2 / n
        else:
            known[tuple(y)] = f(y)
        loss, accepted = known[tuple(x)] - known[tuple(y)], True
        if loss > 0:
            temperature = temperature or loss / 8
            accepted = draw < math.exp(-loss / temperature)
            temperature *= 1 + 0.05 * (share - accepted)
        if accepted and is_known:
            f(y)
        x = y if accepted else x
    assert step > 1.1 * flips  # so many neighbours were looked up
    assert np.array_equal(spy.points, f.points)


def test_the_number_of_mutated_bits_has_a_heavy_tail():
    spy, evaluator = spied(lambda x: 0.0, n := 2000)  # on a flat function every child is kept
    evaluator.score(x := evaluator.new_point())
    mutate(evaluator.tally, Visited(n, False), x, evaluator.new_point(), 3000, ENOUGH)
    flips = np.count_nonzero(np.diff(spy.points, axis=0), axis=1)
    assert len(flips) == 3000
    for least in 2, 3, 8, 50:
        assert np.mean(flips >= least) == pytest.approx(math.sqrt(2 / least), abs=0.025)


def test_the_scale_of_the_function_changes_nothing():
    nk = herdlab.problem("nk", n=60)
    plain, tiny = (
        herdlab.optimize(problem, "hea_plus", budget=3000, polish=0.99)
        for problem in (nk, own(lambda x: 2.0**-200 * nk(x), 60))
    )
    assert np.array_equal(plain.trace * [1, 2.0**-200], tiny.trace)
    assert plain.trace[-1, 0] > 1000  # a plain descent would have ended long before


@pytest.mark.parametrize(("n", "budget", "most"), [(20, 2000, 0.1), (60, 300, 0.02)])
def test_few_points_are_evaluated_twice(n, budget, most):
    def repeated(**options):
        spy = Spy(herdlab.problem("nk", n=n))
        herdlab.optimize(own(spy, n), "hea_plus", budget=budget, **options)
        return 1 - len(distinct(spy.points)) / budget

    assert repeated() < most < repeated(remember=False)


@pytest.mark.filterwarnings("ignore:.*one point at a time")
def test_the_memory_leaves_the_herding_as_it_is_and_keeps_a_generation_together():
    def batches_of(remember):
        nk, batches = herdlab.problem("nk", n=12), []
        rows = own(lambda xs: batches.append(xs.copy()) or list(map(nk, xs)), 12, vectorized=True)
        herdlab.optimize(rows, "hea_plus", generations=29, polish=0.01, remember=remember)
        return batches

    expected, seen = [], set()
    for generation in batches_of(False)[:30]:
        expected += [new] if (new := [x for x in distinct(generation) if x not in seen]) else []
        seen.update(new)
    assert len(seen) < 200
    assert [list(map(tuple, batch)) for batch in batches_of(True)[: len(expected)]] == expected


def test_a_noisy_function_is_never_looked_up():
    def points(remember):
        rng = np.random.default_rng(0)
        spy = Spy(lambda x: x.sum() + rng.normal())
        herdlab.optimize(own(spy, 8, noisy=True), "hea_plus", budget=500, remember=remember)
        return spy.points

    assert np.array_equal(points(True), points(False))


def test_under_strong_noise_the_annealing_does_not_lose_what_herding_found():
    problem = herdlab.problem("onemax", n=40)
    runs = [herdlab.optimize(problem, "hea_plus", budget=20_000, noise=2, seed=s) for s in range(5)]
    assert min(run.value for run in runs) >= 38  # the annealing itself ends near 35


def test_a_run_limited_by_generations_gives_the_local_search_its_share():
    result = herdlab.optimize(herdlab.problem("nk", n=60), "hea_plus", generations=99, polish=0.75)
    assert result.generations == 99
    assert result.evaluations == pytest.approx(4000, abs=20)
