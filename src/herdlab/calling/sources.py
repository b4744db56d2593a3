"""Whoever turns points into values. The simplest source is the function itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from herdlab.calling.generators import Generator, global_generators, preserved, reseed
from herdlab.core.function import UserFunction

WATCHED_CALLS = 10  # in which a function shows whether it draws from a global generator

Outcome = tuple[slice, list[float] | Exception]  # some rows, and their values or their error


class Source(ABC):
    batch_size = 1  # how many points it would like at once

    @abstractmethod
    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        """Evaluate the rows, in any order. Once `give_up` says so, begin no further one."""

    def close(self) -> None:
        """Release what it holds; most hold nothing."""
        return


class InProcess(Source):
    def __init__(self, function: UserFunction, seed: int, shares_generators: bool) -> None:
        """`shares_generators`: the algorithm may draw from the global generators too."""
        self.batch_size = 256 if function.vectorized else 1
        self._function, self._seed, self._shared = function, seed, shares_generators
        self._generators = global_generators()
        self._drawn: set[Generator] = set()

    def draws_nothing(self, number: int) -> bool:
        return number >= WATCHED_CALLS and not self._drawn

    def assume_draws(self) -> None:
        """For a resumed run, which has missed the calls that would show it."""
        self._drawn.update(self._generators)

    def outcomes(
        self, points: np.ndarray, numbers: Sequence[int], give_up: Callable[[], bool]
    ) -> Iterator[Outcome]:
        try:
            outcome: list[float] | Exception = self._values(points, numbers[0])
        except Exception as error:
            outcome = error
        yield slice(None), outcome

    def _values(self, points: np.ndarray, number: int) -> list[float]:
        watching = number <= WATCHED_CALLS
        generators = self._generators if watching else self._drawn
        if not generators:
            return self._function.values(points, (self._seed, number))
        with preserved(generators if self._shared else ()):
            reseed(generators, self._seed, number)
            before = {generator: generator.position() for generator in generators if watching}
            try:
                return self._function.values(points, (self._seed, number))
            finally:
                self._drawn.update(g for g, position in before.items() if g.position() != position)
