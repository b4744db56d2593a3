"""The jobs that make runs, as one Snakemake command has planned them."""

import json
import math
import time
import uuid
from pathlib import Path
from typing import Any

from herdlab.experiments.jobs import packing
from herdlab.experiments.jobs.ledger import Ledger
from herdlab.experiments.storage.layout import JOBS
from herdlab.experiments.storage.output import write_text


class Roster:
    """A job is named COMMAND/NUMBER.

    Each command names its jobs anew, because the store says which runs are done, and no output
    of an earlier job does.
    """

    def __init__(self) -> None:
        self.folder = JOBS / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self._jobs: dict[str, dict[str, Any]] = {}
        self._job_of_run: dict[tuple[str, int], str] = {}  # by the cell's key and the seed

    def assign(
        self, cells: list[packing.Block], sources: dict[str, Any], block_size: int, slots: int
    ) -> list[str]:
        """Give each run to a job, unless it has one already, and return those jobs' outputs."""
        new = [
            cell | {"seeds": [s for s in cell["seeds"] if (cell["key"], s) not in self._job_of_run]}
            for cell in cells
        ]
        for blocks in packing.pack(new, block_size, slots, sum(map(self.seconds, self._jobs))):
            job = f"{self.folder.name}/{len(self._jobs)}"
            self._jobs[job] = sources | {"cells": blocks}
            self._job_of_run |= dict.fromkeys(_runs(blocks), job)
        jobs = dict.fromkeys(self._job_of_run[run] for run in _runs(cells))
        return [f"{JOBS / job}.done" for job in jobs]

    def write_instructions(self) -> None:
        for job, instructions in self._jobs.items():
            write_text(json.dumps(instructions), self.file(job))

    def file(self, job: str) -> Path:
        return JOBS / f"{job}.json"

    def cells(self, job: str) -> list[packing.Block]:
        if job not in self._jobs:  # a cluster's node plans nothing itself
            self._jobs[job] = json.loads(self.file(job).read_bytes())
        return self._jobs[job]["cells"]

    def ledger(self, job: str) -> Ledger:
        return Ledger(self.file(job), self.cells(job))

    def seconds(self, job: str) -> float:
        """The estimated time of its runs."""
        return sum(map(packing.seconds, self.cells(job)))

    def minutes(self, job: str, attempt: int) -> int:
        """The run time to ask a cluster for. It allows five minutes to start and to compile."""
        return math.ceil((5 + self.seconds(job) / 60) * 4 ** (attempt - 1))

    def megabytes(self, job: str, attempt: int) -> int:
        cells = self.cells(job)
        most = max(cell["megabytes"] for cell in cells) * cells[0]["workers"]
        return math.ceil(most * 2 ** (attempt - 1))

    def describe(self, job: str) -> str:
        first, *others = self.cells(job)
        seeds = first["seeds"]
        text = f"{first['label']}, seeds {seeds[0]} to {seeds[-1]}"
        return text + f", and {len(others)} more" * bool(others)


def _runs(cells: list[packing.Block]) -> list[tuple[str, int]]:
    return [(cell["key"], seed) for cell in cells for seed in cell["seeds"]]
