"""The present state of a file, a folder, a module or a variable, as a value that JSON can hold."""

import fnmatch
import glob
import os
import stat
import sys
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path

from herdlab.core.checksums import checksum, file_checksum

FOLDER = "folder"


def of_file(path: Path) -> str | None:
    """Its checksum, or else FOLDER, or None if there is nothing to read."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return FOLDER if stat.S_ISDIR(status.st_mode) else None
        return _checksum(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return None


@lru_cache(maxsize=2**16)
def _checksum(path: Path, *version: int) -> str:
    return file_checksum(path)


def changed_at(path: Path) -> int:
    """The time of the last change. Unlike the modification time, no archive or copy can set it."""
    try:
        return path.stat().st_ctime_ns
    except OSError:
        return 0


def written_at(path: Path) -> int:
    """The time of the last write. Unlike `changed_at`, it stays when only permissions change."""
    try:
        status = path.stat()
    except OSError:
        return 0
    return min(status.st_mtime_ns, status.st_ctime_ns)


def expand_glob(pattern: Path) -> tuple[Path, list[str]]:
    """The last folder before the wildcards, and the names below it that match."""
    plain = (f for f in pattern.parents if f.is_dir() or not glob.has_magic(str(f)))
    root = next(plain, pattern)
    # Unlike Path.glob, this passes over hidden files, as a shell does.
    return root, glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207


def of_listing(pattern: Path) -> list[str]:
    """The names in a folder that match the pattern's last part."""
    try:
        return sorted(
            fnmatch.filter((path.name for path in pattern.parent.iterdir()), pattern.name)
        )
    except OSError:
        return []


def of_module(name: str) -> bool:
    return name in sys.builtin_module_names or PathFinder.find_spec(name) is not None


def of_variable(value: str | None) -> str | None:
    """A checksum, as the value may be a secret."""
    return None if value is None else checksum(os.fsencode(value))[:16]
