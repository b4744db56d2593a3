# Configuration, and the few helpers that need Snakemake itself.

import re
import sys
from pathlib import Path

from filelock import FileLock, Timeout
from snakemake.settings.enums import Quietness

from herdlab.analysis.pages.site import closing_words
from herdlab.analysis.steps import TABLE_FILES, Steps
from herdlab.experiments.jobs.failures import Failures
from herdlab.experiments.jobs.progress import Progress
from herdlab.experiments.jobs.project import JOBS, SCRATCH, Invocation, Project
from herdlab.experiments.reading.schema import ExperimentError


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
    """Contents decide what is out of date, and Snakemake goes by file times, so it is told."""
    if not step.is_current:
        workflow.dag.forcefiles.add(step.output)
    return step.inputs


def invocation():
    resources, asked = workflow.resource_settings, workflow.dag_settings
    return Invocation(
        slots=(resources.nodes if workflow.non_local_exec else resources.cores) or 1,
        forces_runs=asked.forceall or "run_block" in asked.forcerun,
        forces_anything=bool(asked.forceall or asked.forcerun or asked.forcetargets),
    )


def report_outputs(_):
    """When another page falls out of date, there must be a job, after which it is marked."""
    return STEPS.default_outputs() + [f"{PROJECT.folder}/marks"] * (not STEPS.marks_are_current())


if Path(shipped("config/config.yaml")).exists():

    configfile: shipped("config/config.yaml")


PROJECT = checked(Project, config, Path(shipped("config/experiments")))
STEPS = Steps(PROJECT, shipped)
FAILURES = Failures(PROJECT)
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
        logger.addFilter(Progress(PROJECT, workflow.dag.needrun_jobs))


onsuccess:
    PROJECT.end()
    STEPS.link_pages()
    asked = [job.wildcards.page for job in workflow.dag.jobs if job.rule.name == "render_page"]
    if words := closing_words(Path("results"), asked):
        logger.info(f"\n{words}\n")


onerror:
    PROJECT.end()
    if summary := FAILURES.summary({job.jobid for job in workflow.dag.needrun_jobs()}):
        logger.error(summary)
