"""Which of a job's runs have started, finished or failed.

The record is a file, so that it outlasts a crash, and so that Snakemake's process can follow it.
"""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

GIVE_UP_AFTER = 3  # failures of a cell that has had no success
RunId = tuple[int, int]  # a cell's number in the job, and a seed


def log_heading(label: str, seed: int) -> bytes:
    """The line of a job's log after which a run's own output follows."""
    return f"--- {label}, seed {seed}\n".encode()


class Ledger:
    def __init__(self, job_file: Path, cells: list[dict[str, Any]]) -> None:
        self.path = job_file.absolute().with_suffix(".ledger")
        self.cells = cells
        self.runs = [(number, seed) for number, cell in enumerate(cells) for seed in cell["seeds"]]
        self.running: RunId | None = None
        self.causes: dict[RunId, str] = {}
        self._ended: set[RunId] = set()
        self._successes: Counter[int] = Counter()
        self._failures: Counter[int] = Counter()
        self._bytes_read = 0

    @property
    def has_begun(self) -> bool:
        return bool(self._ended)

    def pending(self) -> Iterator[RunId]:
        for run in self.runs:
            if run not in self._ended and not self.gave_up(run[0]):
                yield run

    def gave_up(self, cell: int) -> bool:
        return self._failures[cell] >= GIVE_UP_AFTER and not self._successes[cell]

    def note(self, event: str, run: RunId, cause: str = "") -> None:
        """`event` is started, finished or failed."""
        with self.path.open("ab", buffering=0) as file:
            file.write(json.dumps([event, run, cause]).encode() + b"\n")
        self.refresh()

    def refresh(self) -> bool:
        """Take in what other processes have noted, and say whether there was anything."""
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, lines))
        for event, (number, seed), cause in map(json.loads, lines):
            self.running = (number, seed) if event == "started" else None
            if event != "started":
                self._ended.add((number, seed))
                (self._failures if event == "failed" else self._successes)[number] += 1
            if event == "failed":
                self.causes[number, seed] = cause
        return bool(lines)
