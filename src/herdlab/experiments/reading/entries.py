"""Expands an entry of an experiment file into one for each file of a glob and value of a sweep."""

import glob
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from herdlab.core.parameters import ParameterError
from herdlab.experiments.tracking.states import expand_glob

MAX_ENTRIES = 10_000


@dataclass(frozen=True)
class Entry:
    label: str
    values: dict[str, Any]
    written_as: str
    """The label in the file, before expansion."""
    sweep: dict[str, Any] | None = None
    instance: str = ""
    """Its name within a problem class. The entries of a class share their label."""

    @property
    def name(self) -> str:
        return f"{self.label} (instance {self.instance})" if self.instance else self.label


def expand(label: str, values: Any) -> Iterator[Entry]:
    if not label.strip() or not label.isprintable():
        raise ParameterError("a label is one line of visible text")
    if not isinstance(values, dict):
        raise ParameterError("expected a name and parameters, as in {name: ..., ...}")
    values = dict(values)
    points = _points(values.pop("sweep", None))
    for base, fixed in _files(label, values):
        for point in points:
            shown = ", ".join(f"{key}={_show(value)}" for key, value in point.items())
            if point:
                sweep = {"label": base, "values": point}
                yield Entry(f"{base} ({shown})", with_values(fixed, point), label, sweep)
            else:
                yield Entry(base, fixed, label)


def with_values(values: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
    """A key such as `args.k` sets one item of a mapping."""
    values = dict(values)
    for key, value in more.items():
        outer, _, inner = key.partition(".")
        if inner and not isinstance(values.get(outer) or {}, dict):
            raise ParameterError(f"{key} needs {outer} to be a mapping", outer)
        values[outer] = with_values(values.get(outer) or {}, {inner: value}) if inner else value
    return values


def _points(sweep: Any) -> list[dict[str, Any]]:
    if sweep is None:
        return [{}]
    if not isinstance(sweep, dict) or not all(isinstance(v, list) and v for v in sweep.values()):
        raise ParameterError("sweep takes lists, as in {parameter: [1, 2, 3]}", "sweep")
    if math.prod(map(len, sweep.values())) > MAX_ENTRIES:
        raise ParameterError(f"the sweep exceeds the limit of {MAX_ENTRIES:,} entries", "sweep")
    return [dict(zip(sweep, point, strict=True)) for point in itertools.product(*sweep.values())]


def _files(label: str, values: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(values.get("path"), str):
        return [(label, values)]
    pattern = Path(values["path"]).expanduser()
    if not glob.has_magic(str(pattern)) or pattern.is_file():
        return [(label, values | {"path": str(pattern)})]
    files = matching_files(values["path"], "path")
    return [(f"{label} ({name})", values | {"path": file}) for name, file in files.items()]


def matching_files(text: str, key: str) -> dict[str, str]:
    """The files of a glob, by their names below its last plain folder."""
    pattern = Path(text).expanduser()
    if pattern.is_file():
        return {pattern.name: str(pattern)}
    root, names = expand_glob(pattern)
    files = sorted(file for name in names if (file := root / name).is_file())
    if not files:
        raise ParameterError(f"no file matches {text!r}", key)
    return {str(file.relative_to(root)): str(file) for file in files}


def _show(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
