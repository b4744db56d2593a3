"""What a function seems to be made of, so that a journal notices when it is another one."""

import hashlib
import inspect
import pickle
import random
import sys
import sysconfig
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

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
    parts: dict[str, str] = {}
    pending: list[tuple[str, Any, set[str]]] = [("function", function, set())]
    seen = set()
    for name, thing, names in pending:
        thing = thing.py_func if hasattr(type(thing), "py_func") else thing
        if isinstance(thing, random.Random | np.random.Generator | np.random.RandomState):
            continue
        members = _members(thing, names)
        if members is None:
            parts[name] = digest(thing)
        elif id(thing) not in seen and len(pending) < MOST_PARTS:
            seen.add(id(thing))
            if isinstance(thing, FunctionType):
                names = _names(thing.__code__)
            pending += [(f"{name}.{key}", member, names) for key, member in members.items()]
    return parts


def _members(thing: Any, names: set[str]) -> dict[str, Any] | None:
    """The parts of code and of users' objects; None for data. `names` are those in use."""
    if hasattr(thing, "__wrapped__") and not isinstance(thing, FunctionType):
        return {"wrapped": thing.__wrapped__}  # as of @njit or @cache
    if isinstance(thing, FunctionType):
        cells = zip(thing.__code__.co_freevars, thing.__closure__ or (), strict=True)
        members = {"code": thing.__code__, "defaults": (thing.__defaults__, thing.__kwdefaults__)}
        with suppress(ValueError):  # an empty cell
            members |= {name: cell.cell_contents for name, cell in cells}
        if not _is_library(thing.__code__.co_filename):
            used = sorted(_names(thing.__code__) & set(thing.__globals__))
            members |= {name: thing.__globals__[name] for name in used}
        return members
    if isinstance(thing, MethodType):
        return {"method": thing.__func__, "self": thing.__self__}
    if isinstance(thing, partial):
        return {"function": thing.func} | dict(enumerate(thing.args)) | thing.keywords  # type: ignore[return-value]
    if isinstance(thing, ModuleType):
        used = sorted(names & set(vars(thing))) if _is_users(thing) else []
        return {name: vars(thing)[name] for name in used}
    if inspect.isclass(thing) and _is_users(sys.modules.get(thing.__module__)):
        return {key: item for key, item in vars(thing).items() if inspect.isfunction(item)}
    if hasattr(thing, "__dict__") and _is_users(sys.modules.get(type(thing).__module__)):
        return vars(thing) | {"class": type(thing)}
    if hasattr(thing, "meta_data"):  # a problem of ioh
        return {"about": repr(thing.meta_data)}
    if hasattr(thing, "new_state"):  # one of herdlab's
        return {"state": thing.new_state}
    return None


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _is_users(module: ModuleType | None) -> bool:
    if module is None or module.__name__.partition(".")[0] == "herdlab":
        return False
    file = vars(module).get("__file__")
    return not _is_library(file) if file else module.__name__ == "__main__"


@cache
def _is_library(file: str) -> bool:
    return file.startswith(tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))))
