"""A file of a run's evaluations, from which the run resumes.

A run is decided by its seed and its values. So it resumes by running again with the journal's
values in place of the function's, and no algorithm has any state to save.

The file is JSON Lines. The first line says which run it is, and each other one is an evaluation
or a timed run's revision of its budget.
"""

import json
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.calling.fingerprint import fingerprint
from herdlab.core.clock import Clock
from herdlab.core.objective import Objective

FORMAT = 1
OPENING = b'{"herdlab_journal": '
SYNC_SECONDS = 1.0  # a kill loses nothing that was written; a power cut loses at most this


class JournalError(ValueError):
    """The file is not a journal of this run."""


class Journal:
    """Evaluations are keyed by their number, which is negated for those after the search."""

    def __init__(
        self, path: Path, run: dict[str, Any], function: Any, objective: Objective, clock: Clock
    ) -> None:
        self.path, self._function, self._objective, self._clock = path, function, objective, clock
        self._run = json.loads(json.dumps(run))
        self._parts = fingerprint(function) if function else {}
        self.values: dict[int, tuple[float, int]] = {}  # each with a hash of its point
        self.budgets: dict[int, int] = {}
        self.changed: list[str] = []  # the parts of the function that differ from the journal's
        self._samples: dict[str, tuple[int, float, np.ndarray]] = {}
        self._notes: dict[int, str] = {}  # as text, which takes a fraction of the memory
        self._synced = time.monotonic()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b")
        except OSError as error:
            raise JournalError(f"the journal {path} cannot be written: {error.strerror}") from None
        try:
            self._lock()
            self._read()
        except BaseException:
            self._file.close()
            raise

    def take(self, number: int, x: np.ndarray) -> tuple[float, dict[str, Any]]:
        """An evaluation's value, and the notes that the backend made with it."""
        value, point = self.values.pop(number)
        if point != _hash(x):
            raise self._mismatch(f"it has another point at evaluation {abs(number)}")
        return value, json.loads(self._notes.pop(number, "{}"))

    def verify(self, evaluate: Callable[[np.ndarray, int], float] | None) -> None:
        """If the function has changed, as after a repair, check that its values have not."""
        if not self.changed:
            return
        cause = f"{self.changed[0]} has changed"
        if not evaluate:
            raise self._mismatch(cause)
        for number, value, x in {sample[0]: sample for sample in self._samples.values()}.values():
            if not math.isclose(again := evaluate(x, number), value, rel_tol=1e-9):
                raise self._mismatch(f"{cause}, and evaluation {number} gives {again}, not {value}")

    def record(
        self,
        numbers: Sequence[int],
        points: np.ndarray,
        values: list[float],
        notes: Mapping[str, Any],
    ) -> None:
        records, variables = [], self._objective.variables
        for number, x, value in zip(numbers, points, values, strict=True):
            record = {"evaluation": abs(number), "value": None if math.isnan(value) else value}
            record |= {"final": True} if number < 0 else {}
            more = {"variables": variables.named(x)} if variables else {}
            records.append(record | more | {"x": x.tolist()})
        if notes:
            records[0]["notes"] = notes
        self._append(records)

    def record_budget(self, evaluations: int, budget: int) -> None:
        self._append([{"after": evaluations, "budget": budget}])

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                if self._is_new:
                    self.path.unlink(missing_ok=True)

    def discard(self) -> None:
        self._is_new = True
        self.close()

    def _append(self, records: list[dict[str, Any]]) -> None:
        seconds = {"seconds": round(self._clock.seconds(), 4)}
        records = [record | seconds for record in records]
        if self._is_new:
            # Parts that the first call has changed are working state, such as a counter, and are
            # left out of the fingerprint.
            now = fingerprint(self._function) if self._function else {}
            parts = dict(part for part in self._parts.items() if part in now.items())
            records.insert(0, {"herdlab_journal": FORMAT, "run": self._run, "function": parts})
        self._is_new = False
        self._file.write("".join(_ENCODE(record) + "\n" for record in records).encode())
        self._file.flush()
        if time.monotonic() > self._synced + SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def _lock(self) -> None:
        self._file.seek(0)
        with suppress(OSError):  # some network file systems have no locks
            try:
                os.lockf(self._file.fileno(), os.F_TLOCK, 0)
            except (BlockingIOError, PermissionError):
                raise ValueError(f"another process is writing the journal {self.path}") from None

    def _read(self) -> None:
        intact_bytes, seconds, self._is_new = 0, 0.0, True
        for row, line in enumerate(self._file, 1):
            text = line.removeprefix(b"\xef\xbb\xbf").strip()
            if self._is_new and not OPENING.startswith(text[: len(OPENING)]):
                raise JournalError(f"{self.path} exists, and is not a journal: name another file")
            if not line.endswith(b"\n"):  # the process was killed while writing it
                self._file.truncate(intact_bytes)
                break
            intact_bytes += len(line)
            if not text:
                continue
            try:
                record = json.loads(text)
                (self._read_header if self._is_new else self._read_record)(record)
                seconds, self._is_new = float(record.get("seconds", seconds)), False
            except JournalError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError):
                raise JournalError(
                    f"{self.path}:{row}: this record is damaged; "
                    "delete it and those after it, to resume from there"
                ) from None
        self._clock.start -= seconds

    def _read_header(self, header: dict[str, Any]) -> None:
        if header["herdlab_journal"] != FORMAT:
            raise JournalError(f"{self.path} is from a later herdlab: upgrade to resume it")
        for key in header["run"] | self._run:
            if (theirs := header["run"].get(key)) != (ours := self._run.get(key)):
                raise self._mismatch(f"it has {key} = {theirs!s:.60}, not {ours!s:.60}")
        if self._function:
            theirs = header.get("function", {})
            self.changed = [part for part in theirs if theirs[part] != self._parts.get(part)]

    def _read_record(self, record: dict[str, Any]) -> None:
        if "budget" in record:
            self.budgets[record["after"]] = record["budget"]
            return
        number, x = int(record["evaluation"]), np.array(record["x"], float)
        value = math.nan if record["value"] is None else float(record["value"])
        key = -number if record.get("final") else number
        self.values[key] = value, _hash(x)
        if "notes" in record:
            self._notes[key] = json.dumps(record["notes"])
        if not math.isnan(value):
            samples, sample = self._samples, (number, value, x)
            samples.setdefault("first", sample)
            samples["lowest"] = min(samples.get("lowest", sample), sample, key=lambda s: s[1])
            samples["highest"] = max(samples.get("highest", sample), sample, key=lambda s: s[1])
            samples["last"] = sample

    def _mismatch(self, cause: str) -> JournalError:
        return JournalError(
            f"{self.path} is the journal of another run: {cause}. Name another file, or delete it"
        )


def _plain(thing: Any) -> Any:
    """For JSON: the arrays and bytes of generators' states, and any choice of a variable."""
    if isinstance(thing, np.ndarray | np.generic):
        return thing.tolist()
    return list(thing) if isinstance(thing, bytes) else str(thing)


_ENCODE = json.JSONEncoder(default=_plain).encode


def _hash(x: np.ndarray) -> int:
    return hash((x + 0.0).tobytes())  # as floats, and without the sign of a zero
