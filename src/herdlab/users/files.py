"""Loads a function or a class from a user's file, given a reference such as `file.py:name`."""

import os
import sys
import traceback
from functools import cache
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from herdlab.core.numba_internals.compiler import disable_numba_cache
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.sources import PACKAGE
from herdlab.users import modules
from herdlab.users.module_state import note_generators
from herdlab.users.seeding import seeded

PREFIX = "herdlab_user."  # followed by the file's path, in hexadecimal


def is_reference(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py") or name.endswith(".py")


def file_of(reference: str) -> Path:
    return Path(reference.rpartition(":")[0]).expanduser().resolve()


def load_reference(reference: str) -> Any:
    """The object that it names. The file is run again only if it or its imports were edited."""
    if reference.endswith(".py"):
        raise ParameterError(f"say what to take from the file, as in {reference}:name", "name")
    path, (file, _, name) = file_of(reference), reference.rpartition(":")
    if not path.is_file():
        raise ParameterError(f"there is no file {file}", "name")
    _forget_if_edited()
    try:
        members = vars(import_module(PREFIX + os.fsencode(path).hex()))
    except SyntaxError as error:
        raise ParameterError(f"{error.filename}:{error.lineno}: {error.msg}", "name") from None
    except SystemExit as error:
        line = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{line.filename}:{line.lineno}: exits with {error.code!r} while it is imported"
        raise ParameterError(f'{cause}: put that under if __name__ == "__main__"', "name") from None
    if name not in members:
        hint = suggestion(name, (member for member in members if not member.startswith("_")))
        raise ParameterError(f"{file} defines no {name!r}{hint}", "name")
    return members[name]


def raised_by_user(error: BaseException) -> bool:
    """Whether the error comes from code outside herdlab, and so needs its traceback."""
    files = [Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    return not files[-1].is_relative_to(PACKAGE)


class UserFileFinder:
    """An import hook that finds a user's file by the module name that encodes its path."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith(PREFIX):
            return None
        file = os.fsdecode(bytes.fromhex(name.removeprefix(PREFIX)))
        return spec_from_file_location(name, file, loader=_Loader(name, file))


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        modules.import_from_source()
        _bypass_numba_cache()
        folder = Path(self.path).parent
        _forget_namesakes(folder)
        sys.path.insert(0, str(folder))
        try:
            with seeded("import"):  # whatever it draws now is the same in every process
                super().exec_module(module)
        finally:
            # The folder stays on the path for later imports, but last, so that it hides no library.
            sys.path[:] = [*(entry for entry in sys.path if entry != str(folder)), str(folder)]
        note_generators(module)


def _forget_if_edited() -> None:
    def edited(file: str) -> bool:
        return not Path(file).is_file() or Path(file).read_bytes() != modules.sources[file]

    if any(map(edited, modules.sources)):
        for name in modules.imported_modules():
            del sys.modules[name]
        modules.sources.clear()


def _forget_namesakes(folder: Path) -> None:
    """Forget modules that would hide this folder's: those of the same name, or older versions."""
    invalidate_caches()
    for name, module in list(sys.modules.items()):
        if not modules.is_users(module) or name == "__main__":
            continue
        top, file = folder / name.partition(".")[0], vars(module).get("__file__")
        if file and (top.is_dir() or top.with_suffix(".py").is_file()):
            known = file in modules.sources or not file.endswith(".py")
            if not (known and Path(file).is_relative_to(folder)):
                del sys.modules[name]


@cache
def _bypass_numba_cache() -> None:
    """Ignore `cache=True` in users' files: that cache misses a change of a global or a callee."""
    disable_numba_cache(lambda file: file in modules.sources)
