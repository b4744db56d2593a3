import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from herdlab.algorithms.parts.elementary import Normals
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.algorithms.parts.success_history import SuccessHistory
from herdlab.core.arrays import aligned, copy
from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import lane_numbers, load, store, where
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

SMALLEST = 4  # individuals, at the end of the budget
ELITE = 0.11  # the share of the population that a trial may move towards
ARCHIVE = 2.6  # replaced parents that are kept to form differences, for each individual
LANES = 8


class DifferentialEvolution(Algorithm):
    """L-SHADE (Tanabe and Fukunaga), which adapts its rates and shrinks its population."""

    population: Count | None = Field(
        None,
        ge=SMALLEST,
        description="Individuals at first. By default 18n, but at most √budget and 2,000.",
    )

    kinds: ClassVar = ("reals",)
    scores_start: ClassVar = True
    probes: ClassVar = {"population": "the individuals that are left"}

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population or _default_size(n)
        return SearchCost(1.5e-7 + 2e-9 * n, bytes=64 * size * n, generation=size / 2)

    def search(self, evaluator: Evaluator) -> None:
        assert evaluator.bounds is not None
        schedule = PopulationSchedule(generations=evaluator.generation_limit)
        evaluator.plan(lambda: setattr(schedule, "budget", evaluator.budget))
        affordable = max(math.isqrt(int(schedule.budget) // evaluator.tally.span), 2 * SMALLEST)
        size = schedule.first = schedule.size = self.population or min(
            _default_size(evaluator.n), affordable
        )
        evaluator.watch(population=lambda: schedule.size)
        maker = TrialMaker(
            low=aligned(evaluator.bounds[0], float),
            high=aligned(evaluator.bounds[1], float),
            archive=evaluator.new_points(int(ARCHIVE * size)),
            pool=new_pool(evaluator.n + LANES, np.uint32),
            random=evaluator.random,
        )
        parents, trials = Population(evaluator, size, random=True), Population(evaluator, size)
        history = SuccessHistory(Normals(evaluator.random, 1), size)
        evolve(evaluator.tally, parents, trials, maker, history, schedule)


def _default_size(n: int) -> int:
    return max(min(18 * n, 2000, 2**23 // n), SMALLEST)


class PopulationSchedule(Struct):
    """The population's size, which falls linearly over the run."""

    budget: float
    generations: float
    first: int
    size: int

    @kernel(allocates=False)
    def shrink(self, tally: Tally) -> None:
        done = min(max(tally.evaluations / self.budget, tally.generations / self.generations), 1.0)
        self.size = min(self.size, int(self.first - done * (self.first - SMALLEST) + 0.5))


class TrialMaker(Struct):
    low: np.ndarray
    high: np.ndarray
    archive: np.ndarray
    archived: int
    pool: np.ndarray  # random numbers for the crossover
    random: Random

    @kernel(allocates=False)
    def make(
        self, trial: np.ndarray, parents: Population, k: int, size: int, f: float, cr: float
    ) -> None:
        """current-to-pbest/1 with binomial crossover. The parents are sorted, the best first."""
        random, points = self.random, parents.points
        x, leader = points[k], points[random.below(max(int(ELITE * size + 0.5), 2))]
        a = random.below(size - 1)
        a += a >= k
        b = random.below(size + self.archived - 2)
        b += b >= min(a, k)
        b += b >= max(a, k)
        plus, minus = points[a], points[b] if b < size else self.archive[b - size]
        random.fill(self.pool)
        forced, threshold = random.below(parents.n), np.uint32(cr * (2.0**32 - 1))
        for j in range(0, parents.n, LANES):
            own, low, high = load(x, j, LANES), load(self.low, j, LANES), load(self.high, j, LANES)
            apart = load(plus, j, LANES) - load(minus, j, LANES)
            mutant = own + f * (load(leader, j, LANES) - own + apart)
            mutant = where(mutant < low, 0.5 * (own + low), mutant)  # halfway to the wall
            mutant = where(mutant > high, 0.5 * (own + high), mutant)
            crossed = (load(self.pool, j, LANES) < threshold) | (lane_numbers(LANES) == forced - j)
            store(trial, j, where(crossed, mutant, own))

    @kernel(allocates=False)
    def add_to_archive(self, x: np.ndarray, size: int) -> None:
        """Put a beaten parent into the archive, in a random one's place if that is full."""
        full = self.archived == int(ARCHIVE * size)
        copy(self.archive[self.random.below(self.archived) if full else self.archived], x)
        self.archived += not full


@kernel(allocates=False)
def evolve(
    tally: Tally,
    parents: Population,
    trials: Population,
    maker: TrialMaker,
    history: SuccessHistory,
    schedule: PopulationSchedule,
) -> None:
    parents.evaluate(tally, 0, parents.size)
    tally.end_generation()
    while tally.running:
        alive = schedule.size
        sort_descending(parents.scores[:alive], parents.order[:alive], parents.scratch[:alive])
        schedule.shrink(tally)
        size = schedule.size
        parents, trials = trials, parents  # to copy the survivors in order of rank
        for k in range(size):
            parents.take(k, trials, trials.order[k])
        maker.archived = min(maker.archived, int(ARCHIVE * size))

        for k in range(size):
            history.draw(k)
            maker.make(trials.points[k], parents, k, size, history.f[k], history.cr[k])
        parents.reevaluate(tally, size * tally.noisy)
        trials.evaluate(tally, 0, size)
        for k in range(size):
            if trials.scores[k] > parents.scores[k]:
                history.succeed(k, trials.scores[k] - parents.scores[k])
                maker.add_to_archive(parents.points[k], size)
            if trials.scores[k] >= parents.scores[k]:
                parents.take(k, trials, k)
        history.learn()
        tally.end_generation()
