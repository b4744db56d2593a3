"""A memory of evaluated points, which spares a search from evaluating them again."""

import numpy as np

from herdlab.algorithms.parts.population import Population
from herdlab.core.arrays import copy, zeros
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, new_pool
from herdlab.core.simd import element, store
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

SLOTS = 2**16
# Only evaluations bring a run nearer to its end, so a search that finds nothing new must still
# make some. After this many known points in a row, the next one is treated as unknown.
MOST_HITS_IN_A_ROW = 200


class Visited(Struct):
    """Scores by Zobrist hash: a point's hash is the XOR of a random key for each of its ones.

    Each hash has one slot in the table, where a later point replaces an earlier one.
    """

    enabled: bool
    keys: np.ndarray  # one for each variable, and a last one so that no point hashes to 0
    hashes: np.ndarray
    scores: np.ndarray
    hits_in_a_row: int

    def __init__(self, n: int, enabled: bool) -> None:
        keys = new_pool(n + 1, np.uint64)
        Random(0, "hash").fill(keys)
        hashes, scores = zeros(SLOTS, np.int64), zeros(SLOTS, float)
        super().__init__(enabled=enabled, keys=keys.view(np.int64), hashes=hashes, scores=scores)

    @kernel(allocates=False)
    def hash_of(self, x: np.ndarray) -> int:
        keys = self.keys
        code = element(keys, len(x))
        for i in range(len(x)):
            code ^= element(keys, i) & -np.int64(element(x, i))
        return code

    @kernel(allocates=False)
    def knows(self, code: int) -> bool:
        found = self.enabled and element(self.hashes, code & (SLOTS - 1)) == code
        found = found and self.hits_in_a_row < MOST_HITS_IN_A_ROW
        self.hits_in_a_row = self.hits_in_a_row + 1 if found else 0
        return found

    @kernel(allocates=False)
    def recall(self, code: int) -> float:
        return element(self.scores, code & (SLOTS - 1))

    @kernel(allocates=False)
    def remember(self, code: int, score: float) -> float:
        store(self.hashes, code & (SLOTS - 1), code)
        store(self.scores, code & (SLOTS - 1), score)
        return score

    @kernel(allocates=False)
    def score(self, tally: Tally, x: np.ndarray) -> float:
        """Like `tally.score_in_place`, but a known point costs no evaluation."""
        code = self.hash_of(x)
        if self.knows(code):
            return self.recall(code)
        return self.remember(code, tally.score_in_place(x))


class NewPoints(Struct):
    """Evaluates those points of a generation that are not known, as one batch."""

    visited: Visited
    batch: Population
    hashes: np.ndarray  # of the batch's points
    rows: np.ndarray  # for each point of the generation, its row in the batch, or −1

    def __init__(self, evaluator: Evaluator, size: int, visited: Visited) -> None:
        hashes, rows = np.zeros((2, size), np.int64)
        batch = Population(evaluator, size)
        super().__init__(visited=visited, batch=batch, hashes=hashes, rows=rows)

    @kernel(allocates=False)
    def evaluate(self, tally: Tally, population: Population) -> None:
        visited, batch, count = self.visited, self.batch, 0
        for k in range(population.size):
            code = visited.hash_of(population.points[k][: population.n])
            if visited.knows(code):
                self.rows[k], population.scores[k] = -1, visited.recall(code)
                continue
            row = count
            for earlier in range(count):  # a point may occur twice in one generation
                if visited.enabled and self.hashes[earlier] == code:
                    row = earlier
            self.rows[k], self.hashes[row] = row, code
            copy(batch.points[row], population.points[k])
            count += row == count
        batch.evaluate(tally, 0, count)
        for k in range(population.size):
            if self.rows[k] >= 0:
                score = batch.scores[self.rows[k]]
                population.scores[k] = visited.remember(self.hashes[self.rows[k]], score)
