"""Finished runs, shared by all experiments.

results/.store/KEY/ belongs to the cell with that key. A job appends each run that it finishes to
a file of its own there, EPOCH-JOB.runs. The epoch counts how often the cell was forced to rerun.
Only the latest epoch is used, so that runs from before and after a forced rerun never mix.
"""

import hashlib
import json
import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.experiments.tracking.dependencies import Dependencies, Present

# A record is this head, then a line of JSON, then the bytes of the arrays that the JSON describes.
_MARK = b"\x89herdlab"
_HEAD = struct.Struct("<8s32sQ")  # the mark, then the SHA-256 and the length of the rest


@dataclass
class StoredRun:
    row: dict[str, Any]
    """Its part of runs.csv, from `seed` on."""
    seconds: float
    problem: dict[str, Any]
    """What only the built instance can say, such as its size."""
    machine: dict[str, Any]
    used: Dependencies
    origin: dict[str, Any]
    trace: np.ndarray
    records: dict[str, np.ndarray]


@dataclass
class Found:
    runs: dict[int, StoredRun]
    """The runs that are still valid, by seed."""
    changed: set[str]
    """The dependencies whose change has made the other runs invalid."""


def latest_epoch(folder: Path) -> int:
    return max((epoch for epoch, _ in _files(folder)), default=0)


def delete_earlier_epochs(folder: Path) -> None:
    latest = latest_epoch(folder)
    for epoch, file in _files(folder):
        if epoch < latest:
            file.unlink()


def any_run(folder: Path) -> StoredRun | None:
    return next((run for _, file in _files(folder) for run in _read(file)), None)


def find(folder: Path, epoch: int, present: Present) -> Found:
    found = Found({}, set())
    for file in (file for its_epoch, file in _files(folder) if its_epoch == epoch):
        runs = list(_read(file))
        # A job's runs are valid only together: one may have made a file that the others only read.
        changed = {name for run in runs for name in present.changed(run.used, run.origin)}
        found.changed |= changed
        for run in [] if changed else runs:
            found.runs.setdefault(run.row["seed"], run)
    return found


def append(file: Path, run: StoredRun) -> None:
    arrays = [np.asarray(array) for array in (run.trace, *run.records.values())]
    if any(array.dtype.hasobject for array in arrays):
        raise ValueError("a probe must record numbers, in arrays of one shape")
    fields = vars(run) | {"key": file.parent.name, "trace": None, "records": list(run.records)}
    text = json.dumps([fields, [(array.dtype.str, array.shape) for array in arrays]]).encode()
    body = b"".join([text, b"\n", *(array.tobytes() for array in arrays)])
    head = _HEAD.pack(_MARK, hashlib.sha256(body).digest(), len(body))
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as stream:
        stream.writelines([head, body])


def _files(folder: Path) -> Iterator[tuple[int, Path]]:
    for file in sorted(folder.glob("*.runs")):
        if name := re.match(r"(\d+)-", file.name):
            yield int(name[1]), file


def _read(file: Path) -> Iterator[StoredRun]:
    """A record that is torn or damaged is passed over, and so will be computed again."""
    data, start = file.read_bytes(), 0
    previous: dict[str, Any] = {}
    while 0 <= (start := data.find(_MARK, start)) <= len(data) - _HEAD.size:
        _, digest, length = _HEAD.unpack_from(data, start)
        first = start + _HEAD.size
        body = memoryview(data)[first:][:length]
        if len(body) != length or hashlib.sha256(body).digest() != digest:
            start += 1
            continue
        start, end_of_text = first + length, data.index(b"\n", first)
        fields, layouts = json.loads(data[first:end_of_text])
        for name in ("problem", "machine", "used"):  # runs share equal ones, to save memory
            fields[name] = previous[name] if previous.get(name) == fields[name] else fields[name]
        previous = fields
        if fields.pop("key") == file.parent.name:  # or else it was copied here from another cell
            trace, *records = _arrays(memoryview(data)[end_of_text + 1 : start], layouts)
            named = dict(zip(fields["records"], records, strict=True))
            yield StoredRun(**fields | {"trace": trace, "records": named})


def _arrays(data: memoryview, layouts: list[tuple[str, list[int]]]) -> Iterator[np.ndarray]:
    for dtype, shape in layouts:
        array = np.frombuffer(data, dtype, math.prod(shape)).reshape(shape)
        data = data[array.nbytes :]
        yield array
