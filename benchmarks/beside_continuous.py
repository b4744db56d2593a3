"""GA and PSO beside pygmo and evosax (`pip install pygmo evosax`), in CPU ns an evaluation.

Thirty dimensions, a population of 20, float64, one core. Each GA uses its own operators. evosax
runs 30 seeds as one compiled batch; the others run one seed at a time.
"""

import os
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import pygmo
from evosax.algorithms import PSO, SimpleGA
from timing import header, row, seconds

import herdlab

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before JAX starts its threads
jax.config.update("jax_enable_x64", True)

N, SIZE, GENERATIONS, BATCH = 30, 20, 2000, 30
EVALUATIONS = SIZE * GENERATIONS
FUNCTIONS = {
    "rosenbrock": lambda x: jnp.sum(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (1 - x[:-1]) ** 2),
    "rastrigin": lambda x: jnp.sum(x**2 - 10 * jnp.cos(2 * jnp.pi * x) + 10),
}


def with_herdlab(algorithm: str, function: str) -> float:
    problem = herdlab.problem(function, n=N)
    return seconds(lambda k: herdlab.optimize(problem, algorithm, budget=EVALUATIONS, seed=k), 5)


def with_pygmo(algorithm: str, function: str) -> float:
    problem = pygmo.problem(getattr(pygmo, function)(N))
    method = (
        pygmo.pso(GENERATIONS, neighb_param=2) if algorithm == "pso" else pygmo.sga(GENERATIONS)
    )
    return seconds(
        lambda k: pygmo.algorithm(method).evolve(pygmo.population(problem, SIZE, seed=k)), 5
    )


def with_evosax(algorithm: str, function: str) -> float:
    method = {"pso": PSO, "ga": SimpleGA}[algorithm](SIZE, jnp.zeros(N))
    evaluate: Callable[[Any], Any] = jax.vmap(FUNCTIONS[function])
    parameters = method.default_params

    def step(state: Any, key: Any) -> tuple[Any, None]:
        points, state = method.ask(key, state, parameters)
        return method.tell(key, points, evaluate(points), state, parameters)[0], None

    def run(key: Any) -> Any:
        points = jax.random.uniform(key, (SIZE, N), minval=-5.12, maxval=5.12)
        state = method.init(key, points, evaluate(points), parameters)
        return jax.lax.scan(step, state, jax.random.split(key, GENERATIONS))[0].best_fitness

    batch = jax.jit(jax.vmap(run))
    return (
        seconds(lambda k: batch(jax.random.split(jax.random.key(k), BATCH)).block_until_ready())
        / BATCH
    )


header("ns an evaluation", ["herdlab", "pygmo", "evosax", "Faster peer / herdlab"])
for algorithm in "pso", "ga":
    for function in FUNCTIONS:
        timers = with_herdlab, with_pygmo, with_evosax
        ours, *peers = (timer(algorithm, function) / EVALUATIONS * 1e9 for timer in timers)
        row(f"{algorithm.upper()}, {function.title()}", [ours, *peers, min(peers) / ours])
