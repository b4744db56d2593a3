"""Logs the files, programs, packages and variables that users' code uses, as `hooks.py` reports.

A line of the log is a JSON list that starts with the kind of event, and `observations.py` reads it:

    read, named     a file that was read, or that a command names; then its state, the time of its
                    last write, and whether this is the first or the second look at it
    opened, wrote   a file that Python opened for reading, or that it wrote, made or removed
    listed          a folder's listing
    started         the time at which the first program was started
    package, missing, library, variable
                    an installed package, a module that was not found, compiled code, a variable

Like `hooks.py`, this module uses the standard library only.
"""

import glob
import json
import math
import os
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from herdlab.experiments.tracking import states
from herdlab.experiments.tracking.commands import Command, has_children
from herdlab.users import modules as user_modules
from herdlab.users.modules import owner

_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL
_OWN_FRAMES = (__file__, str(Path(__file__).with_name("hooks.py")), user_modules.__file__)


class Caller:
    """Who caused an event, judged by the stack up to the nearest frame of the user's code."""

    def __init__(self) -> None:
        self.libraries: set[str] = set()
        self.is_user = self.imports_library = self.seeks_modules = False
        frame: Any = sys._getframe()
        while frame and not self.is_user:
            file = frame.f_code.co_filename
            self.is_user = owner(file) == "user"
            if "importlib._bootstrap" in file or "importlib/metadata" in file:
                self.imports_library |= bool(self.libraries)
                self.seeks_modules = True
            elif owner(file) not in ("user", "python") and file not in _OWN_FRAMES:
                self.libraries.add(owner(file))
            frame = frame.f_back

    @property
    def for_user(self) -> bool:
        """The user's code did it, or a library did it on that code's behalf."""
        return self.is_user and not self.imports_library

    @property
    def directly_user(self) -> bool:
        return self.is_user and not self.libraries


class Observer:
    """Each method that is named for an event decides whether it matters, and logs it if so."""

    def __init__(self, log: str, project: str, ignored: list[str]) -> None:
        self.log, self.project = log, Path(project)
        system = ["/proc", "/sys", "/dev", *filter(None, [sys.pycache_prefix])]
        self.ignored = tuple(f"{Path(folder)}/" for folder in [*ignored, *system])
        self.seen: Counter[tuple[str, str]] = Counter()
        self.patterns: dict[Path, str] = {}  # of the globs that are about to list these folders
        self.first_read: dict[Path, int] = {}  # how many programs had been started by then
        self.copied: set[str] = set()  # the variables that a copy of the environment will ask for

    def note(self, *event: object) -> None:
        with Path(self.log).open("ab", buffering=0) as file:
            file.write(json.dumps(event).encode() + b"\n")

    def is_new(self, kind: str, name: object) -> bool:
        self.seen[kind, str(name)] += 1
        return self.seen[kind, str(name)] == 1

    def is_data(self, path: Path) -> bool:
        """Whether the path belongs neither to installed software, the system nor the workflow."""
        hidden = "__pycache__" in path.parts or f"{path}/".startswith(self.ignored)
        return not hidden and owner(str(path / "_")) == "user"

    def in_project(self, path: Path) -> bool:
        return path.is_relative_to(self.project) and not path.is_relative_to(sys.prefix)

    def file(self, kind: str, path: Path, times: int = 1) -> None:
        """Log the file's state, at most this many times."""
        if self.seen[kind, str(path)] >= times:
            return
        self.seen[kind, str(path)] += 1
        if self.is_data(path):
            self.first_read.setdefault(path, self.seen["started", ""])
            if not self.seen["wrote", str(path)]:
                ordinal = self.seen[kind, str(path)]
                self.note(kind, str(path), states.of_file(path), states.written_at(path), ordinal)
            if path.is_symlink():  # even if the run made the link, its target is an input
                self.file(kind, path.resolve(), times)

    def opened(self, name: Any, mode: str | None, flags: int) -> None:
        if isinstance(name, int):
            return
        if flags & _WRITING:
            return self.wrote(name)
        if not self.is_data(path := absolute(name)):
            return
        # A file that is opened for reading and writing counts as an output only if it changes,
        # like one that a command names.
        kind = "named" if flags & os.O_RDWR else "read"
        # The file may be a program's output from an earlier run, so look again after a program.
        again = kind == "read" and self.first_read.get(path, math.inf) < self.seen["started", ""]
        is_due = self.seen[kind, str(path)] < 1 + again or not self.seen["opened", str(path)]
        if is_due and (self.in_project(path) or Caller().for_user):
            self.file(kind, path, 1 + again)
            if self.is_new("opened", path) and not self.seen["wrote", str(path)]:
                self.note("opened", str(path), kind == "named")

    def wrote(self, name: Any, folder_descriptor: int | None = None) -> None:
        if folder_descriptor in (None, -1):
            path = absolute(name)
            if self.is_new("wrote", path) and self.is_data(path):
                self.note("wrote", str(path), os.path.lexists(path))

    def probed(self, name: Any) -> None:
        """Whether a file exists, or its size, can decide a value too."""
        if not self.is_data(path := absolute(name)):
            return
        caller = Caller()
        asks = caller.directly_user or (caller.for_user and self.in_project(path))
        if asks and not caller.seeks_modules:
            self.file("read", path)

    def globbed(self, pattern: Path) -> None:
        if "**" not in pattern.name:
            self.patterns[pattern.parent] = pattern.name

    def listed(self, name: Any) -> None:
        if isinstance(name, int):
            return
        folder, caller = absolute(name or "."), Caller()
        pattern = folder / self.patterns.pop(folder, "*")
        if caller.for_user and not caller.seeks_modules:
            self.listing(pattern)

    def listing(self, pattern: Path) -> None:
        if self.is_data(pattern.parent) and self.is_new("listed", pattern):
            self.note("listed", str(pattern), states.of_listing(pattern))

    def started(self, parts: list[Any], folder: Any = None) -> None:
        """Python cannot watch a program, but its command names it, and often its files."""
        if not Caller().for_user:
            return
        if self.is_new("started", ""):
            os.utime(self.log)  # for the time by the file system's clock, which may be remote
            self.note("started", states.changed_at(Path(self.log)))
        command = Command(parts, absolute(folder or "."))
        paths = command.paths()
        with suppress(ValueError):
            paths.update(map(absolute, filter(None, map(shutil.which, command.programs()))))
        for pattern in command.patterns():
            paths.update(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
            for parent in glob.glob(str(pattern.parent)):  # noqa: PTH207
                self.listing(Path(parent, pattern.name))
        for path in paths:
            with suppress(OSError, ValueError):  # most words are no path at all
                if path.is_file() and not any(map(path.samefile, (sys.executable, "/bin/sh"))):
                    self.file("named", path, times=2)
        for name in command.variables:
            self.variable(name)

    def ended(self) -> None:
        """Log the final state of the files that commands named, so that later edits show."""
        if not has_children():
            for name in [name for kind, name in self.seen if kind == "named"]:
                if not self.seen["opened", name]:
                    self.file("named", Path(name), times=2)

    def linked(self, name: Any) -> None:
        if name and Caller().for_user and (path := absolute(name)).is_file():
            self.note("library")
            self.file("read", path)

    def imported(self, file: str) -> None:
        name = owner(file)
        if name == "user":
            self.file("read", absolute(file))
            if not file.endswith(".py"):
                self.note("library")
        elif name not in ("python", "herdlab") and not self.seen["package", name]:
            # What numba and pydantic import for their own work cannot affect a result.
            for_compiler = Caller().libraries & {"numba", "pydantic"}
            if not for_compiler and self.is_new("package", name):
                self.note("package", name, file)

    def asked_for_module(self, name: str, namespace: dict[str, Any]) -> None:
        """An import statement. It opens no file if the module has been imported before."""
        module = sys.modules.get(name.partition(".")[0])
        if owner(str(namespace.get("__file__", "<"))) == "user" and module:
            self.imported(vars(module).get("__file__") or "<")

    def sought_module(self, name: str, folders: Sequence[str] | None) -> None:
        """Log where Python looks for a module, since a new file there would change the import."""
        if Caller().directly_user:
            for folder in sys.path if folders is None else folders:
                stem = absolute(folder) / name.rpartition(".")[2]
                for path in (stem.with_suffix(".py"), stem / "__init__.py"):
                    self.file("read", path)
            if folders is None and not states.of_module(name):
                self.note("missing", name)

    def read_variable(self, name: str) -> None:
        if name in self.copied:
            self.copied.remove(name)
        elif not self.seen["variable", name] and _user_asks_for_variable():
            self.variable(name)

    def variable(self, name: str) -> None:
        if self.is_new("variable", name):
            self.note("variable", name, states.of_variable(os.environ.get(name)))


def _user_asks_for_variable() -> bool:
    """False when a library looks up a variable, such as PATH or TMPDIR, for its own work."""
    frame: Any = sys._getframe()
    passed_over = (__name__, f"{__package__}.hooks", "os", "collections.abc")
    while frame.f_globals.get("__name__") in passed_over:
        if frame.f_code.co_name == "get_exec_path":
            return False
        frame = frame.f_back
    return owner(frame.f_code.co_filename) == "user"


def absolute(name: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links must stay)
