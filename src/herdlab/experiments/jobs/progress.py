"""One bar for the whole workflow, with the time left, in place of a few lines for each job."""

import logging
import math
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from tqdm import tqdm

from herdlab.experiments.jobs.ledger import Ledger
from herdlab.experiments.jobs.roster import Roster

_CHATTER = ("Select jobs", "Execute ", "Touching output")
# In estimated seconds, as the runs are.
_STARTING_A_JOB = 6
_SECONDS_OF_RULES = {"collect": 2, "export_tables": 15, "render_page": 60}


class Progress(logging.Filter):
    """A filter for Snakemake's log. It drops the messages that the bar replaces."""

    def __init__(self, roster: Roster) -> None:
        super().__init__()
        self.roster = roster
        self.ledgers: dict[int, Ledger] = {}  # of the jobs that have started, by Snakemake's id
        self.bar = tqdm(disable=True)
        self._stopped = threading.Event()

    def start(self, jobs: Iterable[Any], has_ended: Callable[[Any], bool]) -> None:
        """Show the bar. `jobs` are those that Snakemake is about to run."""
        seconds = {job: self._seconds(job) for job in jobs}
        self.bar = tqdm(
            total=sum(seconds.values()),
            bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} so far, about {remaining} left",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            maxinterval=math.inf,
            miniters=0,
            smoothing=0,
            leave=False,
        )

        def follow() -> None:
            while not self._stopped.wait(1):
                left = sum(self._left(job, seconds[job]) for job in seconds if not has_ended(job))
                self.bar.update(self.bar.total - left - self.bar.n)

        threading.Thread(target=follow, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self.bar.close()

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info" and record.rule_name == "run_block":
            self.ledgers[record.jobid] = self.roster.ledger(record.wildcards["job"])
        if str(record.msg).startswith(_CHATTER):
            return False
        if event is None and record.levelno >= logging.INFO and sys.stderr.isatty():
            self.bar.clear()  # so that the message has a line of its own
        return True

    def _seconds(self, job: Any) -> float:
        if job.rule.name == "run_block":
            return _STARTING_A_JOB + self.roster.seconds(job.wildcards.job)
        return _SECONDS_OF_RULES.get(job.rule.name, 0)

    def _left(self, job: Any, seconds: float) -> float:
        if not (ledger := self.ledgers.get(job.jobid)):
            return seconds
        with suppress(ValueError):  # a retry begins the file anew
            ledger.refresh()
        return sum(ledger.cells[cell]["seconds"] for cell, _ in ledger.pending())
