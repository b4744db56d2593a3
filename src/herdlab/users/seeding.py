"""Seeds, saves and restores the global random generators that users' code may draw from.

Worker processes import this module, so it does not import numba until a run is seeded.
"""

import ctypes
import hashlib
import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import bit_generator

from herdlab.core.numba_internals.generators import seeders_and_states

module_generators: list[tuple[str, Any]] = []
"""The generators that users' files hold, each with a name that is the same in every process."""


class Generator(NamedTuple):
    """One interface to every kind of generator. `set_state` also takes a state read from JSON."""

    name: str
    seed: Callable[[int], Any]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]


class _Entropy(threading.local):
    """Where `default_rng()` takes its entropy from: the system, unless this thread has a seed."""

    state: tuple[int, int] | None = None  # the seed, and the draws since

    def getrandbits(self, count: int) -> int:
        if self.state is None:
            return random.SystemRandom().getrandbits(count)
        self.state = self.state[0], self.state[1] + 1
        return random.Random(str(self.state)).getrandbits(count)

    def seed(self, seed: int) -> None:
        vars(bit_generator)["randbits"], self.state = self.getrandbits, (seed, 0)

    def set_state(self, state: Any) -> None:
        self.state = state and (state[0], state[1])


_entropy = _Entropy()
ENTROPY = Generator("entropy", _entropy.seed, lambda: _entropy.state, _entropy.set_state)


def wrapped(name: str, thing: Any) -> Generator:
    """Give a generator of Python or of NumPy the common interface."""
    thing = thing.bit_generator if isinstance(thing, np.random.Generator) else thing
    if isinstance(thing, np.random.BitGenerator):
        set_state = partial(setattr, thing, "state")
        return Generator(
            name, lambda seed: set_state(type(thing)(seed).state), lambda: thing.state, set_state
        )
    if hasattr(thing, "getstate"):
        return Generator(
            name, thing.seed, thing.getstate, lambda s: thing.setstate((s[0], tuple(s[1]), s[2]))
        )

    if isinstance(thing._bit_generator, np.random.MT19937):
        twister = _Twister(thing)
        return Generator(name, twister.seed, twister.get_state, twister.set_state)

    def seed(seed: int) -> None:  # a RandomState cannot seed any other bit generator itself
        fresh = type(thing._bit_generator)(seed).state
        thing.set_state(fresh | {"has_gauss": 0, "gauss": 0.0})

    return Generator(name, seed, partial(thing.get_state, legacy=False), thing.set_state)


class _Twister:
    """A NumPy `RandomState` whose memory is read directly, since its `get_state` takes 60 µs.

    A state is the bytes of 624 words and a position, and the spare normal number if there is one.
    """

    def __init__(self, generator: Any) -> None:
        self._generator, self._core = generator, generator._bit_generator
        self._memory = (ctypes.c_char * 2500).from_address(self._core.ctypes.state_address)
        self._without_spare = b""

    def seed(self, seed: int) -> None:
        self._generator.seed(seed)
        self._without_spare = self._memory.raw

    def get_state(self) -> tuple[bytes, float | None]:
        if (raw := self._memory.raw) != self._without_spare:
            *_, has_spare, spare = self._generator.get_state()
            if has_spare:
                return raw, spare
            self._without_spare = raw
        return raw, None

    def set_state(self, state: Any) -> None:
        words, spare = np.frombuffer(bytes(state[0]), np.uint32).tolist(), state[1]
        self._generator.set_state(("MT19937", words[:-1], words[-1], spare is not None, spare or 0))
        self._without_spare = b""


def shared_objects(of_modules: bool = True) -> list[tuple[str, Any]]:
    """The generators of `random` and `numpy.random`, and those that users' files hold."""
    own = {"random": vars(random)["_inst"], "numpy": vars(np.random.mtrand)["_rand"]}
    return [*own.items(), *(module_generators if of_modules else [])]


def python_generators(of_modules: bool = True) -> list[Generator]:
    return [ENTROPY, *(wrapped(*pair) for pair in shared_objects(of_modules))]


def numba_generators() -> list[Generator]:
    """The two generators that compiled code draws from on this thread."""

    def wrap(name: str, seed: Callable[[int], None], memory: Any) -> Generator:
        return Generator(name, seed, lambda: memory.raw, lambda s: setattr(memory, "raw", bytes(s)))

    return [wrap(f"numba's {name}", *parts) for name, parts in seeders_and_states().items()]


def same_state(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return all(same_state(a[key], b[key]) for key in a)
    return a.tobytes() == b.tobytes() if isinstance(a, np.ndarray) else a == b


def reseed(generators: Iterable[Generator], seed: int | str, evaluation: int = 0) -> None:
    """Give each generator its own seed for this evaluation, of 32 bits, which all kinds accept."""
    for generator in generators:
        generator.seed((_first_seed(generator.name, seed) + evaluation * 0x9E3779B1) % 2**32)


@contextmanager
def preserved(generators: Iterable[Generator]) -> Iterator[None]:
    """Restore the generators' states afterwards."""
    states = [(generator, generator.get_state()) for generator in generators]
    try:
        yield
    finally:
        for generator, state in states:
            generator.set_state(state)


@contextmanager
def seeded(seed: int | str) -> Iterator[None]:
    """Seed the generators from a run's seed, and restore them afterwards.

    Work that must be the same for every run, such as importing a file, has a word as its seed.
    The generators of users' modules then stay as their authors seeded them.
    """
    import numba  # noqa: F401  # the code to come may be the first to import it

    generators = python_generators(of_modules=not isinstance(seed, str)) + numba_generators()
    with preserved(generators):
        reseed(generators, seed)
        yield


@lru_cache(256)
def _first_seed(name: str, seed: int | str) -> int:
    return int.from_bytes(hashlib.sha256(f"{name} {seed!r}".encode()).digest()[:4])
