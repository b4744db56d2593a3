"""Things in users' files, named as `file.py:thing`."""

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

from numba.core.caching import Cache

from herdlab.core import module_state, user_code
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.seeding import seeded
from herdlab.core.sources import PACKAGE

PREFIX = "herdlab_user."  # followed by the file's path, in hexadecimal


def is_reference(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py") or name.endswith(".py")


def file_of(reference: str) -> Path:
    return Path(reference.rpartition(":")[0]).expanduser().resolve()


def load_reference(reference: str) -> Any:
    """The file runs once, and again after an edit of it or of a module that it imported."""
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
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not name.startswith(PREFIX):
            return None
        file = os.fsdecode(bytes.fromhex(name.removeprefix(PREFIX)))
        return spec_from_file_location(name, file, loader=_Loader(name, file))


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        user_code.import_from_source()
        _bypass_numba_cache()
        folder = Path(self.path).parent
        _forget_namesakes(folder)
        sys.path.insert(0, str(folder))
        try:
            with seeded("import"):  # whatever it draws now is the same in every process
                super().exec_module(module)
        finally:
            # It stays last, for imports within its functions, where it hides no library.
            sys.path[:] = [*(entry for entry in sys.path if entry != str(folder)), str(folder)]
        module_state.note_generators(module)


def _forget_if_edited() -> None:
    def edited(file: str) -> bool:
        return not Path(file).is_file() or Path(file).read_bytes() != user_code.sources[file]

    if any(map(edited, user_code.sources)):
        for name in user_code.imported_modules():
            del sys.modules[name]
        user_code.sources.clear()


def _forget_namesakes(folder: Path) -> None:
    """Let `import helper` find today's helper.py of this folder, and no other or older one."""
    invalidate_caches()
    for name, module in list(sys.modules.items()):
        if not user_code.is_users(module) or name == "__main__":
            continue
        top, file = folder / name.partition(".")[0], vars(module).get("__file__")
        if file and (top.is_dir() or top.with_suffix(".py").is_file()):
            known = file in user_code.sources or not file.endswith(".py")
            if not (known and Path(file).is_relative_to(folder)):
                del sys.modules[name]


@cache
def _bypass_numba_cache() -> None:
    """Ignore `cache=True` in users' files: that cache misses a change of a global or a callee."""
    usual = Cache.__init__

    def initialise(self: Cache, function: Any) -> None:
        usual(self, function)
        if function.__code__.co_filename in user_code.sources:
            self.disable()

    Cache.__init__ = initialise  # type: ignore[method-assign,assignment]
