"""Turns what a Python process does into calls of an `Observer`.

Most events come from Python's audit hooks. For the rest, a few functions are wrapped.
This module uses the standard library only: `startup/` loads it into every Python that is started.
"""

import builtins
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

from herdlab.experiments.tracking.observer import Observer, absolute
from herdlab.users import modules as user_modules

VARIABLE = "HERDLAB_OBSERVER"  # tells started Pythons where to log
_STARTUP = Path(__file__).with_name("startup")

_current: Observer | None = None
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


_AUDIT_EVENTS: dict[str, Callable[..., None]] = {
    "open": Observer.opened,
    "os.listdir": Observer.listed,
    "os.scandir": Observer.listed,
    "glob.glob": lambda self, pattern, _: self.globbed(absolute(pattern)),
    "pathlib.Path.glob": lambda self, folder, pattern: self.globbed(absolute(folder / pattern)),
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
