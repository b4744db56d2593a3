"""The state that users' modules hold: a checksum of it, and the random generators in it."""

import hashlib
import pickle
import random
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.extending import is_jitted

from herdlab.core.numba_internals.compiler import COMPILED_OBJECTS
from herdlab.users import modules, seeding

_GENERATORS = (np.random.BitGenerator, np.random.RandomState, random.Random)
_CONSTANT = (property, cached_property, re.Pattern, types.Type, *COMPILED_OBJECTS)
_BY_ADDRESS = (ModuleType, type, FunctionType)


def checksum(things: Iterable[object]) -> str | None:
    """A checksum of all that `things` refer to, or None if some of that cannot be inspected.

    It depends on addresses, so it only tells whether anything changed within one process.
    """
    hasher = _Hasher(list(things))
    return hasher.hash.hexdigest() if hasher.complete else None


def note_generators(module: ModuleType) -> None:
    """Find the random generators that a module holds after its import, for runs to seed."""
    file, generators = Path(str(module.__file__)).name, seeding.module_generators
    generators.extend((f"{file} {i}", found) for i, found in enumerate(_Hasher(module).generators))
    generators.sort(key=lambda pair: pair[0])  # a fixed order, as two files may share a generator


class _Hasher(pickle.Pickler):
    """Pickles into a hash. Unlike pickle, it looks inside users' modules, classes and functions."""

    def __init__(self, root: object) -> None:
        self.hash, self.complete = hashlib.sha256(), True
        self.generators: list[Any] = []
        super().__init__(self, protocol=5)  # which hands over arrays without copying them
        try:
            self.dump(root)
        except Exception:  # users' objects can fail to pickle in any way
            self.complete = False

    def write(self, data: Any) -> None:
        self.hash.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)

    def reducer_override(self, thing: Any) -> Any:
        if thing is int:
            return NotImplemented
        if isinstance(thing, _GENERATORS) and not isinstance(thing, random.SystemRandom):
            self.generators.append(thing)
        # Every object is pickled as a dummy int, with the object's contents as its state.
        by_address = isinstance(thing, _BY_ADDRESS) or is_jitted(thing)
        return int, (id(thing),) * by_address, self._contents(thing)

    def _contents(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return _members(thing) if modules.is_users(thing) else None
        if isinstance(thing, type):
            own = modules.is_users(sys.modules.get(thing.__module__))
            return (_members(thing), thing.__bases__) if own else None
        if isinstance(thing, FunctionType):
            own = modules.owner(thing.__code__.co_filename) == "user"
            cells = [_cell_value(cell) for cell in thing.__closure__ or ()]
            home = sys.modules.get(thing.__module__) if own else None
            return thing.__defaults__, thing.__kwdefaults__, cells, vars(thing), home
        if is_jitted(thing):
            return thing.py_func  # compiling changes no result
        if isinstance(thing, staticmethod | classmethod):
            return thing.__func__
        if isinstance(thing, _CONSTANT):
            return None
        if hasattr(type(thing), "cache_info"):  # functools.cache
            return thing.cache_info().misses, thing.__wrapped__
        with suppress(Exception):
            parts = thing.__reduce_ex__(5)
            return parts if isinstance(parts, str) else [*parts[:3], *map(_listed, parts[3:5])]
        self.complete = False
        return None


def _members(namespace: ModuleType | type) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(namespace).items()
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    }


def _cell_value(cell: Any) -> Any:
    with suppress(ValueError):  # not yet assigned
        return cell.cell_contents


def _listed(items: Iterable[Any] | None) -> list[Any]:
    return list(items or ())
