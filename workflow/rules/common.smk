# Configuration, and the few helpers that need Snakemake itself.

import re
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from herdlab.experiments.jobs.project import SCRATCH, Project, remove_partial_files, stamp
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


def force_if_missing(wildcards):
    """Snakemake would not make a missing stamp for outputs that already exist."""
    path = f"results/.stamps/{wildcards.stage}/{wildcards.digest}"
    if not Path(path).exists():
        workflow.dag.forcefiles.add(path)
    return []


if Path(shipped("config/config.yaml")).exists():

    configfile: shipped("config/config.yaml")


PROJECT = checked(Project, config, Path(shipped("config/experiments")))
EXPERIMENTS = list(PROJECT.files)
DEFAULT_EXPERIMENTS = PROJECT.defaults
PYTHON = sys.executable
CONDA_ENV = "../envs/shell.yaml"

# Unlike Snakemake's own lock, this one ends with its process, however that ends.
LOCK = FileLock(SCRATCH / "lock")


wildcard_constraints:
    experiment="|".join(map(re.escape, EXPERIMENTS)) or "(?!)",


onstart:
    try:
        LOCK.acquire(blocking=False)
    except Timeout:
        sys.exit("Error: another Snakemake is running in this folder")
    remove_partial_files()


onerror:
    if failures := PROJECT.failures():
        logger.error("\n".join(["These cells failed; the others are kept:", *failures]))
