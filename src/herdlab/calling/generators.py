"""The global random generators, seeded for one evaluation at a time.

What a function draws from them then depends on the evaluation's number, not on the process that
makes it or on the evaluations before it.
"""

import ctypes
import random
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np


class Generator(NamedTuple):
    name: str
    seed: Callable[[int], Any]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]
    position: Callable[[], Any]  # changes with any draw


def global_generators() -> list[Generator]:
    """Those of Python, of NumPy, and of numba if this process uses it."""
    numpy_state: Any = partial(np.random.get_state, legacy=False)
    generators = [
        Generator("random", random.seed, random.getstate, random.setstate, random.getstate),
        Generator(
            "numpy",
            np.random.seed,
            numpy_state,
            np.random.set_state,
            lambda: ctypes.string_at(np.random.get_bit_generator().ctypes.state_address, 8),
        ),
    ]
    if numba := sys.modules.get("numba._helperlib"):
        states = numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()
        actions = numba.rnd_seed, numba.rnd_get_state, numba.rnd_set_state
        for k, state in enumerate(states):
            bound = (partial(action, state) for action in actions)
            generators.append(Generator(f"numba {k}", *bound, partial(ctypes.string_at, state, 8)))  # type: ignore[call-arg]
    return generators


def reseed(generators: Iterable[Generator], seed: int, number: int) -> None:
    for generator in generators:
        # An odd multiplier gives each evaluation of a run other 32 bits.
        start = zlib.crc32(f"{generator.name} {seed}".encode())
        generator.seed((start + number * 0x9E3779B1) % 2**32)


@contextmanager
def preserved(generators: Iterable[Generator]) -> Iterator[None]:
    states = [(generator, generator.get_state()) for generator in generators]
    try:
        yield
    finally:
        for generator, state in states:
            generator.set_state(state)
