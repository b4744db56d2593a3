"""Evaluations on several processes, or on any `concurrent.futures` executor."""

import os
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import cached_property, partial
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from herdlab.calling import task
from herdlab.calling.backends import Backend, Outcome
from herdlab.calling.pool import Pool
from herdlab.core.function import UserFunction
from herdlab.core.pickling import dumps

GUESSED_WORKERS = 16  # for a user's executor, which does not say how many it has


class Workers(Backend):
    def __init__(
        self, workers: int | Executor, function: UserFunction, seed: int, ahead: bool
    ) -> None:
        """With `ahead`, each worker has its next job queued, which is faster but less careful.

        That job begins before the last one's value is written to a journal, or the time checked.
        """
        self._function, self._seed, self._ahead = function, seed, ahead
        self._token, self._own = uuid.uuid4().hex, not isinstance(workers, Executor)
        self._count = GUESSED_WORKERS if isinstance(workers, Executor) else workers
        self.batch_size = self._count * (256 if function.vectorized else 8)
        self._running: dict[Future, slice] = {}
        self._executor: Any = workers
        if self._own:
            self._executor = Pool(self._count, partial(task.prepare, self._token, self._pickled))
        task.OWN[self._token, os.getpid()] = function

    @cached_property
    def _pickled(self) -> bytes:
        try:
            return dumps(self._function)
        except Exception as error:
            raise ValueError(
                f"the function cannot be sent to other processes ({error}); make that object "
                "inside the function, or give a ThreadPoolExecutor as workers"
            ) from None

    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        step = -(-len(points) // self._count) if self._function.vectorized else 1
        waiting = deque(slice(first, first + step) for first in range(0, len(points), step))
        finished: SimpleQueue[Future] = SimpleQueue()

        def submit(rows: slice, pickled: bytes | None = None) -> None:
            job = points[rows].copy(), self._seed, numbers[rows.start]
            future = self._executor.submit(task.evaluate, self._token, pickled, *job)
            self._running[future] = rows
            future.add_done_callback(finished.put)

        most = self._count * (2 if self._ahead else 1)
        while waiting or self._running:
            # Our own pool cannot cancel a job, so it gets only those that it will soon begin.
            while waiting and not (self._own and len(self._running) >= most):
                submit(waiting.popleft())
            try:
                future = finished.get(timeout=0.1)
            except Empty:  # an endless wait would hold up Ctrl-C in a notebook
                continue
            rows = self._running.pop(future)
            if future.cancelled():
                continue
            if (outcome := future.result()) is None:
                submit(rows, self._pickled)
                continue
            yield rows, outcome.exception() if isinstance(outcome, task.Failure) else outcome
            if give_up():
                waiting.clear()
                self._cancel()

    def _cancel(self) -> None:
        for future in self._running:
            future.cancel()

    def close(self) -> None:
        task.OWN.pop((self._token, os.getpid()))
        self._cancel()
        if self._own:
            self._executor.shutdown()
