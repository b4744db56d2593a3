"""From the observer's log to dependencies. What the observed code wrote itself is no input."""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from typing import Any

from herdlab.core.user_code import SITE_FOLDERS
from herdlab.experiments.tracking import states
from herdlab.experiments.tracking.dependencies import Dependencies, Present

_STATELESS_PACKAGES = {"numpy", "numba", "llvmlite", "scipy", "pydantic", "pydantic_core"}


class Observations:
    def __init__(self, logs: Iterable[Path], present: Present) -> None:
        self._present = present
        self._events: dict[str, list[list[Any]]] = defaultdict(list)
        self._written: set[Path] = set()
        self._created: set[Path] = set()
        started = math.inf  # the time at which it began to start programs
        for kind, *details in _events(logs):
            self._events[kind].append(details)
            if kind == "started":
                started = details[0]
            elif kind == "wrote":
                self._written.add(Path(details[0]))
                self._created.update([] if details[1] else [Path(details[0])])
            elif (
                kind in ("read", "named") and details[2] >= started and details[1] != states.FOLDER
            ):
                self._written.add(Path(details[0]))  # it is a program's answer
        self._written.update(self._rewritten_by_programs())
        absent = {Path(name) for name, state, *_ in self._events["named"] if state is None}
        self._created.update(absent & self._written)
        self._created.update(self._created_by_programs(started))

    @property
    def wrote_files(self) -> bool:
        return bool(self._written)

    @property
    def may_hide_state(self) -> bool:
        """Whether it used code that may remember something where it cannot be seen."""
        packages = {name for name, _ in self._events["package"]}
        return bool(packages - _STATELESS_PACKAGES or self._events["library"])

    def products(self) -> set[str]:
        """The paths that it created and that are still there, without their contents."""
        outermost = (path for path in self._created if self._created.isdisjoint(path.parents))
        return {self._name(path) for path in outermost if path.exists()}

    def updated(self) -> set[str]:
        """The files that it has read and then rewritten, as a memo of its evaluations would be."""
        read = {Path(name) for name, state, *_ in self._events["read"] if state}
        rewritten = {Path(name) for name, existed in self._events["wrote"] if existed}
        return {self._name(path) for path in read & rewritten if path.is_file()}

    def dependencies(self) -> Dependencies:
        """Each with the state that was seen first, so that an edit during the run shows."""
        found: Dependencies = {}
        for name, state in self._candidates():
            found.setdefault(name, state)
        return found

    def _candidates(self) -> Iterator[tuple[str, Any]]:
        files = sorted(self._events["read"] + self._events["named"], key=lambda event: event[2])
        for name, state, *_ in files:
            if not self._is_own(Path(name)):
                yield f"file:{self._name(Path(name))}", state
        for name, entries in self._events["listed"]:
            if self._created.isdisjoint(Path(name).parents):
                yield f"folder:{self._name(Path(name))}", entries
        for name, state in self._events["variable"]:
            if state == self._present.variables.get(name):  # else the job or the run has set it
                yield f"variable:{name}", state
        later = [f"module:{name}" for (name,) in self._events["missing"]]
        for name, file in self._events["package"]:
            later += _package_dependencies(name, Path(file))
        for dependency in later:
            yield dependency, self._present.state(dependency)

    def _is_own(self, path: Path) -> bool:
        return path in self._written or not self._created.isdisjoint(path.parents)

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self._present.project)
        return str(path.relative_to(self._present.project) if inside else path)

    def _rewritten_by_programs(self) -> Iterator[Path]:
        """A command names outputs too. Unlike an edited input, they change each time it runs."""
        times = defaultdict(list)
        for name, _, changed_at, _ in self._events["named"]:
            times[Path(name)].append(changed_at)
        for path, seen in times.items():
            if all(a != b for a, b in pairwise([*seen[:2], states.changed_at(path)])):
                yield path

    def _created_by_programs(self, start: float) -> Iterator[Path]:
        for name, _ in self._events["listed"]:
            paths = (Path(name).parent / entry for entry in states.of_listing(Path(name)))
            yield from (p for p in paths if p.is_file() and states.changed_at(p) >= start)


def _events(logs: Iterable[Path]) -> Iterator[list[Any]]:
    for line in dict.fromkeys(line for log in logs for line in log.read_bytes().splitlines()):
        with suppress(ValueError):  # cut short by a kill
            yield json.loads(line)


def _package_dependencies(name: str, file: Path) -> list[str]:
    site = next(folder for folder in file.resolve().parents if folder.name in SITE_FOLDERS)
    if site not in {Path(entry).resolve() for entry in sys.path}:
        return [f"folder:{site}/*.dist-info"]  # another Python's: the names hold the versions
    if name in _distributions():
        return [f"package:{package}" for package in _distributions()[name]]
    return [f"file:{path}" for path in [file, *(site / name).rglob("*.py")]]


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
