"""Watches a Python process, and logs the files, programs, packages and variables that it uses.

A line of the log is a JSON list that starts with the kind of event, and `observations.py` reads it:

    read, named     a file that was read, or that a command names; then its state, the time of its
                    last write, and whether this is the first or the second look at it
    opened, wrote   a file that Python opened for reading, or that it wrote, made or removed
    listed          a folder's listing
    started         the time at which the first program was started
    package, missing, library, variable
                    an installed package, a module that was not found, compiled code, a variable

This module uses the standard library only: `startup/` loads it into every Python that is started.
"""

import builtins
import glob
import json
import math
import os
import re
import shutil
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

from herdlab.experiments.tracking import states
from herdlab.experiments.tracking.commands import Command, has_children
from herdlab.users import modules as user_modules
from herdlab.users.modules import owner

VARIABLE = "HERDLAB_OBSERVER"  # tells started Pythons where to log
_STARTUP = Path(__file__).with_name("startup")
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL
_OWN_FRAMES = (__file__, user_modules.__file__)

_current: "Observer | None" = None
_thread = threading.local()


@contextmanager
def observing(log: Path, project: Path, ignored: Sequence[Path]) -> Iterator[None]:
    """Log what this process and its children use within the block. The paths are absolute."""
    global _current
    log.parent.mkdir(parents=True, exist_ok=True)
    log.touch()
    settings = [str(log), str(project), list(map(str, ignored))]
    os.environ[VARIABLE] = json.dumps(settings)
    search_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if str(_STARTUP) not in search_path:
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_STARTUP), *search_path]))
    start()
    try:
        yield
        _tell(Observer.ended)
    finally:
        _current = None
        os.environ.pop(VARIABLE, None)


def start() -> None:
    global _current
    _install_hooks()
    _current = Observer(*json.loads(os.environ[VARIABLE]))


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
        if not self.is_data(path := _absolute(name)):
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
            path = _absolute(name)
            if self.is_new("wrote", path) and self.is_data(path):
                self.note("wrote", str(path), os.path.lexists(path))

    def probed(self, name: Any) -> None:
        """Whether a file exists, or its size, can decide a value too."""
        if not self.is_data(path := _absolute(name)):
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
        folder, caller = _absolute(name or "."), Caller()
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
        command = Command(parts, _absolute(folder or "."))
        paths = command.paths()
        with suppress(ValueError):
            paths.update(map(_absolute, filter(None, map(shutil.which, command.programs()))))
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
        if name and Caller().for_user and (path := _absolute(name)).is_file():
            self.note("library")
            self.file("read", path)

    def imported(self, file: str) -> None:
        name = owner(file)
        if name == "user":
            self.file("read", _absolute(file))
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
                stem = _absolute(folder) / name.rpartition(".")[2]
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
    while frame.f_globals.get("__name__") in (__name__, "os", "collections.abc"):
        if frame.f_code.co_name == "get_exec_path":
            return False
        frame = frame.f_back
    return owner(frame.f_code.co_filename) == "user"


def _absolute(name: Any) -> Path:
    return Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 (links must stay)


_AUDIT_EVENTS: dict[str, Callable[..., None]] = {
    "open": Observer.opened,
    "os.listdir": Observer.listed,
    "os.scandir": Observer.listed,
    "glob.glob": lambda self, pattern, _: self.globbed(_absolute(pattern)),
    "pathlib.Path.glob": lambda self, folder, pattern: self.globbed(_absolute(folder / pattern)),
    "os.mkdir": lambda self, name, _, descriptor: self.wrote(name, descriptor),
    "os.remove": Observer.wrote,
    "os.rename": lambda self, _, new, __, descriptor: self.wrote(new, descriptor),
    "os.symlink": lambda self, _, new, descriptor: self.wrote(new, descriptor),
    "os.system": lambda self, line: self.started(["/bin/sh", "-c", line]),
    "os.exec": lambda self, file, words, _: self.started([file, *words]),
    "os.spawn": lambda self, _, file, words, __: self.started([file, *words]),
    "subprocess.Popen": lambda self, file, words, folder, _: self.started([file, *words], folder),
    "os.posix_spawn": lambda self, file, words, _: self.started([file, *words]),
    "ctypes.dlopen": Observer.linked,
    "sqlite3.connect": lambda self, name: self.opened(_database_file(name), None, os.O_RDWR),
    "import": lambda self, _, extension, *__: self.imported(extension or "<"),
}


def _database_file(name: Any) -> str:
    return re.sub(r"^file:(//)?|\?.*", "", os.fsdecode(name))


def _tell(method: Callable[..., None], *arguments: Any) -> None:
    """Pass an event on, unless it comes from the observer's own work."""
    if _current and not getattr(_thread, "busy", False):
        _thread.busy = True
        try:
            with suppress(TypeError, ValueError):  # a bad argument, which the call itself refuses
                method(_current, *arguments)
        finally:
            _thread.busy = False


def _before(holder: Any, name: str, listener: Callable[..., None]) -> Callable[..., Any]:
    """Replace a function by one that calls the listener first."""
    usual = getattr(holder, name)

    @wraps(usual)
    def announced(*arguments: Any, **options: Any) -> Any:
        listener(*arguments, **options)
        return usual(*arguments, **options)

    setattr(holder, name, announced)
    return announced


class _ModuleSeeker:
    def find_spec(self, name: str, folders: Sequence[str] | None, target: object = None) -> None:
        _tell(Observer.sought_module, name, folders)


@cache
def _install_hooks() -> None:
    def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _AUDIT_EVENTS:
            _tell(_AUDIT_EVENTS[event], *arguments)

    def on_stat(path: Any, *_: Any, dir_fd: int | None = None, **__: Any) -> None:
        if dir_fd is None and not isinstance(path, int):
            _tell(Observer.probed, path)

    def on_import(name: str, globals: Any = None, *_: Any, **__: Any) -> None:
        if globals:
            _tell(Observer.asked_for_module, name, globals)

    def on_copy(_: object) -> None:
        _tell(lambda self: self.copied.update(os.environ))

    sys.addaudithook(on_audit)
    # Python has no audit events for the rest.
    user_modules.import_from_source()
    user_modules.import_listeners.append(lambda file: _tell(Observer.imported, file))
    sys.meta_path.insert(0, _ModuleSeeker())
    _before(builtins, "__import__", on_import)
    _before(type(os.environ), "__getitem__", lambda _, name: _tell(Observer.read_variable, name))
    _before(type(os.environ), "__iter__", on_copy)
    _before(os.path, "lexists", on_stat)
    for name in ("stat", "access"):
        usual, announced = getattr(os, name), _before(os, name, on_stat)
        for supporting in (value for key, value in vars(os).items() if key.startswith("supports_")):
            if isinstance(supporting, set) and usual in supporting:
                supporting.add(announced)
