"""The last lines of a workflow that failed: each failure, with its real cause."""

import logging
import mmap
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from herdlab.experiments.jobs.ledger import Ledger, log_heading
from herdlab.experiments.jobs.roster import Roster
from herdlab.experiments.storage.layout import RUN_LOGS

MOST_CELLS = 30
LOGS_ECHOED = 3
TAIL_LINES = 15
TAIL_BYTES = 4000
_HEADING = re.compile(rb"--- .*, seed \d+\n")


class Failures(logging.Handler):
    """Listens to Snakemake's log for the jobs that fail."""

    def __init__(self, roster: Roster) -> None:
        super().__init__()
        self.roster = roster
        self.jobs: dict[int, Any] = {}

    def emit(self, record: Any) -> None:
        if getattr(record, "event", None) == "job_error":
            self.jobs[record.jobid] = record

    def summary(self, unfinished: Collection[int]) -> str:
        """A job that is not among the `unfinished` has succeeded on a retry."""
        echoes: list[str] = []
        lines: list[str] = []
        for record in (record for job, record in self.jobs.items() if job in unfinished):
            log, is_block = log_of(record), record.rule_name == "run_block"
            job = str(log.relative_to(RUN_LOGS).with_suffix("")) if log and is_block else ""
            end = _tail(log, self._first_heading(job) if job else b"") if log else []
            if end and len(echoes) < LOGS_ECHOED:
                echoes.append("\n".join([f"From {log}:", *(f"  {line}" for line in end)]))
            said = " ".join((record.rule_msg or "").split("For further error")[0].split())
            if job:
                causes = list(self._failed_runs(job, said, end))
            else:
                causes = [f"{record.rule_name}: {end[-1] if end else said or 'it was stopped'}"]
            lines += [f"  {cause}" + f"\n    log: {log}" * bool(end) for cause in causes]
        more = [f"  and {len(lines) - MOST_CELLS} more"] * (len(lines) > MOST_CELLS)
        heading = ["These failed. Every finished run is kept:"] * bool(lines)
        return "\n".join([*echoes, *heading, *lines[:MOST_CELLS], *more])

    def _ledger(self, job: str) -> Ledger:
        ledger = self.roster.ledger(job)
        ledger.refresh()
        return ledger

    def _first_heading(self, job: str) -> bytes:
        """The heading of the first failed run in the job's log, which later runs may follow."""
        for number, seed in self._ledger(job).causes:
            return log_heading(self.roster.cells(job)[number]["label"], seed)
        return b""

    def _failed_runs(self, job: str, said: str, end: list[str]) -> Iterator[str]:
        """A line for each cell and cause. `said` is Snakemake's message, and `end` the log's."""
        cells, ledger = self.roster.cells(job), self._ledger(job)
        causes = dict(ledger.causes)
        if ledger.running:
            causes[ledger.running] = f"the whole job was stopped. {said}".strip()
        if not causes:
            yield f"{self.roster.describe(job)}: {end[-1] if end else said or 'it did not start'}"
        seeds = defaultdict(list)
        for (number, seed), cause in causes.items():
            seeds[number, cause].append(seed)
        for (number, cause), failed in seeds.items():
            listed = ", ".join(map(str, failed[:5])) + ", …" * (len(failed) > 5)
            cell, plural = cells[number], "s" * (len(failed) > 1)
            untried = ledger.gave_up(number) and (number, cell["seeds"][-1]) not in causes
            remark = " (so the later seeds were not tried)" * untried
            yield f"{cell['label']}, seed{plural} {listed}: {cause}{remark}"


def log_of(job_error: Any) -> Path | None:
    """Snakemake adds remarks to the name, such as "(check log file(s) for error details)"."""
    return Path(re.sub(r"\.log \(.*", ".log", job_error.log[0])) if job_error.log else None


def _tail(log: Path, heading: bytes) -> list[str]:
    """The last lines under the heading if the log has it, and else of the whole log."""
    if not log.is_file() or not log.stat().st_size:
        return []
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        start, end = 0, len(text)
        if heading and (found := text.rfind(heading)) >= 0:
            following = _HEADING.search(text, found + len(heading))
            start, end = found, following.start() if following else end
        last = text[max(start, end - TAIL_BYTES) : end]
    return last.decode(errors="replace").strip().splitlines()[-TAIL_LINES:]
