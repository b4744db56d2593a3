"""A run's time limit, and an estimate of the number of evaluations that it allows."""

import time
from bisect import bisect
from collections.abc import Callable
from contextlib import AbstractContextManager

from numba.core import event

from herdlab.core.limits import UNLIMITED

REVISIONS = 100  # how often the estimate is revised, evenly spread over the time
PILOT_BUDGET = 1000


class PilotOver(BaseException):
    """Ends a pilot search: the run now knows its speed, and searches anew with a real budget."""


class Clock(event.Listener):
    """Measures the seconds since it was made."""

    def __init__(self, now: Callable[[], float] | None = None) -> None:
        self._now = now or time.monotonic
        self.start = self._now()
        self._pauses: list[float] = []  # when each began; compilations can be nested

    def without_compilation(self) -> AbstractContextManager["Clock"]:
        """A context in which the clock stops whenever numba compiles or loads code."""
        return event.install_listener("numba:compiler_lock", self)

    def on_start(self, _: event.Event) -> None:
        self._pauses.append(self._now())

    def on_end(self, _: event.Event) -> None:
        if len(self._pauses) == 1:
            self.start += self._now() - self._pauses[0]
        del self._pauses[-1:]

    def seconds(self) -> float:
        return self._now() - self.start


class Timer:
    """Turns seconds into a budget, which it revises as the run goes on.

    Two timed runs with the same seed differ only in these revisions, so replaying them through
    `recorded` repeats a run.
    """

    def __init__(self, seconds: float, clock: Clock, reserve: Callable[[int], int]) -> None:
        self.seconds, self.clock = seconds, clock
        self.reserve = reserve  # the evaluations that will follow a search of this many
        self.recorded: dict[int, int] = {}  # an earlier attempt's budgets, by evaluation
        self.replayed_until = 0  # no new revision is made before this evaluation
        self.record: Callable[[int, int], None] | None = None
        self.due_at = UNLIMITED  # the evaluation at which the next revision is due, at the latest
        self._times: list[float] = []
        self._counts: list[int] = []
        self._estimate: int | None = None
        self._schedule: Callable[[], None] | None = None
        self._planning, self._pilot_budget = False, PILOT_BUDGET
        self.in_pilot = False

    def budget(self) -> int:
        """The estimated budget.

        Before the first estimate, a schedule gets an unlimited one, and is planned again later.
        Any other caller cannot adapt, so its search becomes a short pilot that measures the speed.
        """
        if self._estimate or self._planning:
            return self._estimate or UNLIMITED
        self.in_pilot = True
        return self._pilot_budget

    def plan(self, schedule: Callable[[], None] | None) -> None:
        """Call `schedule` now, and after every revision."""
        self._schedule, self._planning = schedule, True
        if schedule:
            schedule()
        self._planning = False

    def end_pilot(self) -> None:
        self.in_pilot, self._pilot_budget = False, 10 * self._pilot_budget

    def adopt_budget(self, budget: int) -> None:
        """Fit the search to a revised budget."""
        self._estimate = budget
        if self.in_pilot:
            raise PilotOver
        self.plan(self._schedule)

    def seconds_left(self, evaluations: int) -> float:
        """The time left for searching, after the reserved evaluations and half of one more."""
        elapsed = self.clock.seconds()
        each = elapsed / max(evaluations, 1)
        return self.seconds - elapsed - each * (self.reserve(evaluations) + 0.5)

    def revise(self, evaluations: int, may_decide: bool) -> int | None:
        """A new budget, if one is due. The time is up if it is `evaluations` itself."""
        if evaluations in self.recorded or evaluations < self.replayed_until or not may_decide:
            return self.recorded.get(evaluations)
        elapsed, left = self.clock.seconds(), self.seconds_left(evaluations)
        if left <= 0:
            return self.decide(evaluations, evaluations)
        recent = self._times and elapsed < self._times[-1] + self.seconds / REVISIONS
        if recent and evaluations < self.due_at:
            return None
        self._times.append(elapsed)
        self._counts.append(evaluations)
        # The speed is measured over the later half of the time, since a run's start is slow.
        since = max(bisect(self._times, elapsed / 2) - 1, 0)
        if elapsed <= self._times[since]:
            return None
        rate = (evaluations - self._counts[since]) / (elapsed - self._times[since])
        budget = evaluations + 1 + int(rate * left)
        self.due_at = evaluations + budget // REVISIONS + 1
        return self.decide(evaluations, budget)

    def decide(self, evaluations: int, budget: int) -> int:
        if self.record:
            self.record(evaluations, budget)
        return budget
