"""Which of herdlab's source files a piece of its code depends on."""

import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from herdlab.core.checksums import checksum, value_checksum

PACKAGE = Path(__file__).resolve().parents[1]

# Parsing the files instead would add a twentieth to a process's start. The formatter keeps every
# import in this form, and a test compares the two ways.
_IMPORT = re.compile(r"^ *(?:from|import) (herdlab[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


def is_built_in(definition: Callable[..., Any]) -> bool:
    """Whether a function or a class is herdlab's own, rather than a user's."""
    return (definition.__module__ or "").startswith("herdlab.")


def source_version(definition: Callable[..., Any]) -> str | None:
    """A checksum of the source files that a built-in function or class depends on.

    Users' code and local definitions have none, since they may use data that is in no file.
    """
    if not is_built_in(definition) or "<locals>" in definition.__qualname__:
        return None
    return _module_version(definition.__module__, id(sys.modules[definition.__module__].__spec__))


@cache
def _module_version(name: str, load: int) -> str:
    # The files are read once for each `load` of the module, since later edits are not what runs.
    return value_checksum(sorted(_checksums([_file_of(name)]).values()))


def with_imports(*paths: Path) -> list[Path]:
    """The files, and all that they import from herdlab, directly or indirectly."""
    return sorted(_checksums(list(map(Path.resolve, paths))), key=str)


def _checksums(pending: list[Path]) -> dict[Path, str]:
    """The checksums of the files, and of all that they import."""
    found: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) not in found:
            found[path], imported = _checksum_and_imports(path.read_bytes())
            pending += imported
    return found


@cache
def _checksum_and_imports(source: bytes) -> tuple[str, list[Path]]:
    modules = []
    for module, names in _IMPORT.findall(source.decode()):
        submodules = filter(str.islower, re.findall(r"\w+", names))
        modules += [module, *(f"{module}.{name}" for name in submodules)]
    return checksum(source), list(filter(Path.is_file, map(_file_of, modules)))


@cache
def _file_of(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"
