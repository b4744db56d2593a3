"""The true value at the result of a noisy function, beside that at pycma's mean. It needs cma."""

import statistics
from collections.abc import Callable

import cma
import numpy as np
from timing import header, row

import herdlab

N, BUDGET, SEEDS = 10, 10_000, range(1, 12)
SCALES = np.logspace(0, 3, N)
FUNCTIONS = {
    "sphere": lambda x: (x - 1) @ (x - 1),
    "ellipsoid": lambda x: SCALES @ np.cumsum(x - 1) ** 2,
    "Rosenbrock": lambda x: 100 * ((x[:-1] ** 2 - x[1:]) ** 2).sum() + ((1 - x[:-1]) ** 2).sum(),
}
NOISES = {
    "+ 0.01·N": lambda value, draw: value + 0.01 * draw,
    "+ N": lambda value, draw: value + draw,
    "× exp(0.3·N)": lambda value, draw: value * np.exp(0.3 * draw),
}


def pycma(noisy: Callable[[np.ndarray], float], seed: int) -> np.ndarray:
    start = np.random.default_rng(seed).uniform(-4, 4, N)
    strategy = cma.CMAEvolutionStrategy(start, 2, {"seed": seed, "verbose": -9})
    while strategy.countevals < BUDGET:
        points = strategy.ask()
        strategy.tell(points, [noisy(x) for x in points])
    return strategy.mean


def median(function: Callable, noise: Callable, name: str) -> float:
    values = []
    for seed in SEEDS:
        rng = np.random.default_rng([seed, 1])

        def noisy(x: np.ndarray, rng: np.random.Generator = rng) -> float:
            return noise(function(x), rng.normal())

        if name == "pycma":
            values.append(function(pycma(noisy, seed)))
        else:
            problem = herdlab.problem(
                lambda x: noisy(x), n=N, bounds=(-5, 5), maximize=False, noisy=True
            )
            values.append(function(herdlab.optimize(problem, name, budget=BUDGET, seed=seed).x))
    return float(statistics.median(values))


if __name__ == "__main__":
    names = ["pycma", "cma_es", "hea_real", "differential_evolution"]
    header("Median true value", names)
    for label, function in FUNCTIONS.items():
        for kind, noise in NOISES.items():
            row(f"{label} {kind}", [median(function, noise, name) for name in names])
