"""A cell's key: a hash of its parameters, its input files and the code of herdlab that it uses.

Users' own code is not part of it. What that code uses is observed, and stored with each run.
"""

import glob
import inspect
import json
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from herdlab.core.checksums import value_checksum
from herdlab.core.parameters import ParameterError
from herdlab.core.sources import PACKAGE, with_imports
from herdlab.experiments.tracking import libraries, states
from herdlab.experiments.tracking.behaviour import behaviour_checksum
from herdlab.users.files import is_reference

Fingerprint = dict[str, Any]
_AFFECT_NO_RESULT = {PACKAGE / "core/parameters.py", PACKAGE / "core/cost.py"}


class Snapshot:
    """The state of the files, each read once however many cells use it."""

    def __init__(self) -> None:
        self.checksums: dict[Path, str] = {}  # a planned download can be entered beforehand
        self.sources: dict[str, str | None] = {}  # herdlab's own, byte for byte
        self._behaviours: dict[type, str] = {}

    def fingerprint(self, name: str, model: Any) -> Fingerprint:
        """The part of the key that comes from a problem, an algorithm or a run's settings."""
        if type(model) not in self._behaviours:
            sources = sources_of(type(model))
            self.sources |= {str(file): states.of_file(file) for file in sources}
            behaviours = [behaviour_checksum(file.read_bytes()) for file in sources]
            self._behaviours[type(model)] = value_checksum(behaviours)
        files = model.files() if hasattr(model, "files") else []
        checksums = {str(file): self._checksum(file) for file in files}
        parameters = as_json(model.model_dump())
        # A user's class may use a file's name, or read the files beside it, so its paths count.
        if getattr(model, "built_in", True):
            parameters = _without_paths(parameters, checksums)
        return {
            "name": name,
            # Text keeps the order of a mapping, which matters for a user's `variables`.
            "parameters": json.dumps(parameters) if is_reference(name) else parameters,
            "sources": self._behaviours[type(model)],
            "files": list(checksums.values()),
        }

    def _checksum(self, path: Path) -> str:
        if path not in self.checksums:
            if (found := input_checksum(path)) is None:
                raise ParameterError(f"there is no file {path}", "path")
            self.checksums[path] = found
        return self.checksums[path]


def as_json(value: Any) -> Any:
    """As strict JSON. Infinities and NaN become text, where pydantic would make them all null."""
    return json.loads(to_json(value, inf_nan_mode="strings"))


def sources_of(model: type) -> list[Path]:
    """The files of herdlab that decide a run with this class, which may be a user's subclass."""
    own = [base for base in model.__mro__ if base.__module__.startswith("herdlab.")]
    files = with_imports(PACKAGE / "run.py", *(Path(inspect.getfile(base)) for base in own))
    return [file for file in files if file not in _AFFECT_NO_RESULT]


def input_checksum(path: Path) -> str | None:
    """Of a file's bytes, or of the names and bytes of all files in a folder or a glob."""
    if not path.is_dir() and (path.exists() or not glob.has_magic(str(path))):
        return states.of_file(path)
    root, names = states.expand_glob(path / "**" if path.is_dir() else path)
    files = {name: states.of_file(root / name) for name in names if "__pycache__" not in name}
    return value_checksum(files) if files or path.is_dir() else None


def _without_paths(value: Any, checksums: dict[str, str]) -> Any:
    """The value with each path replaced by its file's checksum, so that the file can move."""
    if isinstance(value, dict):
        return {key: _without_paths(item, checksums) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_paths(item, checksums) for item in value]
    return checksums.get(value, value) if isinstance(value, str) else value


def cell_key(algorithm: Fingerprint, problem: Fingerprint, settings: Fingerprint) -> str:
    versions = libraries.versions(algorithm["name"], problem["name"])
    return value_checksum([algorithm, problem, settings, versions])[:24]
