"""One bar for the whole workflow, with the time left, in place of a few lines for each job."""

import logging
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from herdlab.experiments.jobs import packing
from herdlab.experiments.jobs.project import Project

# In estimated seconds, as the runs are.
_STARTING_A_JOB = 8
_OTHER_RULES = {"render_page": 80, "export_tables": 20}


class Progress(logging.Handler):
    """Listens to Snakemake's log for the jobs that finish."""

    def __init__(self, project: Project, jobs: Iterable[Any]) -> None:
        super().__init__()
        self.costs = {job.jobid: _STARTING_A_JOB + _cost(job, project) for job in jobs}
        self.bar = tqdm(
            total=sum(self.costs.values()),
            bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} so far, about {remaining} left",
            mininterval=0.1 if sys.stderr.isatty() else 30,
            miniters=0,
            smoothing=0,
        )

    def emit(self, record: Any) -> None:
        if getattr(record, "event", None) == "job_finished":
            self.bar.update(self.costs.pop(record.job_id, 0))
            if not self.costs:
                self.bar.close()


def _cost(job: Any, project: Project) -> int:
    if job.rule.name != "run_block":
        return _OTHER_RULES.get(job.rule.name, 0)
    return round(sum(map(packing.seconds, project.job(job.wildcards.job)["cells"])))
