# Configuration, and the few helpers that need Snakemake itself.

import gc
import re
import sys
import threading
from pathlib import Path

from filelock import FileLock, Timeout
from snakemake.settings.enums import Quietness

from herdlab.analysis.pages.site import closing_words
from herdlab.analysis.steps import TABLE_FILES, Steps
from herdlab.experiments.jobs.failures import Failures
from herdlab.experiments.jobs.progress import Progress
from herdlab.experiments.jobs.project import Invocation, Project
from herdlab.experiments.reading.schema import PUBLISHED_TABLES, ExperimentError
from herdlab.experiments.storage.layout import JOBS, RESULT_FILES, SCRATCH

# The garbage collector would search Snakemake's many modules again and again, also on exit.
gc.freeze()


def shipped(path):
    """The working directory's own file or, under --directory, the one beside the Snakefile."""
    beside = Path(workflow.basedir, path)
    return path if Path(path).exists() or not beside.exists() else str(beside)


def checked(function, *arguments):
    """Report a mistake in the configuration as its one line, without a traceback."""
    try:
        return function(*arguments)
    except ExperimentError as error:
        sys.exit(f"Error: {error}")


def target_name(experiment):
    if workflow.is_rule(experiment):
        sys.exit(f"Error: {PROJECT.files[experiment]}: that is the name of a rule; rename the file")
    return experiment


def inputs_of(step):
    """New instructions make Snakemake rerun a step, unless they are marked as ancient."""
    file = step.write_instructions(ROSTER.folder)
    return {"data": step.inputs, "instructions": ancient(file) if step.is_current else file}


def collect_inputs(wildcards):
    resources, asked = workflow.resource_settings, workflow.dag_settings
    invocation = Invocation(
        slots=(resources.nodes if workflow.non_local_exec else resources.cores) or 1,
        forces_runs=asked.forceall or "run_block" in asked.forcerun,
        forces_anything=bool(asked.forceall or asked.forcerun or asked.forcetargets),
    )
    return inputs_of(checked(PROJECT.collecting, wildcards.experiment, invocation))


def finish():
    PROGRESS.stop()
    PROJECT.end()
    # The timers of Snakemake's limit on jobs per second would delay its exit by a second.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


if Path(shipped("config/config.yaml")).exists():

    configfile: shipped("config/config.yaml")


PROJECT = checked(Project, config, Path(shipped("config/experiments")))
ROSTER = PROJECT.roster
STEPS = Steps(PROJECT, shipped)
FAILURES = Failures(ROSTER)
PROGRESS = Progress(ROSTER)
EXPERIMENTS = list(PROJECT.files)
DEFAULT_EXPERIMENTS = PROJECT.defaults
PYTHON = sys.executable

# Unlike Snakemake's own lock, this one ends with its process, however that ends.
LOCK = FileLock(SCRATCH / "lock")


wildcard_constraints:
    experiment="|".join(map(re.escape, EXPERIMENTS)) or "(?!)",


onstart:
    try:
        LOCK.acquire(blocking=False)
    except Timeout:
        sys.exit("Error: another Snakemake is running in this folder")
    PROJECT.begin()
    logger.addHandler(FAILURES)
    if Quietness.PROGRESS in (workflow.output_settings.quiet or ()):
        PROGRESS.start(workflow.dag.needrun_jobs(), workflow.dag.finished)
        logger.addFilter(PROGRESS)


onsuccess:
    finish()
    if words := closing_words(STEPS.requested_pages):
        logger.info(f"\n{words}\n")


onerror:
    finish()
    if summary := FAILURES.summary({job.jobid for job in workflow.dag.needrun_jobs()}):
        logger.error(summary)
