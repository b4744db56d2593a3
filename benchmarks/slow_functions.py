"""What it costs to optimise a Python function: `overhead`, `workers` or `seconds`, or all three.

`overhead` needs `pip install nevergrad optuna`. `workers` and `seconds` measure wall time.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from timing import header, row, seconds

import herdlab

N = 10
BOX = {"n": N, "bounds": (-5, 5), "maximize": False}


def sphere(x: np.ndarray) -> float:
    return x @ x


def sleeping(x: np.ndarray) -> float:
    time.sleep(0.02)
    return x @ x


def wall(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


def overhead(budget: int = 2000) -> None:
    """CPU time of a whole run, less the function's. Each peer runs its cheapest method too."""
    import nevergrad
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    plain = herdlab.problem(sphere, **BOX)
    by_rows = herdlab.problem(lambda rows: (rows * rows).sum(axis=1), **BOX, vectorized=True)

    def journaled(seed: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            herdlab.optimize(plain, "pso", budget=budget, seed=seed, journal=f"{folder}/journal")

    def told(seed: int) -> None:
        search = herdlab.search("pso", **BOX, budget=budget, seed=seed)
        while search.running:
            search.tell([sphere(x) for x in search.ask()])

    def with_nevergrad(name: str) -> None:
        space = nevergrad.p.Array(shape=(N,), lower=-5, upper=5)
        nevergrad.optimizers.registry[name](space, budget=budget).minimize(sphere)

    def with_optuna(seed: int) -> None:
        def objective(trial: Any) -> float:
            return sphere(np.array([trial.suggest_float(str(i), -5, 5) for i in range(N)]))

        optuna.create_study(sampler=optuna.samplers.RandomSampler(seed)).optimize(objective, budget)

    runs = {
        "herdlab, `pso`": lambda k: herdlab.optimize(plain, "pso", budget=budget, seed=k),
        "the same, vectorised": lambda k: herdlab.optimize(by_rows, "pso", budget=budget, seed=k),
        "the same, by ask and tell": told,
        "the same, with a journal": journaled,
        "nevergrad, `PSO`": lambda k: with_nevergrad("PSO"),
        "nevergrad, `RandomSearch`": lambda k: with_nevergrad("RandomSearch"),
        "Optuna, `RandomSampler`": with_optuna,
    }
    alone = seconds(lambda k: [sphere(x) for x in np.ones((budget, N))])
    header("", ["µs an evaluation"])
    for label, run in runs.items():
        row(label, [(seconds(run) - alone * ("vectorised" not in label)) / budget * 1e6])


def workers() -> None:
    """On a function that sleeps 20 ms. The time includes starting and stopping the workers."""
    herdlab.optimize(herdlab.problem(sphere, **BOX), "pso", budget=40, workers=2)  # compiles
    problem = herdlab.problem(sleeping, **BOX)
    header("Evaluations", ["s alone", "s with 10 workers", "Speed-up"])
    for budget in 200, 1000, 2000:
        one, ten = (
            wall(herdlab.optimize, problem, "pso", budget=budget, workers=k)[0] for k in (1, 10)
        )
        row(f"{budget:,}", [one, ten, one / ten])


def timed(limit: float = 0.1, runs: int = 15) -> None:
    """Timed runs, beside runs whose budget is the evaluations that each timed one made."""
    header(
        f"{limit} s",
        ["Shortest, s", "Longest, s", "Mean value", "With that budget", "± of the gap"],
    )
    for name, algorithms in {
        "nk": ["annealing", "hea", "hea_plus", "pbil", "umda", "gomea"],
        "rastrigin": ["pso"],
    }.items():
        problem = herdlab.problem(name, n=300)
        for algorithm in algorithms:
            herdlab.optimize(problem, algorithm, budget=5000)
            times, values, others = [], [], []
            for seed in range(runs):
                took, result = wall(herdlab.optimize, problem, algorithm, seconds=limit, seed=seed)
                other = herdlab.optimize(problem, algorithm, budget=result.evaluations, seed=seed)
                times.append(took)
                values.append(result.value)
                others.append(other.value)
            error = statistics.stdev(np.subtract(values, others)) / runs**0.5
            means = (f"{statistics.mean(side):.4g}" for side in (values, others))
            row(f"`{algorithm}` on `{name}`", [min(times), max(times), *means, error])


if __name__ == "__main__":
    sections = {"overhead": overhead, "workers": workers, "seconds": timed}
    for section in sys.argv[1:] or sections:
        sections[section]()
