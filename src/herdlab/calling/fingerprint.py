"""Checksums of a function's code and data, by which a journal notices that it has changed."""

import hashlib
import inspect
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from herdlab.problems.parts import from_ioh
from herdlab.users.modules import is_users, owner
from herdlab.users.seeding import Generator, shared_objects, wrapped

MOST_PARTS = 500


def digest(thing: Any) -> str:
    """A checksum of data that is the same in every process; of its type, if it does not pickle."""
    checksum = hashlib.sha256(type(thing).__name__.encode())
    if isinstance(thing, set | frozenset):
        thing = sorted(map(digest, thing))
    elif isinstance(thing, CodeType):  # without its place in the file
        thing = thing.co_code, thing.co_names, list(map(digest, thing.co_consts))
    with suppress(Exception):
        pickler = pickle.Pickler(SimpleNamespace(write=checksum.update), protocol=4)
        pickler.fast = True  # otherwise the bytes tell which equal objects are identical
        pickler.dump(thing)
    return checksum.hexdigest()[:16]


def fingerprint(function: Any) -> dict[str, str]:
    """A checksum for each part: its code, the variables that it names, and so on from those."""
    return {name: digest(part) for name, part in _parts(function) if not _is_generator(part)}


def held_generators(function: Any) -> list[Generator]:
    """The random generators among its parts, except those that a run seeds anyway."""
    found = {
        id(_bit_generator(part)): (name, part)
        for name, part in _parts(function)
        if _is_generator(part)
    }
    for _, seeded in shared_objects():
        found.pop(id(seeded), None)
    return [wrapped(name, part) for name, part in found.values()]


def _bit_generator(generator: Any) -> Any:
    return getattr(generator, "bit_generator", generator)


def _is_generator(thing: Any) -> bool:
    kinds = random.Random | np.random.Generator | np.random.RandomState
    return isinstance(thing, kinds) and not isinstance(thing, random.SystemRandom)


def _parts(function: Any) -> Iterator[tuple[str, Any]]:
    pending: list[tuple[str, Any, set[str]]] = [("function", function, set())]
    seen = set()
    for name, thing, names in pending:
        members = None if _is_generator(thing) else _members(thing, names)
        if members is None:
            yield name, thing
        elif id(thing) not in seen and len(pending) < MOST_PARTS:
            seen.add(id(thing))
            if isinstance(thing, FunctionType):
                names = _names(thing.__code__)
            pending += [(f"{name}.{key}", member, names) for key, member in members.items()]


def _members(thing: Any, names: set[str]) -> dict[str, Any] | None:
    """The parts of code or of a user's object, or None for data. Code refers to `names`."""
    if isinstance(thing, ModuleType):  # first, as asking a module for a name may import things
        used = sorted(names & set(vars(thing))) if _is_users(thing) else []
        return {name: vars(thing)[name] for name in used}
    if isinstance(thing, BuiltinMethodType) and _is_generator(thing.__self__):
        return {"self": thing.__self__}
    if not isinstance(thing, FunctionType) and "__wrapped__" in getattr(thing, "__dict__", ()):
        return {"wrapped": thing.__wrapped__}  # under @njit or @cache, for example
    if isinstance(thing, FunctionType):
        cells = zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
        defaults = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
        members = {"code": thing.__code__} | {f"default {k}": v for k, v in enumerate(defaults)}
        with suppress(ValueError):  # an empty cell
            members |= {name: cell.cell_contents for name, cell in cells}
        if _is_users_file(thing.__code__.co_filename):
            used = sorted(_names(thing.__code__) & set(thing.__globals__))
            members |= {name: thing.__globals__[name] for name in used}
        return members
    if isinstance(thing, MethodType):
        return {"method": thing.__func__, "self": thing.__self__}
    if isinstance(thing, partial):
        return {"function": thing.func} | dict(enumerate(thing.args)) | thing.keywords  # type: ignore[return-value]
    if inspect.isclass(thing) and _is_users(sys.modules.get(thing.__module__)):
        return {key: item for key, item in vars(thing).items() if inspect.isfunction(item)}
    if hasattr(thing, "__dict__") and _is_users(sys.modules.get(type(thing).__module__)):
        return vars(thing) | {"class": type(thing)}
    if from_ioh.is_native(thing):
        return {"about": repr(thing.meta_data)}
    if type(thing).__name__ == "Objective":  # herdlab's own, whose module is slow to import
        return {"state": thing.new_state}
    return None


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _is_users(module: ModuleType | None) -> bool:
    """A notebook's main module counts too, though it has no file."""
    return is_users(module) or (
        module is sys.modules["__main__"] and "__file__" not in vars(module)
    )


def _is_users_file(file: str) -> bool:
    return file.startswith("<") or owner(file) == "user"  # a prompt's code has a name like <stdin>
