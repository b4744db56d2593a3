"""Turns the observer's log into dependencies.

The hard part is to tell inputs from outputs: a file that the observed code or one of its programs
has written is not an input, even if it is read afterwards.
"""

import json
import math
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from typing import Any

from herdlab.experiments.tracking import states
from herdlab.experiments.tracking.dependencies import Dependencies, Present
from herdlab.users.modules import SITE_FOLDERS

_STATELESS_PACKAGES = {"numpy", "numba", "llvmlite", "scipy", "pydantic", "pydantic_core"}


class Observations:
    def __init__(self, logs: Iterable[Path], present: Present, just_ended: bool = True) -> None:
        """If the code has `just_ended`, the files' present state shows what its programs wrote."""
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
            elif kind in ("read", "named"):
                name, state, written_at, look = details
                # A second read does not count, as the user may have edited the file in between.
                is_output = written_at >= started and (kind == "named" or look == 1)
                self._written.update([Path(name)] * (is_output and state != states.FOLDER))
        self._written.update(self._rewritten_by_programs(just_ended))
        self._programs_just_ran = just_ended and started < math.inf
        if self._programs_just_ran:
            self._written.update(self._made_or_removed_by_programs(started))
        looks = self._events["named"] + self._events["read"]
        absent = {Path(name) for name, state, *_ in looks if state is None}
        self._created.update(absent & self._written)
        self._created.update(self._created_by_programs(started))

    @property
    def wrote_files(self) -> bool:
        return bool(self._written)

    @property
    def may_hide_state(self) -> bool:
        """Whether the code used a library that may keep state which herdlab cannot inspect."""
        packages = {name for name, _ in self._events["package"]}
        return bool(packages - _STATELESS_PACKAGES or self._events["library"])

    def products(self) -> set[str]:
        """The files and the outermost folders that the code created, if they still exist."""
        outermost = (path for path in self._created if self._created.isdisjoint(path.parents))
        return {self._name(path) for path in outermost if path.exists()}

    def updated(self) -> set[str]:
        """The files that the code read and then rewrote, such as a cache of its evaluations."""
        rewritten = {Path(name) for name, existed in self._events["wrote"] if existed}
        return {
            self._name(path)
            for name, for_writing in self._events["opened"]
            if (path := Path(name)) in (self._written if for_writing else rewritten)
            and path.is_file()
        }

    def dependencies(self) -> Dependencies:
        """Each has the state that was seen first, so that an edit during the run is noticed."""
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
                kept = [entry for entry in entries if not self._removed(Path(name).parent / entry)]
                yield f"folder:{self._name(Path(name))}", kept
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

    def _removed(self, path: Path) -> bool:
        return (self._programs_just_ran or path in self._written) and not os.path.lexists(path)

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self._present.project)
        return str(path.relative_to(self._present.project) if inside else path)

    def _rewritten_by_programs(self, just_ended: bool) -> Iterator[Path]:
        """A command names its outputs too. Unlike an edited input, they change at every call."""
        for kind, fewest in ("named", 2), ("read", 3):
            times = defaultdict(list)
            for name, _, written_at, _ in self._events[kind]:
                times[Path(name)].append(written_at)
            for path, seen in times.items():
                looks = seen[:2] + [states.written_at(path)] * just_ended
                if len(looks) >= fewest and all(a != b for a, b in pairwise(looks)):
                    yield path

    def _made_or_removed_by_programs(self, start: float) -> Iterator[Path]:
        for name, state, *_ in self._events["read"] + self._events["named"]:
            written_at = states.written_at(Path(name))
            if written_at >= start if state is None else not os.path.lexists(name):
                yield Path(name)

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
        return [f"folder:{site}/*.dist-info"]  # of another Python; these names hold versions
    if name in _distributions():
        return [f"package:{package}" for package in _distributions()[name]]
    return [f"file:{path}" for path in [file, *(site / name).rglob("*.py")]]


@cache
def _distributions() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
