"""One bar for the whole workflow, with the time left, in place of a few lines for each job."""

import logging
import sys
from collections.abc import Callable, Iterable
from typing import Any

from tqdm import tqdm

from herdlab.experiments.jobs import packing
from herdlab.experiments.jobs.project import Project

_CHATTER = ("Select jobs", "Execute ", "Touching output")
# In estimated seconds, as the runs are.
_STARTING_A_JOB = 8
_OTHER_RULES = {"render_page": 80, "export_tables": 20}


class Progress(logging.Filter):
    """A filter for Snakemake's log, whose chatter is the sign that a job has ended."""

    def __init__(self, project: Project, unfinished: Callable[[], Iterable[Any]]) -> None:
        super().__init__()
        self.unfinished = unfinished
        self.costs = {job: _STARTING_A_JOB + _cost(job, project) for job in unfinished()}
        self.bar = tqdm(
            total=sum(self.costs.values()),
            bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} so far, about {remaining} left",
            mininterval=0.1 if sys.stderr.isatty() else 30,
            miniters=0,
            smoothing=0,
            leave=False,
        )

    def filter(self, record: logging.LogRecord) -> bool:
        if not str(record.msg).startswith(_CHATTER):
            self.bar.clear()  # so that the message has a line of its own
            return True
        left = sum(self.costs.get(job, 0) for job in list(self.unfinished()))
        self.bar.update(self.bar.total - left - self.bar.n)
        return False


def _cost(job: Any, project: Project) -> int:
    if job.rule.name != "run_block":
        return _OTHER_RULES.get(job.rule.name, 0)
    return round(sum(map(packing.seconds, project.job(job.wildcards.job)["cells"])))
