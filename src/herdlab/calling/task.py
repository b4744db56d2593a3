"""What a worker runs. It imports little, so that workers start quickly."""

import os
import pickle
import signal
import threading
import time

import numpy as np

from herdlab.calling.fingerprint import held_generators
from herdlab.core.function import UserFunction
from herdlab.core.seeding import (
    Generator,
    numba_generators,
    python_generators,
    reseed,
    seedable_entropy,
)

KEPT = 4  # functions, in a worker that serves several runs

# By the token of their run: the functions of this process's own runs, and those sent to it.
OWN: dict[tuple[str, int], UserFunction] = {}
_RECEIVED: dict[str, tuple[UserFunction, list[Generator]]] = {}


def evaluate(
    token: str, pickled: bytes | None, points: np.ndarray, seed: int, number: int, tolerant: bool
) -> list[float] | str | None:
    """The values, or a tolerated error as text, or None to ask for the pickled function.

    A function may hold much data, so it is sent only to workers that lack it.
    """
    # A thread of the run's own process shares its generators, and must leave them alone.
    if function := OWN.get((token, os.getpid())):
        return _values(function, points, seed, number, tolerant)
    if not (received := _RECEIVED.get(token)):
        if pickled is None:
            return None
        for old in list(_RECEIVED)[:-KEPT]:
            _RECEIVED.pop(old, None)
        function = pickle.loads(pickled)
        # Each worker has a copy of the function's generators, and would repeat the others' draws.
        received = _RECEIVED[token] = function, held_generators(function.whole)
    function, held = received
    with seedable_entropy():
        reseed(held + python_generators() + numba_generators(), seed, number)
        return _values(function, points, seed, number, tolerant)


def _values(
    function: UserFunction, points: np.ndarray, seed: int, number: int, tolerant: bool
) -> list[float] | str:
    try:
        return function.values(points, (seed, number))
    except Exception as error:
        if not tolerant:
            raise
        return f"{type(error).__name__}: {error}"  # not every exception survives pickling


def serve(parent: int) -> None:
    """Prepare a worker of herdlab's own pool: Ctrl-C is the parent's, and no orphan stays."""
    signal.signal(signal.SIGINT, lambda *_: None)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
