"""The evaluator: an algorithm's only view of the problem, and the only judge of when to stop."""

import ctypes
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from herdlab.core import events
from herdlab.core.arrays import padded, zeros
from herdlab.core.clock import PilotOver, Timer
from herdlab.core.limits import UNLIMITED
from herdlab.core.objective import POINT_TYPES, Objective, shown
from herdlab.core.probes import Recorder
from herdlab.core.random import Random
from herdlab.core.tally import CURRENT, Finished, Tally

CHECKPOINT_SECONDS = 0.02  # between two checkpoints
TRACE_CHUNK = 256
RESTART_FLIPS_EVERY = 2**16  # evaluations, at least, so that rounding errors do not add up


class Evaluator:
    """Algorithms in Python call its methods, and compiled ones call those of its `tally`."""

    def __init__(
        self,
        objective: Objective,
        seed: int,
        budget: int | None = None,
        generations: int | None = None,
        target: float | None = None,
        sd: float = 0.0,
        span: int = 1,
        record: Sequence[str] = (),
        progress: Callable[[int, float], None] | None = None,
        *,
        start: np.ndarray | None = None,
        timer: Timer | None = None,
        reserved: int = 0,
        tolerant: bool = False,
        leaves_box: bool = False,
    ) -> None:
        """The search plans with the whole budget, but leaves `reserved` evaluations unused.

        A `tolerant` run counts a failed evaluation as the worst value, and goes on.
        """
        self.n, self.kind, self.bounds = objective.n, objective.kind, objective.bounds
        self.seed, self.noisy = seed, sd > 0 or span > 1 or bool(objective.noisy)
        self.start, self.timer, self.tolerant, self.failures = start, timer, tolerant, 0
        self.generation_limit = UNLIMITED if generations is None else generations + 1
        self.interactions = objective.interactions  # an algorithm that reads them is grey-box
        self.random = Random(seed, "search")
        self.recorder = Recorder(record)
        self.batch_size = 1  # how many points an algorithm should announce at once, if it can
        self.prefetch: Callable[[np.ndarray], None] | None = None
        self.before_flips: Callable[[], None] | None = None
        self.shown: Callable[[np.ndarray], str] = shown  # formats a decoded point for a message
        self.longest_interval = UNLIMITED  # the most evaluations between two checkpoints
        self._objective, self._progress = objective, progress
        self._given_budget = budget or UNLIMITED
        self._trace: list[np.ndarray] = []
        self._restart_flips_at, self._announced_until = UNLIMITED, 0
        self._checkpoint_time, self._checkpoint_evaluations = 0.0, 0
        self._shown_at = 0.0  # when progress was last reported
        self._callback = self._handle_event  # keeps it alive, as the tally holds only its id
        sense = 1.0 if objective.maximize else -1.0
        low, high = _accepted_bounds(objective, leaves_box)
        self.tally = Tally(
            running=True,
            budget=self._given_budget - reserved,
            sense=sense,
            target_score=math.nan if target is None else sense * target,
            problem=objective.new_handle(),
            random=self.random,
            low=low,
            high=high,
            row_width=padded(self.n + 1, 64) if self.kind == "bits" else padded(self.n, 16),
            callback=id(self._callback),
            callback_at_evaluation=1,
            callback_at_generation=1,
            point=objective.new_point(),
            current=objective.new_point(),
            tried=CURRENT,
            best=objective.new_point(),
            best_score=math.nan,
            to_beat=math.nan,
            pending=np.zeros(self.n // 32 + 1, np.uint32),
            trace=np.zeros((TRACE_CHUNK, 2)),
            noisy=self.noisy,
            sd=sd,
            span=span,
            noise=Random(seed, "noise") if self.noisy else self.random,
            leader=objective.new_point() if self.noisy else np.zeros(0, POINT_TYPES[self.kind]),
            leader_sample=math.nan,
        )

    @property
    def running(self) -> bool:
        return self.tally.running

    @property
    def budget(self) -> int:
        """The evaluations to plan with. In a timed run they are an estimate."""
        return min(self._given_budget, self.timer.budget() if self.timer else UNLIMITED)

    def score(self, x: Any) -> float:
        """Evaluate `x`. Higher is better, whatever the problem's sense."""
        return self.tally.score(self._objective.checked(x))

    def score_all(self, points: Any) -> np.ndarray:
        """Evaluate a generation's points, together where the problem or the workers can."""
        rows, scores = self.new_points(len(points)), np.zeros(len(points))
        for row, x in zip(rows, points, strict=True):
            row[: self.n] = self._objective.checked(x)
        self.tally.score_rows(rows, scores)
        return scores

    def end_generation(self) -> None:
        self.tally.end_generation()

    def recommend(self) -> None:
        """Under noise, report the point just scored rather than a generation's best."""
        self.tally.recommend()

    def horizon(self, population: float) -> int:
        """How many generations of this many points the run will have."""
        return min(math.ceil(self.budget / (population * self.tally.span)), self.generation_limit)

    def plan(self, schedule: Callable[[], None]) -> None:
        """Call `schedule`, which reads `horizon`, now and whenever a timed run revises that."""
        if self.timer:
            self.timer.plan(schedule)
        else:
            schedule()

    def new_point(self) -> np.ndarray:
        return self._objective.new_point()

    def first_bits(self) -> np.ndarray:
        """A new point on bits: the run's start, or else a random one."""
        x = self.new_point()
        if self.start is None:
            self.random.bits(x)
        else:
            x[:] = self.start
        return x

    def new_points(self, count: int) -> np.ndarray:
        """Rows of zeros, each padded to whole vectors: a point is `points[k, :n]`."""
        return zeros((count, self.tally.row_width), POINT_TYPES[self.kind])

    def watch(self, **probes: Callable[[], Any]) -> None:
        """Say how to read the algorithm's probes at the end of a generation."""
        self.recorder.probes |= probes

    # The methods below are for the code that manages a run, not for algorithms.

    def run_search(self, search: Callable[["Evaluator"], None], score_start: bool) -> None:
        """Let an algorithm search until a limit is reached."""
        with suppress(Finished):
            if score_start and self.start is not None:
                self.tally.score(self.start)
            while self._was_pilot(search):
                self.tally.generations, self.tally.callback_at_generation = 0, 1
                self.recorder = Recorder(self.recorder.names)
        self.tally.running = False

    def _was_pilot(self, search: Callable[["Evaluator"], None]) -> bool:
        """Search once, and return whether that only measured a timed run's speed."""
        before = self.tally.evaluations
        with suppress(PilotOver):
            search(self)
        if not (self.timer and self.timer.in_pilot):
            return False
        self.timer.end_pilot()
        return self.running and self.tally.evaluations > before

    def time_is_up(self, uncounted: int) -> bool:
        """`uncounted` evaluations have been prefetched, but not yet scored."""
        timer, evaluations = self.timer, self.tally.evaluations + uncounted
        return timer is not None and self.running and timer.seconds_left(evaluations) <= 0

    def stop_for_time(self) -> None:
        """End the search between two evaluations that were announced together."""
        assert self.timer
        self.timer.decide(self.tally.evaluations, self.tally.evaluations)
        self.tally.running = False
        raise Finished

    def resample(self, count: int) -> list[float]:
        """After the search, evaluate its point again. Failed evaluations are left out."""
        tally, values = self.tally, []
        tally.span, tally.budget = 1, tally.evaluations + count
        if self.prefetch:
            self.prefetch(np.broadcast_to(tally.best, (count, self.n)))
        for _ in range(count):
            value = self.full_value(tally.best)
            tally.evaluations += 1
            if math.isnan(value):
                self._fail(tally.best)
            else:
                values.append(value)
        return values

    def full_value(self, x: np.ndarray) -> float:
        """Evaluate `x` without counting it, on a new state if flips may have disturbed this one."""
        problem = self.tally.problem
        is_plain = self._objective.built_in and not problem.inner  # its `evaluate` uses no flips
        is_safe = is_plain or not problem.has_increments()
        return (problem if is_safe else self._objective.new_handle()).evaluate(x)

    def trace(self) -> np.ndarray:
        return np.concatenate([*self._trace, self.tally.trace[: self.tally.traced]])

    def close(self) -> None:
        """Break the reference cycles, so that a run's arrays are freed at once."""
        self.tally.running = self.tally.noisy = False
        self.tally.callback = id(_ignore)  # an algorithm may have kept the tally
        self.recorder.probes = {}
        self.prefetch = None
        if self.timer:
            self.timer.plan(None)
        del self._callback

    def _handle_event(self, event: int, *details: int) -> None:
        """The tally's callback. Returning to Python also lets Ctrl-C interrupt a compiled run."""
        tally = self.tally
        match event:
            case events.CHECKPOINT:
                self._checkpoint()
            case events.ANNOUNCEMENT:
                self._announce(*details)
            case events.GENERATION:
                due = self.recorder.snapshot(tally.generations - 1, tally.evaluations)
                tally.callback_at_generation = min(due + 1, self.generation_limit)
            case events.TRACE if tally.traced == TRACE_CHUNK:
                tally.traced = 0
                self._trace.append(tally.trace.copy())
            case events.FIRST_FLIP:
                self._prepare_flips()
            case events.NAN:
                x = (tally.point if details[0] < CURRENT else tally.current).copy()
                self._fail(x ^ (np.arange(self.n) == details[0]) if details[0] >= 0 else x)
            case events.OUTSIDE:
                self._refuse_point()
        if (
            tally.evaluations >= tally.budget
            or tally.generations >= self.generation_limit
            or tally.best_score >= tally.target_score
        ):
            tally.running = False

    def _checkpoint(self) -> None:
        """Schedule the next checkpoint, report progress, and revise a timed run's budget."""
        tally, now = self.tally, time.monotonic()
        evaluations, wanted = tally.evaluations, CHECKPOINT_SECONDS
        if self.timer:
            wanted = min(wanted, self.timer.seconds / 200)
        speed_up = wanted / max(now - self._checkpoint_time, wanted / 8)
        interval = math.ceil((evaluations - self._checkpoint_evaluations) * speed_up)
        interval = min(interval, self.longest_interval) if tally.callback_at_evaluation else 1
        self._checkpoint_time, self._checkpoint_evaluations = now, evaluations
        if evaluations >= self._restart_flips_at:
            self._restart_flips()
        due = min(evaluations + interval, tally.budget, self._restart_flips_at)
        # A timed run decides nothing in the middle of an announced batch.
        in_batch = self.timer and evaluations < self._announced_until
        tally.callback_at_evaluation = min(due, self._announced_until) if in_batch else due
        if self._progress and (now > self._shown_at + CHECKPOINT_SECONDS / 2 or due <= evaluations):
            self._shown_at = now
            self._progress(evaluations, tally.sense * tally.best_score)
        if not self.timer or not tally.running or evaluations >= tally.budget:
            return
        if budget := self.timer.revise(evaluations, may_decide=not in_batch):
            tally.callback_at_evaluation = min(tally.callback_at_evaluation, self.timer.due_at)
            if budget <= evaluations:
                tally.running = False
            else:
                self.timer.adopt_budget(budget)

    def _announce(self, address: int, count: int, width: int) -> None:
        tally = self.tally
        count = min(count, -(-(tally.budget - tally.evaluations) // tally.span))
        if self.prefetch and tally.running and count:
            self._announced_until = until = tally.evaluations + count * tally.span
            if self.timer:
                tally.callback_at_evaluation = min(tally.callback_at_evaluation, until)
            size = count * width * tally.point.itemsize
            memory = memoryview((ctypes.c_char * size).from_address(address))
            self.prefetch(np.ndarray((count, width), tally.point.dtype, memory)[:, : self.n])

    def _prepare_flips(self) -> None:
        if self.before_flips:
            self.before_flips()
        self.tally.problem.compile_flips()
        if not self._objective.built_in and self.tally.problem.has_increments():
            self._restart_flips_at = self.tally.callback_at_evaluation = 0

    def _restart_flips(self) -> None:
        """Rebuild the problem's running sums, and try again the flip that may yet be committed."""
        tally = self.tally
        if self._restart_flips_at:
            tally.problem.start(tally.current)
            if tally.tried >= 0:
                tally.problem.try_flip(tally.current, tally.tried)
        self._restart_flips_at = tally.evaluations + max(RESTART_FLIPS_EVERY, 64 * self.n)

    def _fail(self, x: np.ndarray) -> None:
        """The value of `x` was NaN: count that, or end the run."""
        if not self.tolerant:
            where = self.shown(self._objective.decode(x))
            raise ValueError(
                f"the function returned NaN at evaluation {self.tally.evaluations}, for {where}; "
                "to go on after such failures, set on_failure to worst"
            )
        self.failures += 1

    def _refuse_point(self) -> None:
        assert self.bounds
        tally, (low, high) = self.tally, self.bounds
        i = int(((tally.low <= tally.point) & (tally.point <= tally.high)).argmin())
        raise ValueError(
            f"the algorithm scored {shown(tally.point)}, where x[{i}] = {tally.point[i]} is "
            f"outside [{low[i]}, {high[i]}]; to allow that, set leaves_box = True on its class"
        )


def _accepted_bounds(objective: Objective, leaves_box: bool) -> tuple[np.ndarray, np.ndarray]:
    """The bounds that `Tally.score` enforces: the box, widened to allow for rounding errors."""
    if not objective.bounds:
        return np.zeros(0), np.zeros(0)
    low, high = objective.bounds
    slack = 1e300 if leaves_box else 2.0**-50 * np.maximum(-low, high)
    sides = zeros((2, padded(objective.n, 8)), float)
    sides[:, : objective.n] = low - slack, high + slack
    return sides[0, : objective.n], sides[1, : objective.n]


def _ignore(*_: int) -> None:
    pass
