from itertools import count
from typing import ClassVar

import numpy as np

from herdlab.algorithms.parts.linkage import graft, linkage_tree
from herdlab.algorithms.parts.population import Population
from herdlab.core.arrays import copy
from herdlab.core.component import Algorithm
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.tally import Tally

SMALLEST_POPULATION = 64
GENERATION_RATIO = 4  # a population has this many generations for each one of the next larger
MOST_DONORS = 5  # donors are drawn for a cluster until one has other bits there


class Gomea(Algorithm):
    """Gene-pool optimal mixing with a linkage tree. Populations of doubling size take turns."""

    small_steps: ClassVar = True
    scores_start: ClassVar = True

    def estimated_cost(self, n: int) -> SearchCost:
        # A tree takes n² steps to build, which the 100·n or so evaluations of a generation share.
        return SearchCost(2e-7 + 5e-10 * n, bytes=24 * n**2 + 20_000 * n, generation=500 * n)

    def search(self, evaluator: Evaluator) -> None:
        check_size(f"the linkage tree at n={evaluator.n}", 20 * evaluator.n**2)
        tally, child = evaluator.tally, evaluator.new_points(1)[0]
        populations: list[Population] = []
        sizes = (SMALLEST_POPULATION * 2**k for k in count())
        for turn in count(1):
            level = 0
            while turn % GENERATION_RATIO**level == 0:
                if level == len(populations):
                    populations.append(Population(evaluator, next(sizes), random=True))
                    populations[level].evaluate(tally, 0, populations[level].size)
                    evaluator.end_generation()
                donors = populations[level].points.copy()
                clusters = linkage_tree(donors, evaluator.n, evaluator.random)
                tally.slow_down()  # a large tree takes long, so look for Ctrl-C now
                mix(tally, populations[level], donors, clusters, np.arange(len(clusters)), child)
                evaluator.end_generation()
                level += 1
            del populations[: _count_obsolete(populations)]


@np.errstate(invalid="ignore", over="ignore")
def _count_obsolete(populations: list[Population]) -> int:
    """How many of the smallest populations to drop. A population is obsolete if it has converged
    or a larger one has a better mean, and then so are all smaller ones.
    """
    means = [population.scores.cumsum()[-1] / population.size for population in populations]
    for k, population in reversed(list(enumerate(populations))):
        if max(means[k:]) > means[k] or (population.points == population.points[0]).all():
            return k + 1
    return 0


@kernel(allocates=False)
def mix(
    tally: Tally,
    population: Population,
    donors: np.ndarray,
    clusters: np.ndarray,
    order: np.ndarray,
    child: np.ndarray,
) -> None:
    """Each individual tries each cluster from a random donor, and keeps it unless it is worse."""
    random = tally.random
    for k in range(population.size):
        x = population.points[k]
        random.shuffle(order)
        for cluster in order:
            for _ in range(MOST_DONORS):
                if graft(child, x, donors[random.below(len(donors))], clusters[cluster]):
                    score = tally.score_in_place(child[: population.n])
                    if score >= population.scores[k]:
                        copy(x, child)
                        population.scores[k] = score
                    break
