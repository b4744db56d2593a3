"""The local search that ends a run of HEA+: rounds of annealing, mutation and merging."""

import numpy as np

from herdlab.algorithms.parts.merging import Merger
from herdlab.algorithms.parts.sweeping import Sweeping
from herdlab.algorithms.parts.visited import Visited
from herdlab.core.arrays import copy
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally

ANNEALED_SHARE = 0.65  # a round anneals with this share of the evaluations that are left
FEWEST_SWEEPS, MOST_SWEEPS = 10, 100  # of one annealing; above n = 100, the most is n
# How long a step may go on without finding a better point, relative to the round's annealing.
MUTATION_PATIENCE, MERGING_PATIENCE = 0.1, 0.3
COMPARED_SHARE, MOST_SAMPLES = 0.05, 500  # for comparing two points under noise


class Polisher:
    """Improves the run's best point until evaluation `end`, which a timed run keeps revising."""

    def __init__(self, evaluator: Evaluator, visited: Visited, mutate: bool, merge: bool) -> None:
        self.evaluator, self.tally, self.end = evaluator, evaluator.tally, 0
        self.visited, self.mutate, self.merge = visited, mutate, merge
        self.sweeping, self.merger = Sweeping(evaluator.n, visited), Merger(evaluator, visited)
        self.x, self.other = evaluator.new_point(), evaluator.new_point()

    def polish(self) -> None:
        run_round = self.noisy_round if self.evaluator.noisy else self.exact_round
        while self.tally.running and self.tally.evaluations < self.end:
            run_round(max((self.end - self.tally.evaluations) // self.tally.span, 1))

    def exact_round(self, left: int) -> None:
        """Anneal and mutate from the best point, and then merge it with three others."""
        n, tally = self.evaluator.n, self.tally
        flips = min(int(ANNEALED_SHARE * left), max(MOST_SWEEPS, n) * n)
        flips, earlier_best = max(flips, min(FEWEST_SWEEPS * n, left)), tally.best.copy()
        self.sweeping.anneal(tally, earlier_best, flips)
        if self.mutate:
            self.x[:], patience = tally.best, int(MUTATION_PATIENCE * flips)
            mutate(tally, self.visited, self.x, self.other, patience, self.end)
        if self.merge:
            patience = int(MERGING_PATIENCE * flips)
            while self.gains_from_merging(1 - tally.best, patience):
                pass
            self.gains_from_merging(tally.current, patience)
            self.gains_from_merging(earlier_best, patience)

    def gains_from_merging(self, partner: np.ndarray, patience: int) -> bool:
        """Merge the best point with another, and say whether that found a better one."""
        before, self.x[:], self.other[:] = self.tally.best_score, self.tally.best, partner
        self.merger.merge(self.tally, self.x, self.other, patience, self.end)
        return self.tally.best_score > before

    def noisy_round(self, left: int) -> None:
        """Anneal, but return to the start if that is better on average: noise can mislead a walk.

        Mutation and merging would only keep the luckiest sample, so they are left out.
        """
        tally, samples = self.tally, min(int(COMPARED_SHARE * left / 2), MOST_SAMPLES)
        start = tally.best.copy()  # under noise, this is the recommended point
        self.sweeping.anneal(tally, start, max(left - 2 * samples - 2, 1))  # 2 for the two starts
        candidates = tally.current.copy(), start
        tally.start(max(candidates, key=lambda x: sum(tally.score(x) for _ in range(samples))))


@kernel(allocates=False)
def mutate(
    tally: Tally, visited: Visited, x: np.ndarray, child: np.ndarray, patience: int, end: int
) -> None:
    """Flip several random bits of `x` at once, and keep the child unless it is worse.

    It stops at evaluation `end`, or when `patience` children in a row have brought no gain. `x`
    must be the run's best point.
    """
    random, n, score, failures = tally.random, len(x), tally.best_score, 0
    while failures < patience and tally.evaluations < end:
        copy(child, x)
        # The chance of k flips falls as k^−1.5, as in Doerr et al.'s fast mutation.
        for _ in range(int(min(2 / (1 - random.uniform()) ** 2, n))):
            child[random.below(n)] ^= 1
        tried = visited.score(tally, child)
        failures = 0 if tried > score else failures + 1
        if tried >= score:
            score = tried
            copy(x, child)
