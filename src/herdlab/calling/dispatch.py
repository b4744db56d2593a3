"""The one place where a run gets the values of a user's function.

The evaluator asks for values one at a time, in order, and so judges every kind of run alike. But
it announces a generation's points beforehand, and the dispatcher then fetches their values
together, from whichever backend it has. Those that a journal holds are not fetched at all.
"""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, cast

import numpy as np

from herdlab.calling.backends import Backend, InProcess
from herdlab.calling.journal import Journal
from herdlab.core.evaluator import Evaluator
from herdlab.core.function import NotANumber
from herdlab.core.objective import Objective
from herdlab.problems.parts.callbacks import PythonCall

CHEAP_SECONDS = 5e-4  # a journal would noticeably slow a function whose calls take less
CHEAP_CALLS = 30  # how many calls are timed to decide that
TIMED_INTERVAL = 64  # the most calls between checkpoints, as a function may suddenly slow down


class Dispatcher:
    def __init__(self, objective: Objective, backend: Backend) -> None:
        """`objective` is the problem of a user's function, without any transform."""
        self.backend, self.state = backend, cast(PythonCall, objective.new_state())
        self.journal: Journal | None = None
        self.first_failure: str | None = None
        self.warn_of_single_points: str | None = None  # the algorithm's name, for the warning
        self._objective = objective
        self._known: dict[int, float | Exception] = {}  # by the number of the evaluation
        self._batch: tuple[Sequence[int], np.ndarray] = range(0), np.zeros(0)
        self._sign = 1  # -1 after the search, when evaluations get negative numbers in the journal
        self._failed, self._only_if_slow = False, False
        self._calls, self._single_calls = 0, 0
        self._durations: list[float] = []

    def connect(self, evaluator: Evaluator, decode: Callable[[np.ndarray], np.ndarray]) -> None:
        """Begin to supply the evaluator. `decode` undoes the transforms of its points."""
        self._evaluator, self._tally, self._decode = evaluator, evaluator.tally, decode
        self.state.call_through(self._next_value)
        evaluator.batch_size = self.backend.batch_size
        if self.backend.batch_size > 1:
            evaluator.prefetch, evaluator.tally.batched = self._prefetch, True
        if evaluator.timer:
            evaluator.longest_interval = TIMED_INTERVAL

    def use_journal(self, journal: Journal, only_if_slow: bool) -> None:
        """Take the values that the journal holds from it, and add all new ones to it."""
        self.journal, self._only_if_slow = journal, only_if_slow and not journal.values
        journal.verify(None if only_if_slow else self._evaluate_again)
        self.backend.take_notes(True)
        if timer := self._evaluator.timer:
            timer.recorded, timer.record = journal.budgets, journal.record_budget
            timer.replayed_until = max([0, *journal.values, *journal.budgets])
            self._evaluator.longest_interval = 1

    def end_search(self) -> None:
        """Drop any values fetched past the target, before the final point is evaluated again."""
        self._warn_if_single(at_least=2)
        self.warn_of_single_points = None
        self._known.clear()
        self._batch, self._sign = (range(0), np.zeros(0)), -1

    def uncounted(self) -> list[tuple[float, np.ndarray]]:
        """The values, with their points, that were fetched but not scored when the run ended."""
        known = [(self._known.get(number), x) for number, x in zip(*self._batch, strict=True)]
        return [(v, x) for v, x in known if isinstance(v, float) and not math.isnan(v)]

    def close(self) -> None:
        self.state.call_through(None)
        if self.journal:
            self.journal.close()
        self.backend.close()

    def _call_numbers(self, first: int, count: int) -> range:
        """The numbers of the calls for the next `count` points. Added noise needs one call each."""
        span = self._tally.span
        end = min(first + count * span, self._tally.budget + 1)
        return range(first, end, 1 if self._objective.noisy else span)

    def _prefetch(self, rows: np.ndarray) -> None:
        numbers = self._call_numbers(self._tally.evaluations + 1, len(rows))
        points = self._decode(rows)
        if len(numbers) > len(points):
            points = np.repeat(points, self._tally.span, axis=0)[: len(numbers)]
        self._fetch(numbers, points)

    def _next_value(self, x: np.ndarray) -> float:
        first = self._tally.evaluations + 1
        if self._objective.noisy and len(numbers := self._call_numbers(first, 1)) > 1:
            if first not in self._batch[0] and self.backend.batch_size > 1:
                self._fetch(numbers, np.broadcast_to(x, (len(numbers), len(x))))
            values = [self._value(number, x) for number in numbers]
            self._evaluator.failures += max(sum(map(math.isnan, values)) - 1, 0)
            return sum(values) / len(values)
        return self._value(first, x)

    def _value(self, number: int, x: np.ndarray) -> float:
        while number not in self._known:
            numbers, points = self._batch
            if number not in numbers:
                self._fetch(range(number, number + 1), x[None])
                self._go_direct_if_possible(number)
            elif number > 1 and self._evaluator.time_is_up(len(self._known)):
                self._evaluator.stop_for_time()
            else:  # it was given up with the rest of its batch, but is needed after all
                self._fetch(numbers[numbers.index(number) :], points[numbers.index(number) :])
        outcome = self._known.pop(number)
        return outcome if isinstance(outcome, float) else self._failure(outcome, x, number)

    def _fetch(self, numbers: Sequence[int], points: np.ndarray) -> None:
        """Put the points' values into `_known`, unless an error or the time limit comes first."""
        self._batch, self._failed = (numbers, points), False
        if self.journal and (recorded := self.journal.values):
            for number, x in zip(numbers, points, strict=True):
                if self._sign * number in recorded:
                    self._known[number], notes = self.journal.take(self._sign * number, x)
                    self.backend.replay(number, notes)
        if self._known:
            rows = [row for row, number in enumerate(numbers) if number not in self._known]
            numbers, points = [numbers[row] for row in rows], points[rows]
        if not numbers:
            return
        seconds, began = 0.0, time.perf_counter()
        for done, outcome in self.backend.outcomes(points, numbers, self._give_up):
            seconds += time.perf_counter() - began
            self._receive(numbers[done], points[done], outcome)
            began = time.perf_counter()
        self._calls += len(numbers)
        self._single_calls += len(numbers) == 1
        self._warn_if_single(at_least=10)
        if self._only_if_slow:
            self._drop_journal_if_cheap(seconds / len(numbers))

    def _receive(
        self, numbers: Sequence[int], points: np.ndarray, outcome: list[float] | Exception
    ) -> None:
        tolerant = self._evaluator.tolerant
        if isinstance(outcome, Exception):
            if not tolerant:  # raised only when scored, as an earlier point may reach the target
                self._known |= dict.fromkeys(numbers, outcome)
                self._failed = True
                return
            outcome = [self._failure(outcome, points[0], numbers[0])] * len(numbers)
        self._known.update(zip(numbers, outcome, strict=True))
        if not tolerant and any(map(math.isnan, outcome)):
            self._failed = True  # a failure that stops the run is tried again on resuming
            kept = [row for row, value in enumerate(outcome) if not math.isnan(value)]
            numbers, outcome = [numbers[row] for row in kept], [outcome[row] for row in kept]
            points = points[kept]
        if self.journal and outcome:
            signed = [self._sign * number for number in numbers]
            self.journal.record(signed, points, outcome, self.backend.notes)

    def _give_up(self) -> bool:
        return self._failed or self._evaluator.time_is_up(len(self._known))

    def _failure(self, error: Exception, x: np.ndarray, number: int | None = None) -> float:
        """Raise the function's error, or return NaN, which the evaluator counts as worst."""
        if self._evaluator.tolerant and self.first_failure:
            return math.nan
        where = (
            f"evaluation {number or self._tally.evaluations + 1}, for {self._objective.shown(x)}"
        )
        if self._evaluator.tolerant:
            self.first_failure = f"{error!r} at {where}"
            return math.nan
        if isinstance(error, NotANumber):
            raise ValueError(f"{error}, at {where}") from None
        error.add_note(f"herdlab: this was {where}")
        raise error

    def _go_direct_if_possible(self, number: int) -> None:
        """Let the kernels call a plain function directly, once the dispatcher is not needed."""
        function, backend = self._objective.function, self.backend
        alone = (
            not self.journal and isinstance(backend, InProcess) and backend.draws_nothing(number)
        )
        averaged = self._objective.noisy and self._tally.span > 1
        if alone and function and function.is_plain and not averaged:
            self.state.call_directly(self._failure)
            if self.state.compiled:
                self._evaluator.longest_interval = self._tally.budget

    def _drop_journal_if_cheap(self, seconds: float) -> None:
        """Drop the journal if calls prove cheap. The slowest three may be imports, or chance."""
        self._durations.append(seconds)
        self._only_if_slow = len(self._durations) < CHEAP_CALLS
        if self._only_if_slow or fmean(sorted(self._durations)[:-3]) >= CHEAP_SECONDS:
            return
        assert self.journal
        self.journal.discard()
        self.journal = None
        self.backend.take_notes(False)
        if self._evaluator.timer:
            self._evaluator.timer.record = None
            self._evaluator.longest_interval = TIMED_INTERVAL

    def _evaluate_again(self, x: np.ndarray, number: int) -> float:
        outcomes = self.backend.outcomes(x[None], [number], lambda: False)
        outcome: Any = list(outcomes)[0][1]  # noqa: RUF015
        return math.nan if isinstance(outcome, Exception) else outcome[0]

    def _warn_if_single(self, at_least: int) -> None:
        singles, name = self._single_calls, self.warn_of_single_points
        if name and singles >= at_least and singles > 0.6 * self._calls:
            self.warn_of_single_points = None
            warnings.warn(
                f"{name} offers one point at a time, so evaluating together gains nothing: "
                "use an algorithm with a population, or in your own call score_all",
                stacklevel=1,
            )
