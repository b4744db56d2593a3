"""The compiled half of the evaluator: it counts evaluations, and keeps the best point and trace.

A score is the value times the sense (1 to maximise, -1 to minimise), so higher is better. Rare
work, such as stopping, progress and probes, is left to a callback into `evaluator.py`.
"""

import math
from typing import Any

import numpy as np
from numba import types

from herdlab.core import events
from herdlab.core.arrays import copy
from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.numba_internals.calls import call_kernel, call_python_with
from herdlab.core.random import Random
from herdlab.core.simd import convert, load, pack
from herdlab.core.struct import Struct

# The "place" of an evaluated point says which of the tally's arrays holds it. A place i ≥ 0 stands
# for the current point with bit i flipped.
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
    problem: ProblemHandle
    random: Random
    low: np.ndarray  # the bounds within which `score` accepts reals; empty for bits
    high: np.ndarray
    row_width: int
    batched: bool  # whether the problem gains from evaluating announced points together

    callback: int  # the id of a Python function, which takes one of `events`
    callback_at_evaluation: int
    callback_at_generation: int
    # Two long kernels are called by address. Inlined, they would be compiled into every algorithm
    # many times over.
    record_address: int
    set_best_address: int

    point: np.ndarray  # the point of the last full evaluation
    current: np.ndarray  # the point from which flips are tried
    flippable: int  # the number of its bits; 0 until `start` has set it
    tried: int  # the flip that may still be committed, or CURRENT
    last_score: float  # without added noise
    last_place: int

    best: np.ndarray  # the reported point: the best, or under noise the recommended one
    best_score: float
    to_beat: float  # no score up to this one needs recording; NaN if every score does
    pending: np.ndarray  # the flips that turn `best` into `current`, to save copying a long point
    pending_count: int
    trace: np.ndarray
    traced: int

    noisy: bool
    sd: float
    span: int
    noise: Random
    algorithm_recommends: bool  # if not, each generation's leader is the recommended point
    leader: np.ndarray  # the point with the best noisy sample in this generation
    leader_sample: float  # NaN while there is no leader
    leader_score: float

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        record: Any = Tally._record_noisy if self.noisy else Tally._record_exact
        arguments = self._numba_type_, types.float64, types.int64
        self.record_address = record.address(types.float64, *arguments)
        if self.noisy:
            set_best: Any = Tally._set_best
            self.set_best_address = set_best.address(types.none, *arguments)

    @kernel(allocates=False)
    def score(self, x: np.ndarray) -> float:
        """Evaluate `x`."""
        self._copy_checked(self.point, x)
        return self.score_in_place(self.point)

    @kernel(allocates=False)
    def score_rows(self, points: np.ndarray, scores: np.ndarray) -> None:
        """Evaluate a generation's points into `scores`, together where that is possible."""
        n, width = len(self.point), points.shape[1]
        if len(scores) != len(points) or (width != n and width != self.row_width):
            raise ValueError("score_rows needs rows of length n, and a score for each")
        if self.batched:
            for k in range(len(points)):
                self._copy_checked(self.point, points[k][:n])
            self.announce(points)
        for k in range(len(points)):
            scores[k] = self.score(points[k][:n])

    @kernel(allocates=False)
    def announce(self, points: np.ndarray) -> None:
        """Promise to score exactly these rows next, in order, so that they can be prefetched."""
        if self.batched:
            count, width = points.shape
            call_python_with(self.callback, (events.ANNOUNCEMENT, points.ctypes.data, count, width))

    @kernel(allocates=False)
    def score_in_place(self, x: np.ndarray) -> float:
        """Evaluate a valid point, unchecked and uncopied. It must be padded, as by `new_point`."""
        self._begin_evaluation(x)
        self.tried = CURRENT
        value = self.problem.evaluate(x)
        if not self.sense * value <= self.to_beat:
            copy(self.point, x)
        return self._count(value, POINT)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        """Evaluate the bits `x`, and make them the current point."""
        if len(self.low):
            raise ValueError("start(x) is for bits; on reals use score(x)")
        self._copy_checked(self.current, x)
        if not self.flippable:
            self.flippable, self.algorithm_recommends = len(x), True
            call_python_with(self.callback, (events.FIRST_FLIP,))
        self.pending_count = len(self.pending)
        self.tried = CURRENT
        score = self._count(self.problem.start(self.current), CURRENT)
        if self.noisy:
            self._recommend(self.last_score, CURRENT)
        return score

    @kernel(allocates=False)
    def try_flip(self, i: int) -> float:
        """Evaluate the current point with bit i flipped."""
        if not self.running:
            raise Finished
        if np.uint64(np.int64(i)) >= np.uint64(self.flippable):  # negative ones become huge
            raise ValueError("try_flip(i) needs start(x) first, and 0 <= i < n")
        self.tried = i
        return self._count(self.problem.try_flip(self.current, i), i)

    @kernel(allocates=False)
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
            self._recommend(self.last_score, CURRENT)

    @kernel(allocates=False)
    def recommend(self) -> None:
        """Under noise, report the point just scored rather than a generation's best."""
        self.algorithm_recommends = True
        if self.noisy and self.evaluations:
            self._recommend(self.last_score, self.last_place)

    @kernel(allocates=False)
    def end_generation(self) -> None:
        self.generations += 1
        if not (self.algorithm_recommends or math.isnan(self.leader_sample)):
            self.leader_sample = math.nan
            self._recommend(self.leader_score, LEADER)
        if self.generations >= self.callback_at_generation:
            call_python_with(self.callback, (events.GENERATION,))

    @kernel(allocates=False)
    def slow_down(self) -> None:
        """Say that evaluations will now come far more slowly, so that Ctrl-C stays quick."""
        self.callback_at_evaluation = 0

    @kernel(allocates=False)
    def _begin_evaluation(self, x: np.ndarray) -> None:
        if not self.running:
            raise Finished
        if len(x) != len(self.point):
            raise ValueError("x should have the problem's length n")

    @kernel(allocates=False)
    def _copy_checked(self, target: np.ndarray, x: np.ndarray) -> None:
        """Copy an algorithm's point into `target`, and refuse it unless it is valid."""
        self._begin_evaluation(x)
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
                call_python_with(self.callback, (events.OUTSIDE,))

    @kernel(allocates=False)
    def _count(self, value: float, place: int) -> float:
        """Count an evaluation, and return its score."""
        score = self.sense * value
        self.evaluations += 1
        if not score <= self.to_beat:
            score = call_kernel(self.record_address, (self, score, place))
        if self.evaluations >= self.callback_at_evaluation:
            call_python_with(self.callback, (events.CHECKPOINT,))
        return score

    @kernel(allocates=False)
    def _record_exact(self, score: float, place: int) -> float:
        """Handle an improvement or a NaN, in a run without noise."""
        score = self._unless_nan(score, place)
        if not score <= self.to_beat:
            self.to_beat = score
            self._set_best(score, place)
        return score

    @kernel(allocates=False)
    def _record_noisy(self, score: float, place: int) -> float:
        """Handle any evaluation of a noisy run, and return the sample that the algorithm sees."""
        score = self._unless_nan(score, place)
        is_early = not (self.generations or self.algorithm_recommends)
        if (place == POINT and is_early) or self.evaluations == 1:
            self._recommend(score, place)  # there is nothing else to recommend yet
        samples = min(self.span, self.budget - self.evaluations + 1)
        self.evaluations += samples - 1
        self.last_score, self.last_place = score, place
        sample = score + self.sd / math.sqrt(samples) * self.noise.normal()  # the samples' mean
        if place == POINT and not sample <= self.leader_sample:
            self.leader_sample, self.leader_score = sample, score
            copy(self.leader, self.point)
        return sample

    @kernel(allocates=False)
    def _unless_nan(self, score: float, place: int) -> float:
        """The score, or for a NaN the worst one, if the run goes on after failures."""
        if score != score:
            call_python_with(self.callback, (events.NAN, place))
            return -math.inf
        return score

    @kernel(allocates=False)
    def _recommend(self, score: float, place: int) -> None:
        call_kernel(self.set_best_address, (self, score, place))

    @kernel(allocates=False)
    def _set_best(self, score: float, place: int) -> None:
        """Make the point at `place` the reported one, and add it to the trace."""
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
                call_python_with(self.callback, (events.TRACE,))

    @kernel(allocates=False)
    def _flip_best(self, i: int) -> None:
        self.best[i] = 1 - self.best[i]
