"""The submit and status commands of profiles/cluster.

A job leaves a file that says how it ended. One that has left the queue without that file was
killed. So a scheduler need only say whether a job is still there, and needs no history of jobs.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

RECORDS = Path(".snakemake/cluster")
LOGS = Path("logs/cluster")


class Scheduler(NamedTuple):
    submit: str
    cancel: str
    query: str
    alive: str  # matches the query's output while the job may still run
    forgotten: str  # matches the query's error about a job that has ended


PBS = Scheduler(
    "qsub -V -S /bin/sh -j oe -o {log} -l select=1:ncpus={threads}:mem={megabytes}mb"
    " -l walltime={seconds}",
    cancel="qdel",
    query="qstat -f {job}",
    alive=r"job_state = [^CFX]",
    forgotten="Unknown Job Id|Job has finished",
)
SCHEDULERS = {
    "pbs": PBS,
    "torque": PBS._replace(
        submit="qsub -V -S /bin/sh -j oe -o {log}"
        " -l nodes=1:ppn={threads},mem={megabytes}mb,walltime={seconds}"
    ),
    "grid_engine": Scheduler(
        "qsub -terse -V -cwd -S /bin/sh -j y -o {log}"
        " -l mem_free={megabytes}M,h_vmem={virtual_megabytes}M,h_rt={seconds}",
        cancel="qdel",
        query="qstat",
        alive=r"(?m)^ *{job}( +\S+){{3}} +[^E ]+ ",  # a job in the state E never starts
        forgotten="(?!)",
    ),
    "slurm": Scheduler(
        "sbatch --parsable --output {log} --cpus-per-task {threads} --mem {megabytes}M"
        " --time {minutes}",
        cancel="scancel",
        query="squeue --noheader --jobs {job} --format %T",
        alive="PENDING|CONFIGURING|RUNNING|COMPLETING|SUSPENDED|STOPPED|REQUEUE|RESIZING",
        forgotten="Invalid job id",
    ),
}


def submit(
    scheduler: Scheduler, threads: int, megabytes: int, minutes: int, options: str, script: Path
) -> str:
    """Queue the script, and return the job's id."""
    for folder in RECORDS, LOGS:
        folder.mkdir(parents=True, exist_ok=True)
    record = Path(tempfile.mkdtemp(dir=RECORDS)).resolve()
    success, failed = (shlex.quote(str(record / end)) for end in ("success", "failed"))
    wrapper = record / script.name
    wrapper.write_text(
        f"#!/bin/sh\nexport OMP_NUM_THREADS={threads}\n"  # idle BLAS threads take virtual memory
        f"(\n{script.read_text()}\n) && touch {success} && exit\n"
        # A status above 128 means a signal. Schedulers may kill the script before this wrapper.
        f"test $? -gt 128 || touch {failed}\nexit 1\n"
    )
    command = scheduler.submit.format(
        log=shlex.quote(str(LOGS / f"{script.stem}.{record.name}.log")),
        threads=threads,
        megabytes=megabytes,
        virtual_megabytes=3 * megabytes,
        minutes=minutes,
        seconds=60 * minutes,
    )
    answer = _ask(f"{command} {options} {shlex.quote(str(wrapper))}")
    if answer.returncode or not answer.stdout.strip():
        shutil.rmtree(record)
        raise ValueError(f"{command} was refused: {(answer.stdout + answer.stderr).strip()}")
    sys.stderr.write(answer.stderr)
    job = answer.stdout.split()[-1].partition(";")[0]  # Slurm may add the cluster's name
    (RECORDS / job).unlink(missing_ok=True)
    (RECORDS / job).symlink_to(record.name)
    return job


def status(scheduler: Scheduler, latency: float, job: str) -> str:
    """`running`, `success` or `failed`. Files may take `latency` seconds to get here."""
    record = (RECORDS / job).resolve()
    record.mkdir(parents=True, exist_ok=True)
    files = {file.name for file in record.iterdir()}
    if ended := files & {"success", "failed"}:
        outcome = max(ended)
    elif _is_alive(scheduler, job):
        (record / "gone").unlink(missing_ok=True)
        return "running"
    else:
        if "gone" not in files:
            (record / "gone").write_text(str(time.time()))
        if time.time() - float((record / "gone").read_text()) < latency:
            return "running"
        _ask(f"{scheduler.cancel} {shlex.quote(job)}")  # it may be stuck in an error state
        print(f"Job {job} was killed, or could not start: see {LOGS}/", file=sys.stderr)
        outcome = "failed"
    shutil.rmtree(record, ignore_errors=True)
    (RECORDS / job).unlink(missing_ok=True)
    return outcome


def _is_alive(scheduler: Scheduler, job: str) -> bool:
    answer = _ask(scheduler.query.format(job=shlex.quote(job)))
    if not answer.returncode:
        return bool(re.search(scheduler.alive.format(job=re.escape(job)), answer.stdout))
    if re.search(scheduler.forgotten, answer.stderr):
        return False
    sys.stderr.write(answer.stderr)
    return True  # a scheduler that does not answer has killed nothing


def _ask(command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("scheduler", choices=SCHEDULERS)
    actions = parser.add_subparsers(required=True)
    for action, kinds in [
        (submit, {"threads": int, "megabytes": int, "minutes": int, "script": Path}),
        (status, {"latency": float, "job": str}),
    ]:
        subparser = actions.add_parser(action.__name__)
        subparser.set_defaults(action=action)
        for name, kind in kinds.items():
            subparser.add_argument(name, type=kind)
    actions.choices["submit"].add_argument("--options", default="")
    arguments = vars(parser.parse_args())
    try:
        print(arguments.pop("action")(SCHEDULERS[arguments.pop("scheduler")], **arguments))
    except ValueError as error:
        print(error)  # Snakemake's message holds only the standard output
        sys.exit(1)
