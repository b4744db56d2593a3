"""The evaluator: an algorithm's only view of the problem, and the only judge of when to stop."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from herdlab.core.arrays import padded, zeros
from herdlab.core.limits import UNLIMITED
from herdlab.core.objective import POINT_TYPES, Link, Objective
from herdlab.core.probes import Recorder
from herdlab.core.random import Random
from herdlab.core.tally import CURRENT, Tally

ATTEND_SECONDS = 0.02
TRACE_CHUNK = 256


class Evaluator:
    """Python algorithms call its methods. Compiled ones call the same ones on its `tally`."""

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
    ) -> None:
        self.n, self.kind, self.bounds = objective.n, objective.kind, objective.bounds
        self.seed, self.noisy = seed, sd > 0 or span > 1
        self.budget = budget or UNLIMITED
        self.random = Random(seed, "search")
        self.recorder = Recorder(record)
        self._objective, self._progress = objective, progress
        self._generation_limit = UNLIMITED if generations is None else generations + 1
        self._trace: list[np.ndarray] = []
        self._flips_linked = False
        self._interval, self._attended = 8, 0.0
        self._callback = self._attend  # the kernel has only its id
        sense = 1.0 if objective.maximize else -1.0
        self.tally = Tally(
            running=True,
            budget=self.budget,
            sense=sense,
            target_score=math.nan if target is None else sense * target,
            problem=Link(objective),
            random=self.random,
            attend=id(self._callback),
            attend_at_evaluation=1,
            attend_at_generation=1,
            point=objective.new_point(),
            current=objective.new_point(),
            tried=CURRENT,
            best=objective.new_point(),
            best_score=math.nan,
            to_beat=math.nan,
            journal=np.zeros(self.n // 32 + 1, np.uint32),
            trace=np.zeros((TRACE_CHUNK, 2)),
            noisy=self.noisy,
            sd=sd,
            span=span,
            noise=Random(seed, "noise") if self.noisy else self.random,
            leader=objective.new_point(),
            leader_sample=math.nan,
        )

    @property
    def running(self) -> bool:
        return self.tally.running

    def score(self, x: Any) -> float:
        """Evaluate `x`. Higher is better, whatever the problem's sense."""
        return self.tally.score(self._objective.checked(x))

    def end_generation(self) -> None:
        self.tally.end_generation()

    def recommend(self) -> None:
        """Under noise, report the point just scored rather than a generation's best."""
        self.tally.recommend()

    def horizon(self, population: float) -> int:
        """How many generations of this many points the run will have."""
        return min(math.ceil(self.budget / (population * self.tally.span)), self._generation_limit)

    def new_point(self) -> np.ndarray:
        return self._objective.new_point()

    def new_points(self, count: int) -> np.ndarray:
        """Rows of zeros, each padded to whole vectors: a point is `points[k, :n]`."""
        width = padded(self.n + 1, 64) if self.kind == "bits" else padded(self.n, 16)
        return zeros((count, width), POINT_TYPES[self.kind])

    def watch(self, **probes: Callable[[], Any]) -> None:
        """Say how to read the algorithm's probes at the end of a generation."""
        self.recorder.probes = probes

    def trace(self) -> np.ndarray:
        return np.concatenate([*self._trace, self.tally.trace[: self.tally.traced]])

    def close(self) -> None:
        """Break the reference cycles, so that a run's arrays are freed at once."""
        self.tally.running = False
        self.tally.attend_at_generation = UNLIMITED
        self.recorder.probes = {}
        del self._callback

    def _attend(self) -> None:
        """The kernels call this now and then. Being Python, it also lets Ctrl-C through."""
        tally = self.tally
        if tally.walking and not self._flips_linked:
            tally.problem.link_flips()
            self._flips_linked = True
        if tally.traced == TRACE_CHUNK:
            self._trace.append(tally.trace.copy())
            tally.traced = 0
        if tally.generations >= tally.attend_at_generation:
            due = self.recorder.snapshot(tally.generations - 1, tally.evaluations)
            tally.attend_at_generation = min(due + 1, self._generation_limit)
        if tally.evaluations >= tally.attend_at_evaluation:
            self._pace()
        if (
            tally.evaluations >= self.budget
            or tally.generations >= self._generation_limit
            or tally.best_score >= tally.target_score
        ):
            tally.running = False

    def _pace(self) -> None:
        tally, now = self.tally, time.monotonic()
        if tally.attend_at_evaluation == 0:
            self._interval = 1
        speed_up = ATTEND_SECONDS / max(now - self._attended, ATTEND_SECONDS / 8)
        self._interval, self._attended = math.ceil(self._interval * speed_up), now
        tally.attend_at_evaluation = min(tally.evaluations + self._interval, self.budget)
        if self._progress:
            self._progress(tally.evaluations, tally.sense * tally.best_score)
