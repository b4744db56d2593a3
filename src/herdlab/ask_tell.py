"""Ask and tell: a run whose points the caller evaluates.

The algorithm runs unchanged on a thread of its own, and takes turns with the caller. Its backend
hands each generation's points to the caller, and waits for their values.
"""

import math
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, Self

import numpy as np

from herdlab import catalog
from herdlab.calling.backends import Backend, Outcome
from herdlab.core.component import Algorithm
from herdlab.core.function import NotANumber, number
from herdlab.core.parameters import ParameterError
from herdlab.result import Result
from herdlab.run import prepare
from herdlab.running import Run
from herdlab.users.seeding import preserved, python_generators

PROBLEM_KEYS = "n", "bounds", "maximize", "variables"


class _Abandoned(BaseException):
    """Raised in the run's thread to end it, when its search is closed."""


class _Turns(Backend):
    """Passes control between the caller and the run's thread.

    It must not refer to its `Search`, or dropping that would not end the thread.
    """

    batch_size = 16

    def __init__(self) -> None:
        self.reply: np.ndarray | Result | BaseException | None = None  # None during the run's turn
        self._to_run: SimpleQueue[list[float] | None] = SimpleQueue()
        self._to_caller: SimpleQueue[np.ndarray | Result | BaseException] = SimpleQueue()

    def begin(self, run: Run) -> None:
        # A user's algorithm and the caller may both draw from the global generators, so each
        # keeps its own states of them.
        self._generators = [] if run.algorithm.built_in else python_generators()
        self._states = [generator.get_state() for generator in self._generators]
        self._thread = threading.Thread(target=self._work, args=[run], daemon=True)
        self.take_turn(self._thread.start)

    def tell(self, values: list[float] | None) -> None:
        self.take_turn(lambda: self._to_run.put(values))

    def take_turn(self, resume: Callable[[], None] = lambda: None) -> None:
        """Let the run go on, and wait for its next points, its result or its error."""
        with preserved(self._generators):
            for generator, state in zip(self._generators, self._states, strict=True):
                generator.set_state(state)
            self.reply = None
            resume()
            try:
                while self.reply is None:
                    with suppress(Empty):  # an endless wait would hold up Ctrl-C in a notebook
                        self.reply = self._to_caller.get(timeout=0.1)
            finally:
                self._states = [generator.get_state() for generator in self._generators]

    def abandon(self) -> None:
        if self._thread.is_alive() and threading.current_thread() is not self._thread:
            with preserved(self._generators):
                self._to_run.put(None)
                self._thread.join()

    def _work(self, run: Run) -> None:
        try:
            self._to_caller.put(run.complete())
        except BaseException as error:
            self._to_caller.put(error)

    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        self._to_caller.put(points.copy())
        if (values := self._to_run.get()) is None:
            raise _Abandoned
        yield slice(None), values


class Search:
    """A run in progress. `herdlab.search` makes one."""

    def __init__(self, run: Run, turns: _Turns) -> None:
        self._run, self._turns, self._asked = run, turns, False
        turns.begin(run)
        self._finalizer = weakref.finalize(self, turns.abandon)
        self._reply()

    @property
    def running(self) -> bool:
        return self._finalizer.alive and isinstance(self._reply(), np.ndarray)

    def ask(self) -> Any:
        """The next points: the rows of an array, or with `variables` a list of dicts."""
        if not self.running:
            raise ValueError("the search has ended: ask only while search.running")
        self._asked, problem, points = True, self._run.problem, self._reply()
        return (
            list(map(problem.presented, points)) if problem.variables else problem.presented(points)
        )

    def tell(self, values: Any) -> None:
        """Give the values of the points just asked for, in their order."""
        if not (self._asked and self.running):
            raise ValueError("tell answers an ask, and none is open")
        points = self._reply()
        values = list(values) if np.iterable(values) else [values]
        if len(values) != len(points):
            raise ValueError(f"ask gave {len(points)} points, but tell got {len(values)} values")
        numbers = [self._number(value, x) for value, x in zip(values, points, strict=True)]
        self._asked = False
        self._turns.tell(numbers)
        self._reply()

    def result(self) -> Result:
        """The result, or before the end the best so far."""
        if self._turns.reply is None and self._finalizer.alive:
            self._turns.take_turn()
        reply = self._turns.reply
        if not (result := reply if isinstance(reply, Result) else self._run.so_far()):
            raise ValueError("there is no result before the first tell")
        return result

    def close(self) -> None:
        """End the search now. Dropping the last reference to it does the same."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _reply(self) -> Any:
        if self._turns.reply is None:  # Ctrl-C cut the wait short
            self._turns.take_turn()
        if isinstance(reply := self._turns.reply, BaseException):
            raise reply
        return reply

    def _number(self, value: Any, x: np.ndarray) -> float:
        with suppress(NotANumber):
            if not math.isnan(converted := number(value)):
                return converted
        if self._run.settings.on_failure == "worst":
            return math.nan
        raise ValueError(
            f"tell got {value!r:.60} for {self._run.problem.shown(x)}, which is not a number; "
            "tell again, or set on_failure to worst"
        )


def search(
    algorithm: str | type[Algorithm] | Algorithm,
    *,
    seed: int = 0,
    noisy: bool = False,
    journal: str | os.PathLike[str] | None = None,
    **parameters: Any,
) -> Search:
    """Begin a run whose points you evaluate yourself, through `ask` and `tell`.

    `parameters` are those of a function's problem (n, bounds or variables, and maximize), and
    those of `optimize`.
    """
    if not isinstance(algorithm, Algorithm):
        for key in {*PROBLEM_KEYS} & {*catalog.algorithm_class(algorithm).model_fields}:
            if key in parameters:
                raise ParameterError(f"{key} is the algorithm's too: pass an instance of it", key)
    if "workers" in parameters:
        raise ParameterError("a search has no workers: you evaluate its points", "workers")
    about = {key: parameters.pop(key) for key in PROBLEM_KEYS if key in parameters}
    problem = catalog.problem(_never_called, noisy=bool(noisy), **about)
    turns = _Turns()
    # None of the caller's code runs within the run, so there is nothing of it to seed.
    run = prepare(
        replace(problem, built_in=True), algorithm, seed, journal, parameters, backend=turns
    )
    return Search(run, turns)


def _never_called(*_: Any, **__: Any) -> float:
    raise NotImplementedError("the values of a search come from tell")
