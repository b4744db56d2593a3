"""Backends turn points into values. The simplest one calls the function in this process."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from herdlab.calling.fingerprint import held_generators
from herdlab.core.function import UserFunction
from herdlab.users.seeding import (
    Generator,
    numba_generators,
    preserved,
    python_generators,
    reseed,
    same_state,
)

WATCHED_CALLS = 3  # the first calls, which show whether a function draws from a global generator

Outcome = tuple[slice, list[float] | Exception]  # some rows, and their values or their error


class Backend(ABC):
    batch_size = 1  # how many points it can usefully evaluate at once
    notes: Mapping[str, Any] = {}  # what a journal should store with the latest outcome

    @abstractmethod
    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        """Evaluate the rows, in any order. Once `give_up` says so, begin no further one."""

    def take_notes(self, wanted: bool) -> None:
        """Say whether a journal will read `notes`."""
        return

    def replay(self, number: int, notes: dict[str, Any]) -> None:
        """Restore the state after an evaluation that a journal holds, from its notes."""
        return

    def close(self) -> None:
        return


class InProcess(Backend):
    """Calls the function in this process.

    A global generator that the function draws from in its first calls is seeded anew for each
    evaluation, as in a worker. The others are not, since seeding takes longer than a cheap
    function does. If it draws from one of those later, the journal stores that generator's state,
    so that the run still resumes exactly.
    """

    def __init__(self, function: UserFunction, seed: int, shares_generators: bool) -> None:
        """`shares_generators`: the algorithm may draw from the global generators too."""
        self.batch_size = 256 if function.vectorized else 1
        self._function, self._seed, self._shared = function, seed, shares_generators
        compiled = hasattr(function.code, "py_func")
        self._global = numba_generators() + ([] if compiled else python_generators())
        self._reseeded: list[Generator] = []  # those seeded for each evaluation
        self._journaled: list[Generator] = []  # those whose states go into the journal
        self._states: dict[str, Any] = {}

    def draws_nothing(self, number: int) -> bool:
        return number >= WATCHED_CALLS and not self._reseeded

    def take_notes(self, wanted: bool) -> None:
        self._journaled = (
            self._global + held_generators(self._function.with_arguments) if wanted else []
        )
        self.notes = {}

    def replay(self, number: int, notes: dict[str, Any]) -> None:
        if "reseeded" in notes:
            self._reseeded = [g for g in self._global if g.name in notes["reseeded"]]
            reseed(() if self._shared else self._global, self._seed, number)
        elif number == 1:  # a worker made this evaluation, and workers seed every generator
            self._reseeded = list(self._global)
        for generator in self._journaled:
            if generator.name in notes.get("states", ()):
                generator.set_state(notes["states"][generator.name])
        self._states = {}

    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        number = numbers[0]
        before = self._states if self._states and not self._shared else self._read_states()
        try:
            outcome: list[float] | Exception = self._values(points, number)
        except Exception as error:
            outcome = error
        if self._journaled:
            self._states = after = self._read_states()
            moved = {name: now for name, now in after.items() if not same_state(now, before[name])}
            notes: dict[str, Any] = {}
            if number <= WATCHED_CALLS:
                notes["reseeded"] = [generator.name for generator in self._reseeded]
                for generator in self._global:  # `replay` seeds these as the call did
                    moved.pop(generator.name, None)
            self.notes = notes | ({"states": moved} if moved else {})
        yield slice(None), outcome

    def _read_states(self) -> dict[str, Any]:
        return {g.name: g.get_state() for g in self._journaled if g not in self._reseeded}

    def _values(self, points: np.ndarray, number: int) -> list[float]:
        if number <= WATCHED_CALLS:
            return self._watched_values(points, number)
        if not self._reseeded:
            return self._function.values(points, (self._seed, number))
        with preserved(self._reseeded if self._shared else ()):
            reseed(self._reseeded, self._seed, number)
            return self._function.values(points, (self._seed, number))

    def _watched_values(self, points: np.ndarray, number: int) -> list[float]:
        """Call the function, and note which global generators it draws from."""
        with preserved(self._global if self._shared else ()):
            reseed(self._global, self._seed, number)
            before = [(g, g.get_state()) for g in self._global if g not in self._reseeded]
            try:
                return self._function.values(points, (self._seed, number))
            finally:
                self._reseeded += [g for g, state in before if not same_state(g.get_state(), state)]
