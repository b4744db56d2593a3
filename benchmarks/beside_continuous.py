"""GA and PSO beside pygmo and evosax (`pip install pygmo evosax`), in CPU ns an evaluation.

The lecture's sizes and generations, in float64 on one core. Each GA has its own operators. evosax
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

if len(os.sched_getaffinity(0)) > 1:
    raise SystemExit("run it under `taskset -c 0`, or JAX's idle threads count against evosax")
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_prng_impl", "unsafe_rbg")  # its fastest generator

N, SIZE, BATCH = 30, 20, 30
GENERATIONS = {"rosenbrock": 20_000, "rastrigin": 400}
FUNCTIONS = {
    "rosenbrock": lambda x: jnp.sum(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (1 - x[:-1]) ** 2),
    "rastrigin": lambda x: jnp.sum(x**2 - 10 * jnp.cos(2 * jnp.pi * x) + 10),
}


def with_herdlab(algorithm: str, function: str) -> float:
    problem = herdlab.problem(function, n=N)
    return seconds(
        lambda k: herdlab.optimize(problem, algorithm, budget=SIZE * GENERATIONS[function], seed=k),
        5,
    )


def with_pygmo(algorithm: str, function: str) -> float:
    problem = pygmo.problem(getattr(pygmo, function)(N))
    method = (
        pygmo.pso(GENERATIONS[function], neighb_param=2)
        if algorithm == "pso"
        else pygmo.sga(GENERATIONS[function])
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
        state, _ = jax.lax.scan(step, state, jax.random.split(key, GENERATIONS[function]))
        return state.best_fitness

    batch = jax.jit(jax.vmap(run))
    return (
        seconds(lambda k: batch(jax.random.split(jax.random.key(k), BATCH)).block_until_ready())
        / BATCH
    )


header("ns an evaluation", ["herdlab", "pygmo", "evosax", "Faster peer / herdlab"])
for algorithm in "pso", "ga":
    for function in FUNCTIONS:
        timers = with_herdlab, with_pygmo, with_evosax
        ours, *peers = (
            timer(algorithm, function) / (SIZE * GENERATIONS[function]) * 1e9 for timer in timers
        )
        row(f"{algorithm.upper()}, {function.title()}", [ours, *peers, min(peers) / ours])
