import csv
import itertools
import json

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from increments import assert_increments_are_exact, point

import herdlab
from herdlab import catalog

SIZES = [2, 3, 15, 16, 17, 63, 64, 65, 100, 128, 129, 200]
CHAINS = [{"n": n, "coding": c} for n in (9, 63, 99, 207) for c in ("offset", "twos_complement")]
CHAINS += [{"n": 9, "coding": "twos_complement", "bar_optimum": True}]
CASES = {
    "onemax": [{"n": n} for n in [1, *SIZES]],
    "leading_ones": [{"n": n} for n in [1, *SIZES]],
    "jump": [{"n": n, "gap": min(n, 5)} for n in [1, *SIZES]],
    "four_peaks": [{"n": n, "threshold": n // 10} for n in [1, *SIZES]],
    "trap": [{"n": 1, "k": 1}, {"n": 12, "k": 4}, {"n": 100}, {"n": 126, "k": 63}],
    "hiff": [{"n": 2**k} for k in range(10)],
    "bqp": [{"n": n, "seed": n} for n in [1, *SIZES]] + [{"n": 400}],
    "maxsat": [{}, {"n": 5, "clauses": 3000, "k": 2}, {"n": 900, "clauses": 1500}],
    "nk": [{}, {"n": 1, "k": 0}, {"n": 7, "k": 6}],
    "labs": [{"n": n} for n in SIZES],
    "cancellation": CHAINS,
    "sine_cancellation": CHAINS,
    "equal_products": [{"n": n} for n in [1, *SIZES, 1000]],
}


def test_every_generated_problem_on_bits_has_a_twin():
    others = {"qubo", "maxcut", "ioh", "sphere", "rosenbrock", "rastrigin", "griewank"}
    assert set(catalog.names(herdlab.Problem)) - others == set(CASES) == set(twins.ON_BITS)


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_values_are_the_twins_and_increments_are_exact(name, seed):
    rng = np.random.default_rng(seed)
    for parameters in CASES[name]:
        problem = herdlab.problem(name, **parameters)
        x = point(rng, problem.n)
        tolerance = 1e-11 if name in ("sine_cancellation", "equal_products") else 0
        assert problem(x) == pytest.approx(twins.value(name, parameters, x), rel=tolerance, abs=0)
        assert_increments_are_exact(problem, rng)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [("jump", {"n": 9, "gap": gap}) for gap in (1, 4, 9)]
    + [("four_peaks", {"n": n, "threshold": t}) for n in (7, 8) for t in (0, 2, 3, 4, 9)]
    + [(name, {"n": 8}) for name in ("onemax", "leading_ones", "hiff")]
    + [(name, {"n": 9}) for name in ("cancellation", "sine_cancellation")]
    + [("trap", {"n": 9, "k": 3})],
)
def test_declared_optima_are_those_of_brute_force(name, parameters):
    problem = herdlab.problem(name, **parameters)
    values = map(problem, itertools.product((0, 1), repeat=problem.n))
    assert problem.optimum == (max if problem.maximize else min)(values)


def test_labs_gives_barkers_sequence_its_merit_factor():
    assert herdlab.problem("labs", n=13)("1111100110101") == 169 / 12


def test_labs_gives_the_published_energies(instances):
    for row in csv.DictReader((instances / "labs.csv").read_text().splitlines()):
        n = int(row["n"])
        assert herdlab.problem("labs", n=n)(row["bits"]) == n * n / (2 * int(row["energy"]))


def test_generated_instances_have_the_stated_shape():
    sites, tables, _ = catalog.define_problem("nk", n=50, k=4).landscape()
    assert sites[:, 0].tolist() == list(range(50))
    assert all(len(set(row)) == 5 for row in sites)
    assert tables.std() == pytest.approx(1, abs=0.1)
    literals = catalog.define_problem("maxsat").formula().literals.reshape(1000, 3)
    assert all(len(set(abs(clause))) == 3 for clause in literals)
    assert (literals > 0).mean() == pytest.approx(0.5, abs=0.05)
    assert herdlab.problem("bqp", seed=1)([1] * 100) != herdlab.problem("bqp")([1] * 100)


def test_every_public_instance_gives_its_values_or_is_refused(instances):
    rng = np.random.default_rng(0)
    for row in json.loads((instances / "index.json").read_text()):
        arguments = {"path": instances / row["file"], **row["params"]}
        if "refuse" in row:
            with pytest.raises(ValueError, match=arguments["path"].name):
                herdlab.problem(row["problem"], **arguments)
            continue
        problem, n = herdlab.problem(row["problem"], **arguments), row["n"]
        assert (problem.n, problem.maximize) == (n, row["maximize"])
        points = {"zeros": [0] * n, "ones": [1] * n, "alternating": np.arange(n) % 2}
        assert {name: problem(x) for name, x in points.items()} == pytest.approx(row["values"])
        assert_increments_are_exact(problem, rng)


def test_a_landscapes_stated_optimum_is_declared(tmp_path):
    (tmp_path / "nk").write_text("1 0\n0\n1 2.5\nOptimum: 2.5")
    assert herdlab.problem("nk", path=tmp_path / "nk").optimum == 2.5


@pytest.mark.parametrize("weight", [2**22 + 1, 2**23 + 1, 2**24 - 1, 2**24 + 1, 2**25 + 1])
def test_dense_sums_at_the_edge_of_32_bits(tmp_path, weight):
    n, path = 130, tmp_path / "qubo"
    lines = [f"{i + 1} {j + 1} {weight}" for i in range(n) for j in range(i, n)]
    path.write_text("\n".join([f"{n} {len(lines)}", *lines]))
    problem = herdlab.problem("qubo", path=path, format="biqmac")
    assert problem([1] * n) == n * n * weight
    assert_increments_are_exact(problem, np.random.default_rng(0))


WEIGHTS = {"whole": [1, 2, 30], "large": [1, 2**40], "decimal": [0.1, 2.7, 1e-7, 12345.678]}


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("n", [12, 300], ids=["dense", "sparse"])
def test_files_of_any_density_and_weights(tmp_path, n, weights):
    rng, path = np.random.default_rng(n), tmp_path / "instance"
    pairs = sorted({tuple(sorted(rng.choice(n, 2, replace=False))) for _ in range(60)})
    w = (rng.choice(WEIGHTS[weights], len(pairs)) * rng.choice([-1, 1], len(pairs))).tolist()
    terms, x = list(zip(pairs, w, strict=True)), rng.integers(2, size=n).tolist()

    def check(name, lines, expected, **parameters):
        path.write_text("\n".join(lines))
        problem = herdlab.problem(name, path=path, **parameters)
        assert problem(x) == pytest.approx(expected, rel=1e-12)
        assert_increments_are_exact(problem, rng)

    lines = [f"{i + 1} {j + 1} {v}" for (i, j), v in terms]
    check("maxcut", [f"{n} {len(lines)}", *lines], sum(v * (x[i] != x[j]) for (i, j), v in terms))
    product = sum(2 * v * x[i] * x[j] for (i, j), v in terms) + 7 * x[0]
    check("qubo", [f"{n} {len(lines) + 1}", "1 1 7", *lines], product, format="biqmac")

    # With a repeated literal, a tautology, and a hard clause that x breaks.
    lines = [f"{abs(v)} {i + 1} -{j + 1} {i + 1} 0" for (i, j), v in terms]
    lines += [f"5 {n} -{n} 0", f"h {-1 if x[0] else 1} 0"]
    satisfied = 5 + sum(abs(v) for (i, j), v in terms if x[i] or not x[j])
    check("maxsat", lines, satisfied - (5 + sum(map(abs, w)) + 1))


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("lab", {}, "did you mean 'labs'"),
        ("jump", {"gaps": 3}, "did you mean 'gap'"),
        ("jump", {"n": 4}, "gap=5 should be at most n=4"),
        ("labs", {"n": 1}, "n=1: input should be greater than or equal to 2"),
        ("labs", {"n": True}, "n=True"),
        ("onemax", {"n": 10**9}, "less than or equal to 10000000"),
        ("cancellation", {"n": 100}, "multiple of 9"),
        ("hiff", {"n": 100}, "power of two"),
        ("equal_products", {"n": 1001}, "underflow"),
        ("nk", {"n": 10**6, "k": 20}, "GiB"),
        ("maxsat", {"path": "a.cnf", "n": 5}, "n is for a generated instance"),
        ("qubo", {}, "give either path or matrix"),
        ("sphere", {"bounds": (1, -1)}, "low ≤ high"),
        ("sphere", {"n": 3, "bounds": ([0, 0], 1)}, "n=3 numbers"),
    ],
)
def test_bad_parameters_are_named(name, parameters, message):
    with pytest.raises(ValueError, match=message):
        herdlab.problem(name, **parameters)


@pytest.mark.parametrize(
    "x", [[0, 1], [0, 1, 2], [0, 1, 256], [0, 0.5, 1], [0, 1, np.nan], [[0, 1, 1]], "01x", None]
)
def test_bad_points_are_refused(x):
    with pytest.raises(ValueError, match="should"):
        herdlab.problem("onemax", n=3)(x)
