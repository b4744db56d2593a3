"""Runs on BBOB's 24 functions, each kept as the evaluations at which it reached 51 targets."""

import json
import statistics
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import ioh
import numpy as np

import herdlab

TARGETS = np.logspace(2, -8, 51)  # above the optimum
FUNCTIONS = range(1, 25)
TUNED_ON = [1, 4, 6, 8, 10, 12, 13, 15, 16, 18, 20, 22]
MENDED_ON = [5, 7]  # the rules for walls and plateaus were chosen with these in view
HELD_OUT = [function for function in FUNCTIONS if function not in TUNED_ON + MENDED_ON]
FEWER_INSTANCES = {20: 5}  # by n, to save time: pycma is slow, and the ablation has six variants

Runs = dict[int, list[list[int]]]  # by function, then by instance
Runner = Callable[[int, int, int, int], list[int]]  # of function, instance, n and budget


def ours(algorithm: Any) -> Runner:
    def run(function: int, instance: int, n: int, budget: int) -> list[int]:
        problem = herdlab.problem("ioh", suite="bbob", function=function, instance=instance, n=n)
        target = problem.optimum + TARGETS[-1]
        result = herdlab.optimize(problem, algorithm, budget=budget, target=target, seed=instance)
        evaluations, values = result.trace.T
        reached = (values <= problem.optimum + target for target in TARGETS)
        return [int(evaluations[rows.argmax()]) for rows in reached if rows.any()]

    return run


class Done(Exception):
    """Ends a run of pycma in the middle of a generation."""


def pycma(entry: str) -> Runner:
    """As COCO runs it: without bounds, from σ = 2 and a point of [−4, 4]ⁿ, doubling on restarts."""

    def run(function: int, instance: int, n: int, budget: int) -> list[int]:
        import cma

        problem, rng = ioh.get_problem(function, instance, n), np.random.default_rng(instance)
        optimum, hits = problem.optimum.y, []

        def counted(x: np.ndarray) -> float:
            value, evaluations = problem(x), problem.state.evaluations
            while len(hits) < len(TARGETS) and value - optimum <= TARGETS[len(hits)]:
                hits.append(evaluations)
            if len(hits) == len(TARGETS) or evaluations == budget:
                raise Done
            return value

        options = {"seed": instance, "verbose": -9}
        with suppress(Done):
            getattr(cma, entry)(
                counted, lambda: rng.uniform(-4, 4, n), 2, options, restarts=20, incpopsize=2
            )
        return hits

    return run


def runs(name: str, run: Runner, n: int, budget: int, folder: Path, count: int = 0) -> Runs:
    """A run on each of the first `count` instances. Those stored in `folder` are not made again."""
    instances = range(1, 1 + (count or FEWER_INSTANCES.get(n, 15)))

    def kept(function: int, instance: int) -> list[int]:
        file = folder / f"{name}-f{function}-i{instance}-n{n}-b{budget}.json"
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(run(function, instance, n, budget)))
        return json.loads(file.read_text())

    return {function: [kept(function, i) for i in instances] for function in FUNCTIONS}


def ratios(peer: Runs, own: Runs) -> dict[int, float]:
    """The peer's mean evaluations over ours, at the hardest target that both always reach."""
    found = {}
    for function in FUNCTIONS:
        if hardest := min(map(len, peer[function] + own[function])):
            a, b = (sum(hits[hardest - 1] for hits in side[function]) for side in (peer, own))
            found[function] = a / b
    return found


def speed_up(peer: Runs, own: Runs, functions: Sequence[int] = FUNCTIONS) -> float:
    return statistics.geometric_mean(r for f, r in ratios(peer, own).items() if f in functions)


def reached(own: Runs) -> float:
    """Targets reached in a run, on average."""
    return statistics.fmean(len(hits) for function in FUNCTIONS for hits in own[function])
