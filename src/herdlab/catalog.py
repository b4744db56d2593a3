"""Problems and algorithms by name: a file of `problems/` or `algorithms/`, or `file.py:name`."""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from herdlab import algorithms, problems
from herdlab.core.component import Algorithm, Component, Problem
from herdlab.core.objective import Objective
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.problems.parts.function import Function
from herdlab.settings import PROBLEM_SETTINGS, RUN_KEYS, refuse_clashes
from herdlab.users.files import is_reference, load_reference
from herdlab.users.seeding import seeded

Base = TypeVar("Base", bound=Component)
FOLDERS = {Problem: problems, Algorithm: algorithms}


@cache
def names(base: type[Component]) -> list[str]:
    """The built-in names. Subfolders hold shared parts, not components."""
    return [file.name for file in pkgutil.iter_modules(FOLDERS[base].__path__) if not file.ispkg]


@cache
def built_in(base: type[Base], name: str) -> type[Base]:
    if name not in names(base):
        hint = suggestion(name, names(base))
        raise ParameterError(f"unknown {base.__name__.lower()} {name!r}{hint}", "name")
    module = import_module(f"{FOLDERS[base].__name__}.{name}")
    members = [member for member in vars(module).values() if _is_subclass(member, base)]
    return next(member for member in members if member.__module__ == module.__name__)


def _is_subclass(thing: Any, base: type) -> bool:
    return inspect.isclass(thing) and issubclass(thing, base) and not inspect.isabstract(thing)


def find(base: type[Component], what: Any) -> Any:
    """The class or function that a name stands for. Anything but a name stands for itself."""
    if not isinstance(what, str):
        return what
    return load_reference(what) if is_reference(what) else built_in(base, what.lower())


def define_problem(what: str | Callable[..., Any], /, **parameters: Any) -> Problem:
    """Validate a problem's parameters, without reading or generating its instance."""
    found = find(Problem, what)
    if _is_subclass(found, Problem):
        refuse_clashes(found, PROBLEM_SETTINGS)
        return found.parse(**parameters)
    if not callable(found) or inspect.isclass(found):
        raise ParameterError(f"{what!r} is neither a function nor a complete Problem", "name")
    return Function.around(found, parameters)


def algorithm_class(what: str | type[Algorithm]) -> type[Algorithm]:
    found = find(Algorithm, what)
    if not _is_subclass(found, Algorithm):
        raise ParameterError(f"{what!r} is no herdlab.Algorithm class with a search method", "name")
    refuse_clashes(found, RUN_KEYS)
    return found


def define_algorithm(what: str | type[Algorithm], /, **parameters: Any) -> Algorithm:
    return algorithm_class(what).parse(**parameters)


def build(definition: Problem) -> Objective:
    """The instance. It is the same each time, even if a user's class draws it at random."""
    if isinstance(definition, Function):
        return definition.build()
    if definition.built_in:
        return replace(definition.build(), built_in=True, noisy=False)
    with seeded("instance"):
        return definition.build()


def problem(what: str | Callable[..., Any], /, **parameters: Any) -> Objective:
    """A problem: a built-in one by name, or a function with `n`, `maximize` and maybe `bounds`."""
    return build(define_problem(what, **parameters))
