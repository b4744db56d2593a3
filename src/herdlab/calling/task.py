"""What a worker runs. It imports little, so that workers start quickly."""

import os
import pickle
import traceback
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

import numpy as np

from herdlab.calling.fingerprint import held_generators
from herdlab.core.function import UserFunction
from herdlab.core.pickling import dumps
from herdlab.users.seeding import (
    ENTROPY,
    Generator,
    numba_generators,
    preserved,
    python_generators,
    reseed,
)

KEPT = 4  # how many earlier runs' functions a worker keeps

# Functions by the token of their run: those of this process's own runs, those that it has
# unpickled, and those that it inherited as pickles when it was forked.
OWN: dict[tuple[str, int], UserFunction] = {}
_RECEIVED: dict[str, tuple[UserFunction, list[Generator]]] = {}
_PREPARED: dict[str, bytes] = {}


class Failure(NamedTuple):
    """The function's exception in a form that can be sent back, even if it cannot be pickled."""

    pickled: bytes | None
    summary: str
    trace: str

    def exception(self) -> Exception:
        error: Exception = RuntimeError(self.summary)
        with suppress(Exception):
            error = pickle.loads(self.pickled or b"")
        error.__cause__ = WorkerTraceback(self.trace)
        return error


class WorkerTraceback(Exception):
    pass


def prepare(token: str, pickled: bytes) -> None:
    """Before workers are forked: hand them the function, and import what all of them would."""
    _PREPARED[token] = pickled
    if any(name in pickled for name in (b"numba", b"herdlab_user", b"herdlab.core.objective")):
        import_module("herdlab.catalog")


def evaluate(
    token: str, pickled: bytes | None, points: np.ndarray, seed: int, number: int
) -> list[float] | Exception | Failure | None:
    """The values, or the function's error, or None to ask for the pickled function.

    A function may hold much data, so it is sent only to workers that lack it.
    """
    # A thread of the run's own process shares its generators, and must leave them alone.
    if function := OWN.get((token, os.getpid())):
        return _values(function, points, seed, number)
    if not (received := _RECEIVED.get(token)):
        if not (pickled := pickled or _PREPARED.get(token)):
            return None
        for old in list(_RECEIVED)[:-KEPT]:
            _RECEIVED.pop(old, None)
        function = pickle.loads(pickled)
        # Each worker has a copy of the function's generators, and would repeat the others' draws.
        received = _RECEIVED[token] = function, held_generators(function.with_arguments)
    function, held = received
    with preserved([ENTROPY]):  # an executor's worker may have other work later
        reseed(held + python_generators() + numba_generators(), seed, number)
        outcome = _values(function, points, seed, number)
    return _failure(outcome) if isinstance(outcome, Exception) else outcome


def _values(
    function: UserFunction, points: np.ndarray, seed: int, number: int
) -> list[float] | Exception:
    try:
        return function.values(points, (seed, number))
    except Exception as error:
        return error


def _failure(error: Exception) -> Failure:
    pickled = None
    with suppress(Exception):
        pickled = dumps(error)
    trace = "".join(traceback.format_exception(error))
    return Failure(pickled, f"{type(error).__name__}: {error}", f"\n{trace}")
