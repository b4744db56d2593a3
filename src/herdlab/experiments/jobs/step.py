"""A job that comes after the runs: collecting them, exporting tables, or making a page."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Step:
    """herdlab judges by contents whether a step is current: see `tracking/receipts.py`.

    Each step takes its instructions as an input file, which every command writes anew. Snakemake
    reruns the step because that input is newer than the outputs, unless it is marked `ancient`.

    A checksum in `params` would not do. Snakemake ignores it if .snakemake/ has no record of the
    outputs, as in a copied project, and after a failed job has left the old outputs in place. Nor
    could it cover the files that a job turns out to read.
    """

    rule: str
    name: str
    inputs: list[str]
    outputs: list[str]
    instructions: dict[str, Any]
    is_current: bool

    def write_instructions(self, folder: Path) -> str:
        # Snakemake lists a folder only once, so each file needs a folder of its own.
        file = folder / self.rule / self.name / "instructions.json"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(self.instructions))
            if not self.is_current:
                _make_older(self.outputs, than=file)
        return str(file)


def _make_older(outputs: list[str], than: Path) -> None:
    """Copied results can have any time. Snakemake would keep those dated in the future, or at 0."""
    time = than.stat().st_mtime
    # For a folder, Snakemake goes by the time of this file.
    for path in [*outputs, *(f"{output}/.snakemake_timestamp" for output in outputs)]:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not 0 < os.lstat(path).st_mtime < time:
                os.utime(path, (time - 2, time - 2), follow_symlinks=False)
