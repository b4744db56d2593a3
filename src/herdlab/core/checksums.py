"""SHA-256 of bytes, files and plain values, in hexadecimal."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_checksum(value: Any) -> str:
    return checksum(json.dumps(value, sort_keys=True).encode())


def files_checksum(paths: Iterable[Path]) -> str:
    """A checksum of the files' contents, whatever their names, order and times."""
    return value_checksum(sorted(set(map(file_checksum, paths))))
