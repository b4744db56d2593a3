"""One bar for the whole workflow, with the time left, in place of a few lines for each job."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from tqdm import tqdm

from herdlab.experiments.jobs.failures import log_of
from herdlab.experiments.jobs.ledger import Ledger
from herdlab.experiments.jobs.roster import Roster

_DROPPED = (
    *("Select jobs", "Execute ", "Touching output"),  # the bar replaces these
    *("RuleException:\nCalledProcessError", "Restored previous"),  # `failures.py` gives the cause
    *("Complete log", "Elapsed time"),  # these would come after the verdicts
)
_CLEAR_LINE = "\r\033[K"
_SECONDS_A_LINE = 30  # where the output is not a terminal
# Work is counted in estimated seconds, which are several times the true ones.
_STARTING_A_JOB = 6
_WORK_OF_RULES = {"collect": 2, "export_tables": 15, "render_page": 60}


class Progress(logging.Filter):
    """A filter for Snakemake's log. It drops the messages that the bar replaces."""

    def __init__(self, roster: Roster) -> None:
        super().__init__()
        self.roster = roster
        self._ledgers: dict[int, Ledger] = {}  # of the jobs that have started, by Snakemake's id
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, jobs: Iterable[Any], has_ended: Callable[[Any], bool]) -> None:
        """Show the bar. `jobs` are those that Snakemake is about to run."""
        work = {job: self._work(job) for job in jobs}
        self._thread = threading.Thread(target=self._show, args=(work, has_ended), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join()
            _replace_line("")

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == "job_info" and record.rule_name == "run_block":
            self._ledgers[record.jobid] = self.roster.ledger(record.wildcards["job"])
        if str(record.msg).startswith(_DROPPED):
            return False
        if event is None or record.levelno >= logging.WARNING:
            _replace_line("")  # so that the message has a line of its own
        if event == "job_error" and (log := log_of(record)):
            print(f"A job has failed: see {log}", file=sys.stderr, flush=True)
        return True

    def _show(self, work: dict[Any, float], has_ended: Callable[[Any], bool]) -> None:
        start, total = time.monotonic(), sum(work.values())
        history = [(0.0, 0.0)]
        while not self._stopped.wait(1):
            left = sum(self._work_left(job, work[job]) for job in work if not has_ended(job))
            history.append((time.monotonic() - start, total - left))
            _replace_line(bar(history, total))
            if not sys.stderr.isatty() and len(history) % _SECONDS_A_LINE == 1:
                print(bar(history, total), file=sys.stderr, flush=True)

    def _work(self, job: Any) -> float:
        if job.rule.name == "run_block":
            return _STARTING_A_JOB + self.roster.seconds(job.wildcards.job)
        return _WORK_OF_RULES.get(job.rule.name, 1)

    def _work_left(self, job: Any, whole: float) -> float:
        if not (ledger := self._ledgers.get(job.jobid)):
            return whole
        with suppress(ValueError):  # a retry begins the file anew
            ledger.refresh()
        if not ledger.has_begun:
            return whole
        return sum(ledger.cells[cell]["seconds"] for cell, _ in ledger.pending())


def bar(history: list[tuple[float, float]], total: float) -> str:
    """`history` has the seconds since the start and the work done by then, at even intervals.

    The time left goes by the pace of the later half, as the first runs wait for the compiler.
    """
    elapsed, done = history[-1]
    halfway, done_by_then = history[(len(history) - 1) // 2]
    pace = max(done - done_by_then, 0) / (elapsed - halfway) or done / elapsed
    text = "{percentage:3.0f}% |{bar:30}| {elapsed} so far"
    text += ", about {remaining} left" * (done >= 0.03 * total or (done > 0 and elapsed > 60))
    return str(tqdm.format_meter(done, total, elapsed, rate=pace, bar_format=text))


def _replace_line(text: str) -> None:
    if sys.stderr.isatty():
        print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)
