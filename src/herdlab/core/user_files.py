"""Things in users' files, named as `file.py:thing`."""

import sys
import traceback
from contextlib import suppress
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.sources import PACKAGE, with_imports

_SEEN: set[Path] = set()


def is_reference(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py") or name.endswith(".py")


def file_of(reference: str) -> Path:
    return Path(reference.rpartition(":")[0]).expanduser().resolve()


def load_reference(reference: str) -> Any:
    if reference.endswith(".py"):
        raise ParameterError(f"say what to take from the file, as in {reference}:name", "name")
    path, (file, _, name) = file_of(reference), reference.rpartition(":")
    if not path.is_file():
        raise ParameterError(f"there is no file {file}", "name")
    try:
        members = vars(_module(path))
    except SyntaxError as error:
        raise ParameterError(f"{error.filename}:{error.lineno}: {error.msg}", "name") from None
    if name not in members:
        hint = suggestion(name, (member for member in members if not member.startswith("_")))
        raise ParameterError(f"{file} defines no {name!r}{hint}", "name")
    return members[name]


def _module(path: Path) -> ModuleType:
    """The file as a module, run once for each state of it and of the files that it imports."""
    own_files = [file for file in with_imports(path) if not file.is_relative_to(PACKAGE)]
    name = "herdlab_user_" + value_checksum([str(path), files_checksum(own_files)])[:16]
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    _forget(own_files)
    folder = str(path.parent)
    sys.path.insert(0, folder)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.path.remove(folder)
    if folder not in sys.path:
        sys.path.append(folder)  # for imports within its functions, without hiding any library
    return module


def _forget(files: list[Path]) -> None:
    """Drop old copies of these files, and their namesakes beside other users' files."""
    invalidate_caches()
    for file in files:
        with suppress(OSError):  # bytecode is trusted by size and time, and so can hide an edit
            Path(cache_from_source(str(file))).unlink()
    _SEEN.update(files)
    names = {file.name for file in files}
    stale = {str(file) for file in _SEEN if file.name in names}
    for name, module in list(sys.modules.items()):
        own = name.startswith(("herdlab_user_", "__main__"))
        if not own and getattr(module, "__dict__", {}).get("__file__") in stale:
            del sys.modules[name]


def raised_by_user(error: BaseException) -> bool:
    """Whether the error comes from code outside herdlab, and so needs its traceback."""
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    return not files[-1].is_relative_to(PACKAGE)
