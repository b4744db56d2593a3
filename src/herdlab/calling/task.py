"""What a worker runs. It imports little, so that workers start quickly."""

import os
import pickle
import signal
import threading
import time

import numpy as np

from herdlab.calling.generators import global_generators, reseed
from herdlab.core.function import UserFunction

KEPT = 4  # functions, in a worker that serves several runs

# By the token of their run: the functions of this process's own runs, and those sent to it.
OWN: dict[tuple[str, int], UserFunction] = {}
_RECEIVED: dict[str, UserFunction] = {}


def evaluate(
    token: str, pickled: bytes | None, points: np.ndarray, seed: int, number: int, tolerant: bool
) -> list[float] | str | None:
    """The values, or a tolerated error as text, or None to ask for the pickled function.

    A function may hold much data, so it is sent only to workers that lack it.
    """
    function = OWN.get((token, os.getpid()))
    if not function:  # a thread, in contrast, shares its generators and must leave them alone
        function = _RECEIVED.get(token)
        if not function:
            if pickled is None:
                return None
            for old in list(_RECEIVED)[:-KEPT]:
                _RECEIVED.pop(old, None)
            function = _RECEIVED[token] = pickle.loads(pickled)
        reseed(global_generators(), seed, number)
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
