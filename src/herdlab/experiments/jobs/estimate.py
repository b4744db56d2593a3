"""The time and memory of a run, from its components' own estimates. No instance is built."""

import math
from typing import NamedTuple

from herdlab.core.component import Algorithm, Problem
from herdlab.settings import Settings

MARGIN = 8  # on the time, for slower and busier machines
PROCESS_MEGABYTES = 800  # on a cluster's node, Snakemake and a compiling worker take about 600
SET_UP_SECONDS = 3e-4
MOST_EVALUATIONS = 1e12


class Estimate(NamedTuple):
    megabytes: float  # for the whole job that makes the run
    seconds: float  # for the run alone, without starting a process or compiling


def estimate(problem: Problem, algorithm: Algorithm, settings: Settings) -> Estimate:
    """A generous guess for one run. Reaching a target can only make it cheaper."""
    function = problem.estimated_cost()
    n = function.n * (settings.encoding.bits if settings.encoding else 1)
    search = algorithm.estimated_cost(n)

    full = function.seconds + 2e-10 * n * (settings.mask + (settings.encoding is not None))
    flip = full if function.flip_seconds is None else function.flip_seconds
    if algorithm.small_steps and function.flip_seconds is not None:
        full = min(full, 15 * flip + 1e-10 * n)  # a nearby point is reached by a few flips
    each = search.seconds + search.flips * flip + (1 - search.flips) * full
    each += 2e-8 * (settings.noise is not None)

    generations = math.inf if settings.generations is None else settings.generations + 1
    candidates = (settings.budget or math.inf) / (settings.noise.span if settings.noise else 1)
    evaluations = min(candidates, generations * search.generation, MOST_EVALUATIONS)
    seconds = SET_UP_SECONDS + evaluations * each
    seconds = min(MARGIN * seconds, 2 * (settings.seconds or math.inf))
    return Estimate(PROCESS_MEGABYTES + (function.bytes + search.bytes) / 1e6, seconds)
