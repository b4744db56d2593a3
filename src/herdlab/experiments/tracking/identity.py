"""A cell's key: a hash of all that decides its runs, and of nothing else."""

import inspect
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from herdlab.core.checksums import file_checksum, files_checksum, value_checksum
from herdlab.core.parameters import ParameterError
from herdlab.core.sources import with_imports
from herdlab.core.user_files import file_of, is_reference

Fingerprint = dict[str, Any]
OWN_LIBRARIES = {"ioh": "ioh", "gomea": "scipy"}


class Snapshot:
    """The state of the files, each read once however many cells use it."""

    def __init__(self) -> None:
        self.checksums: dict[Path, str] = {}  # a planned download can be entered beforehand
        self._sources: dict[tuple[str, type], str] = {}

    def fingerprint(self, name: str, model: Any) -> Fingerprint:
        """What a problem, an algorithm or the settings of a run bring to the key."""
        if (name, type(model)) not in self._sources:
            self._sources[name, type(model)] = files_checksum(
                with_imports(
                    Path(inspect.getfile(type(model))), *[file_of(name)] * is_reference(name)
                )
            )
        files = model.files() if hasattr(model, "files") else []
        checksums = {str(file): self._checksum(file) for file in files}
        return {
            "name": name,
            "parameters": _without_places(model.model_dump(mode="json"), checksums),
            "sources": self._sources[name, type(model)],
            "files": list(checksums.values()),
        }

    def _checksum(self, file: Path) -> str:
        if file not in self.checksums:
            if not file.is_file():
                raise ParameterError(f"there is no file {file}", "path")
            self.checksums[file] = file_checksum(file)
        return self.checksums[file]


def _without_places(value: Any, checksums: dict[str, str]) -> Any:
    """A file counts by its bytes, wherever it lies."""
    if isinstance(value, dict):
        return {key: _without_places(item, checksums) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_places(item, checksums) for item in value]
    return checksums.get(value, value) if isinstance(value, str) else value


def libraries(*components: str) -> dict[str, str | None]:
    """The libraries whose version can change these components' results; None if absent."""
    own = [OWN_LIBRARIES[name] for name in map(str.lower, components) if name in OWN_LIBRARIES]
    return {name: _version(name) for name in ["llvmlite", "numba", "numpy", *own]}


def cell_key(algorithm: Fingerprint, problem: Fingerprint, settings: Fingerprint) -> str:
    versions = libraries(algorithm["name"], problem["name"])
    return value_checksum([algorithm, problem, settings, versions])[:24]


@cache
def _version(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None
