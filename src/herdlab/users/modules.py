"""Tells users' modules from libraries, and imports them from their source code.

It needs only the standard library, as it also runs in Python processes that users' code starts.
"""

import os
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

_STANDARD = os.path.realpath(Path(os.__file__).parent)
_HERDLAB = Path(__file__).resolve().parents[1]
SITE_FOLDERS = ("site-packages", "dist-packages")

sources: dict[str, bytes] = {}
"""The text of each module of the user's, as it was imported."""
import_listeners: list[Callable[[str], None]] = []
"""Each is called with the path of every source module that is imported, libraries included."""


@lru_cache(maxsize=2**14)
def owner(file: str) -> str:
    """Whose file this is: "user", "herdlab", "python", or the name of an installed package."""
    if file.startswith("<"):  # a frozen module, or generated code such as a dataclass's methods
        return "python"
    folder, name = os.path.split(os.path.realpath(file) if os.path.islink(file) else file)  # noqa: PTH114
    return _owner_of_folder(folder) or name.partition(".")[0]


@lru_cache(maxsize=2**12)
def _owner_of_folder(folder: str) -> str | None:
    """None for site-packages itself, in which each file is a package of its own."""
    path = Path(os.path.realpath(folder))
    if path.is_relative_to(_HERDLAB) or path.is_relative_to(f"{_HERDLAB}_user"):
        return "herdlab"
    for depth, part in reversed(list(enumerate(path.parts))):
        if part in SITE_FOLDERS:
            return path.parts[depth + 1].partition(".")[0] if path.parts[depth + 1 :] else None
    return "python" if path.is_relative_to(_STANDARD) else "user"


def is_users(module: object) -> bool:
    if not isinstance(module, ModuleType):
        return False
    # Through `vars`, as some libraries' modules answer an unknown attribute by importing it.
    members = vars(module)
    place = members.get("__file__") or next(iter(members.get("__path__") or ()), None)
    return isinstance(place, str) and owner(place) == "user"


@cache
def import_from_source() -> None:
    """From now on, ignore the cached bytecode of users' modules.

    Python checks bytecode only against its file's size and time in seconds, which can miss an edit.
    """
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        for listener in import_listeners:
            listener(loader.path)
        if owner(loader.path) != "user":
            return usual(loader, fullname)
        sources[loader.path] = source = loader.get_data(loader.path)
        return loader.source_to_code(source, loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def imported_modules() -> dict[str, ModuleType]:
    """The user's modules that were imported since `import_from_source`, by name."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType) and vars(module).get("__file__") in sources
    }
