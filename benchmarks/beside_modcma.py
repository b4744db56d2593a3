"""CMA-ES and herding on reals beside modcma's C++ (`pip install modcma`), in CPU µs an evaluation.

All minimise BBOB's rotated ellipsoid through ioh, for 2,000·n evaluations, with restarts that
double the population. The time that the function takes in a Python loop is subtracted. What is left
includes setting up, and the call from compiled code into Python. The last columns show herdlab's
whole time on a compiled function, Rosenbrock's.
"""

import statistics
import time

import ioh
import numpy as np
from modcma import c_maes
from timing import header, row

import herdlab

SIZES, ROUNDS = [10, 40], 5


def modcma(n: int, seed: int) -> float:
    function, modules = ioh.get_problem(10, 1, n), c_maes.parameters.Modules()
    modules.active, modules.restart_strategy = True, c_maes.options.RestartStrategy.IPOP
    c_maes.utils.set_seed(seed)
    settings = c_maes.parameters.Settings(n, modules, sigma0=2.0, budget=2000 * n)
    start = time.process_time()
    c_maes.ModularCMAES(c_maes.Parameters(settings)).run(function)
    return (time.process_time() - start) / function.state.evaluations


def function_alone(n: int, seed: int) -> float:
    function = ioh.get_problem(10, 1, n)
    points = list(np.random.default_rng(seed).uniform(-5, 5, (3000, n)))
    start = time.process_time()
    for x in points:
        function(x)
    return (time.process_time() - start) / len(points)


def ours(algorithm: str, n: int, seed: int, compiled: bool = False) -> float:
    ellipsoid = {"suite": "bbob", "function": 10}
    problem = (
        herdlab.problem("rosenbrock", n=n) if compiled else herdlab.problem("ioh", n=n, **ellipsoid)
    )
    start = time.process_time()
    result = herdlab.optimize(problem, algorithm, seed=seed, budget=2000 * n)
    return (time.process_time() - start) / result.evaluations


if __name__ == "__main__":
    names = ["cma_es", "hea_real"]
    header(
        "n",
        [
            "The function",
            "modcma",
            *names,
            *(f"modcma / {name}" for name in names),
            *(f"{name}, compiled" for name in names),
        ],
    )
    for n in SIZES:
        rounds = [
            [function_alone(n, seed), modcma(n, seed), *(ours(name, n, seed) for name in names)]
            for seed in range(1, ROUNDS + 1)
        ]
        alone, *others = (1e6 * statistics.median(times) for times in zip(*rounds, strict=True))
        peer, *own = (whole - alone for whole in others)
        compiled = [
            1e6 * statistics.median(ours(name, n, seed, True) for seed in range(ROUNDS))
            for name in names
        ]
        row(str(n), [alone, peer, *own, *(peer / each for each in own), *compiled])
