"""Algorithms and problems at sizes from 20 to 3,000, in CPU ns an evaluation."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numba
import numpy as np
from timing import header, nearest_size, row, seconds

import herdlab
from herdlab import catalog

SIZES = [20, 100, 333, 1000, 3000]
FROM_FILES = {"qubo", "maxcut", "ioh"}


def cost(problem: Any, algorithm: str, **options: Any) -> float:
    """The ns an evaluation. The budget grows until a run's set-up counts for little."""

    def time(budget: int) -> float:
        return seconds(
            lambda seed: herdlab.optimize(problem, algorithm, budget=budget, seed=seed, **options),
            repeats=1,
        )

    budget = 6400 if algorithm == "annealing" else 100  # up to there, its calibration grows too
    times = [time(budget)]
    while len(times) == 1 or times[-1] < max(0.02, 2.5 * times[-2]):
        budget *= 4
        times.append(time(budget))
    return times[-1] / budget * 1e9


def by_size(label: str, name: str, algorithm: str, **options: Any) -> None:
    problems = []
    for n in SIZES:
        clauses = {"clauses": 12 * n} if name == "maxsat" else {}
        problems.append(herdlab.problem(name, n=nearest_size(name, n), **clauses))
    row(label, [cost(problem, algorithm, **options) for problem in problems])


def summary() -> None:
    """The rows that most affect the choice of an algorithm."""
    header("ns an evaluation, n =", SIZES)
    for name in "annealing", "one_plus_one", "pbil", "ga", "hea":
        by_size(f"`{name}` on OneMax", "onemax", name)
    by_size("`pso` on sphere", "sphere", "pso")
    for problem in "bqp", "maxsat":
        for name in "annealing", "ga", "pbil":
            by_size(f"`{name}` on `{problem}`", problem, name)


def algorithms() -> None:
    header("Algorithm, on OneMax or sphere", SIZES)
    for name in catalog.names(herdlab.Algorithm):
        for kind in catalog.algorithm_class(name).kinds:
            by_size(f"`{name}`, {kind}", "onemax" if kind == "bits" else "sphere", name)
    by_size("`hea`, fixed order", "onemax", "hea", permute=False)
    for name in "hea", "pbil":
        by_size(f"`{name}`, 100 of 200 selected", "onemax", name, population=200, selection=100)
    for topology in "global", "random", "geographical":
        by_size(f"`pso`, {topology}", "sphere", "pso", topology=topology)
    for name in "annealing", "pbil":
        by_size(f"`{name}`, mask", "onemax", name, mask=True)
        by_size(f"`{name}`, noise", "onemax", name, noise=1)
        by_size(f"`{name}`, 16-bit Gray", "sphere", name, encoding="gray")


def problems() -> None:
    header("Problem, with PBIL, annealing or PSO", SIZES)
    for name in sorted(set(catalog.names(herdlab.Problem)) - FROM_FILES):
        on_bits = catalog.define_problem(name).kind == "bits"
        for algorithm in ["pbil", "annealing"] if on_bits else ["pso"]:
            by_size(f"`{name}`, `{algorithm}`", name, algorithm)


def small_steps() -> None:
    header("Followed by flips", SIZES)
    for name in "bqp", "labs", "maxsat", "nk":
        for algorithm in "one_plus_one", "ga":
            by_size(f"`{name}`, `{algorithm}`", name, algorithm)


def sparse_files(n: int = 100_000, terms: int = 500_000) -> None:
    algorithms = ["pbil", "annealing", "one_plus_one", "ga"]
    header(f"{n:,} variables, {terms:,} terms", ["Loading, s", *map("`{}`".format, algorithms)])
    rng = np.random.default_rng(0)
    i, j = np.arange(terms) % n, (np.arange(terms) + 1 + 997 * (np.arange(terms) // n)) % n
    names = rng.permutation(n) + 1
    literals = rng.integers(1, n + 1, (terms, 3)) * rng.choice([-1, 1], (terms, 3))
    files = {
        "maxcut": (f"{n} {terms}", np.c_[names[i], names[j], rng.normal(size=terms)], "%d %d %.3f"),
        "maxsat": (f"p cnf {n} {terms}", literals, "%d %d %d 0"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (first_line, numbers, layout) in files.items():
            path = Path(folder, name)
            np.savetxt(path, numbers, layout, header=first_line, comments="")
            loading = seconds(lambda _, name=name, path=path: herdlab.problem(name, path=path), 1)
            problem = herdlab.problem(name, path=path)
            row(f"`{name}`", [loading, *(cost(problem, algorithm) for algorithm in algorithms)])


def own_functions() -> None:
    header("A function that returns x[0], with PBIL", SIZES)
    for label, function in ("Python", lambda x: x[0]), ("`@njit`", numba.njit(lambda x: x[0])):
        row(label, [cost(herdlab.problem(function, n=n, maximize=True), "pbil") for n in SIZES])


def small_budgets() -> None:
    names, labs = ["annealing", "pbil", "hea", "ga", "gomea", "hea_plus"], herdlab.problem("labs")
    header("µs for a run on LABS", [f"`{name}`" for name in names])
    runs = (lambda _, name=name: herdlab.optimize(labs, name, budget=100) for name in names)
    row("Budget 100", [seconds(run, 20) * 1e6 for run in runs])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every algorithm, problem and setting")
    tables = [algorithms, problems, small_steps, sparse_files, own_functions, small_budgets]
    for table in tables if parser.parse_args().all else [summary, sparse_files]:
        table()
