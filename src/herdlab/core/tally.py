"""The compiled half of the evaluator: it counts, and keeps the best point and the trace.

A score is the value times the sense, so higher is better. Whatever is rare (stopping, progress,
probes, Ctrl-C) is left to `attend`, a call to the Python half in `evaluator.py`.
"""

import math

import numpy as np

from herdlab.core import events
from herdlab.core.arrays import copy
from herdlab.core.calls import call_python_with
from herdlab.core.kernel import kernel
from herdlab.core.objective import Link
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, pack
from herdlab.core.struct import Struct

# Where an evaluated point is, if it is not the current point with bit i ≥ 0 flipped.
CURRENT, POINT, LEADER = -1, -2, -3


class Finished(Exception):
    """Raised by an evaluation after the end of the run. It unwinds the algorithm."""


class Tally(Struct):
    running: bool
    evaluations: int
    generations: int  # completed ones, initialisation included
    budget: int
    sense: float
    target_score: float
    problem: Link
    random: Random
    low: np.ndarray  # of the reals that `score` accepts; empty for bits
    high: np.ndarray
    row_width: int
    batched: bool  # somebody gains from announcements

    attend: int
    attend_at_evaluation: int
    attend_at_generation: int

    point: np.ndarray  # of the last full evaluation
    current: np.ndarray  # from which flips are tried
    walking: bool
    tried: int
    last_score: float  # free of added noise
    last_place: int

    best: np.ndarray  # under noise, the recommended point
    best_score: float
    to_beat: float  # NaN while every evaluation needs a closer look
    pending: np.ndarray  # the flips that turn `best` into `current`, to save copying a long point
    pending_count: int
    trace: np.ndarray
    traced: int

    noisy: bool
    sd: float
    span: int
    noise: Random
    steered: bool  # the algorithm says which point it recommends
    leader: np.ndarray  # the best-looking point of this generation
    leader_sample: float
    leader_score: float

    @kernel
    def score(self, x: np.ndarray) -> float:
        """Evaluate `x`."""
        self._take(self.point, x)
        return self.score_in_place(self.point)

    @kernel
    def score_rows(self, points: np.ndarray, scores: np.ndarray) -> None:
        """Evaluate a generation's points into `scores`, together where that is possible."""
        n, width = len(self.point), points.shape[1]
        if len(scores) != len(points) or (width != n and width != self.row_width):
            raise ValueError("score_rows needs rows of length n, and a score for each")
        if self.batched:
            for k in range(len(points)):
                self._take(self.point, points[k][:n])
            self.announce(points)
        for k in range(len(points)):
            scores[k] = self.score(points[k][:n])

    @kernel
    def announce(self, points: np.ndarray) -> None:
        """Promise to score exactly these rows next, in order, so that they can go together."""
        if self.batched:
            count, width = points.shape
            call_python_with(self.attend, (events.ANNOUNCEMENT, points.ctypes.data, count, width))

    @kernel
    def score_in_place(self, x: np.ndarray) -> float:
        """Evaluate a sound point of `new_point` or `new_points`, whose padding spares a copy."""
        self._admit(x)
        self.tried = CURRENT
        value = self.problem.evaluate(x)
        if not self.sense * value <= self.to_beat:
            copy(self.point, x)
        return self._count(value, POINT)

    @kernel
    def start(self, x: np.ndarray) -> float:
        """Evaluate the bits `x`, and make them the current point."""
        if len(self.low):
            raise ValueError("start(x) is for bits; on reals use score(x)")
        self._take(self.current, x)
        if not self.walking:
            self.walking = self.steered = True
            call_python_with(self.attend, (events.FIRST_FLIP,))
        self.pending_count = len(self.pending)
        self.tried = CURRENT
        score = self._count(self.problem.start(self.current), CURRENT)
        if self.noisy:
            self._adopt(self.last_score, CURRENT)
        return score

    @kernel
    def try_flip(self, i: int) -> float:
        """Evaluate the current point with bit i flipped."""
        if not self.running:
            raise Finished
        if not (self.walking and 0 <= i < len(self.current)):
            raise ValueError("try_flip(i) needs start(x) first, and 0 <= i < n")
        self.tried = i
        return self._count(self.problem.try_flip(self.current, i), i)

    @kernel
    def commit(self) -> None:
        """Move the current point by the flip just tried."""
        i = self.tried
        if i < 0:
            raise ValueError("commit() needs try_flip(i) first")
        self.tried = CURRENT
        self.problem.commit(self.current, i)
        if self.pending_count < len(self.pending):
            self.pending[self.pending_count] = i
            self.pending_count += 1
        if self.noisy:
            self.last_place = CURRENT
            self._adopt(self.last_score, CURRENT)

    @kernel
    def recommend(self) -> None:
        """Under noise, report the point just scored rather than a generation's best."""
        self.steered = True
        if self.noisy and self.evaluations:
            self._adopt(self.last_score, self.last_place)

    @kernel
    def end_generation(self) -> None:
        self.generations += 1
        if self.leader_sample == self.leader_sample and not self.steered:
            self.leader_sample = math.nan
            self._adopt(self.leader_score, LEADER)
        if self.generations >= self.attend_at_generation:
            call_python_with(self.attend, (events.GENERATION,))

    @kernel
    def slow_down(self) -> None:
        """Evaluations are about to come far more slowly: do not wait as many for Ctrl-C."""
        self.attend_at_evaluation = 0

    @kernel
    def _admit(self, x: np.ndarray) -> None:
        if not self.running:
            raise Finished
        if len(x) != len(self.point):
            raise ValueError("x should have the problem's length n")

    @kernel
    def _take(self, target: np.ndarray, x: np.ndarray) -> None:
        """Copy an algorithm's point, and see that it is one of the problem's."""
        self._admit(x)
        copy(target, x)
        low, high, wrong = self.low, self.high, 0
        if target.itemsize == 1:
            for i in range(0, len(x), 64):
                wrong |= pack(load(target, i, 64) > 1)
            if wrong:
                raise ValueError("each entry of x should be 0 or 1")
        else:
            for i in range(0, len(x), 8):
                here = convert(load(target, i, 8), np.float64)
                wrong |= pack((load(low, i, 8) <= here) & (here <= load(high, i, 8))) ^ 255
            if wrong:
                call_python_with(self.attend, (events.OUTSIDE,))

    @kernel
    def _count(self, value: float, place: int) -> float:
        score = self.sense * value
        self.evaluations += 1
        if not score <= self.to_beat:
            score = self._look_closer(score, place)
        if self.evaluations >= self.attend_at_evaluation:
            call_python_with(self.attend, (events.PACE,))
        return score

    @kernel
    def _look_closer(self, score: float, place: int) -> float:
        if score != score:
            call_python_with(self.attend, (events.NAN, place))
            score = -math.inf
            if score <= self.to_beat:
                return score
        if not self.noisy:
            self.to_beat = score
            self._adopt(score, place)
            return score
        if (place == POINT and not (self.generations or self.steered)) or self.evaluations == 1:
            self._adopt(score, place)  # there is nothing else to recommend yet
        samples = min(self.span, self.budget - self.evaluations + 1)
        self.evaluations += samples - 1
        self.last_score, self.last_place = score, place
        sample = score + self.sd / math.sqrt(samples) * self.noise.normal()  # their mean
        if place == POINT and not sample <= self.leader_sample:
            self.leader_sample, self.leader_score = sample, score
            copy(self.leader, self.point)
        return sample

    @kernel
    def _adopt(self, score: float, place: int) -> None:
        """Make a point the reported one."""
        if place < CURRENT:
            copy(self.best, self.point if place == POINT else self.leader)
            self.pending_count = len(self.pending)
        else:
            if self.pending_count == len(self.pending):
                copy(self.best, self.current)
            else:
                for k in range(self.pending_count):
                    self._flip_best(self.pending[k])
            self.pending_count = 0
            if place != CURRENT:
                self._flip_best(place)
                self.pending[0] = place
                self.pending_count = 1
        if score != self.best_score:
            self.best_score = score
            self.trace[self.traced, 0] = self.evaluations
            self.trace[self.traced, 1] = self.sense * score
            self.traced += 1
            if self.traced == len(self.trace) or score >= self.target_score:
                call_python_with(self.attend, (events.TRACE,))

    @kernel
    def _flip_best(self, i: int) -> None:
        self.best[i] = 1 - self.best[i]
