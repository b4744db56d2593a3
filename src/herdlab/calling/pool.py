"""A pool of worker processes that starts as quickly as a single process.

Forking the caller is quick, but may hang once JAX or PyTorch have started threads. Starting each
worker afresh is safe, but each then imports NumPy. So one fresh process does the importing, and
hosts the standard library's pool, whose workers it forks.
"""

import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from loky.backend import get_context
from loky.backend.utils import kill_process_tree


class Pool(Executor):
    """A new pool for one run. Its host process calls `prepare` before it forks the workers."""

    def __init__(self, count: int, prepare: Callable[[], None]) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        # Unlike the standard contexts, loky's does not run the caller's script again.
        self._host = get_context("loky").Process(target=_host, args=(theirs, count, prepare))
        self._host.start()
        theirs.close()
        self._futures: dict[int, Future] = {}
        self._tickets = itertools.count()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future:
        ticket, future = next(self._tickets), Future[Any]()
        future.set_running_or_notify_cancel()
        self._futures[ticket] = future
        try:
            self._pipe.send((ticket, function, arguments))
        except OSError:
            raise BrokenExecutor("the workers have died") from None
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Idle workers exit normally. Busy ones are killed, with the programs that they started."""
        if self._futures and self._host.is_alive():
            kill_process_tree(self._host)
        with suppress(OSError):
            self._pipe.send(None)
        self._host.join()
        self._reader.join()
        self._pipe.close()

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                ticket, error, result = self._pipe.recv()
                future = self._futures.pop(ticket)
                future.set_exception(error) if error else future.set_result(result)
        for future in list(self._futures.values()):
            future.set_exception(BrokenExecutor("the workers have died"))


def _host(pipe: Connection, count: int, prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the run's process to handle
    prepare()
    sending = threading.Lock()

    def answer(ticket: int, future: Future) -> None:
        error = future.exception()
        with sending:
            pipe.send((ticket, error, None if error else future.result()))

    forking = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(count, forking, _begin_work, (pipe, os.getpid())) as workers:
        try:
            while job := pipe.recv():
                ticket, function, arguments = job
                workers.submit(function, *arguments).add_done_callback(partial(answer, ticket))
        except (EOFError, OSError, BrokenExecutor):  # the run's process or a worker was killed
            os._exit(1)
    os._exit(0)  # nothing is left to tidy, and the run waits for this


def _begin_work(pipe: Connection, host: int) -> None:
    def end_with_host() -> None:
        while os.getppid() == host:
            time.sleep(0.2)
        os._exit(1)

    pipe.close()
    threading.Thread(target=end_with_host, daemon=True).start()
