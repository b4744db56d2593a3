"""Jobs go through a cluster's scheduler, whose commands are imitated by shell scripts."""

import os
import re
import sys
from pathlib import Path

import pytest

from herdlab.experiments.jobs import scheduler

ONE_CELL = """
    budget: 50
    runs: 2
    algorithms:
      SA: {name: annealing}
    problems:
      Ones: {name: onemax, n: 20}
"""
# This imitation of PBS records each request, loses the first job, and runs the others.
QSUB = """
for script; do :; done
echo "$@" >> requests
mkdir killed-once 2> /dev/null || sh "$script" > /dev/null 2>&1
echo $$.server
"""
QSTAT = 'echo "qstat: Unknown Job Id $2" >&2; exit 153'


def install(folder, **commands):
    """Write stand-ins for a scheduler's commands, and return a PATH that finds them."""
    (folder / "bin").mkdir(exist_ok=True)
    for name, text in ({"qdel": "echo $1 >> cancelled", "scancel": ""} | commands).items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / "bin" / name).chmod(0o755)
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


def through_the_profile(workspace, *arguments, fails=False, **variables):
    profile = workspace / "profiles/cluster/config.yaml"
    for name, value in ({"latency": 1} | variables).items():
        profile.write_text(re.sub(rf"(?m)^  {name}: .*", f"  {name}: {value}", profile.read_text()))
    return workspace.snakemake(
        "--profile=profiles/cluster", "--seconds-between-status-checks=1", *arguments, fails=fails
    )


def test_a_killed_job_is_retried_with_more_and_gives_the_same_runs(workspace, finished):
    workspace.env["PATH"] = install(workspace.folder, qsub=QSUB, qstat=QSTAT)
    assert "was killed" in through_the_profile(workspace, options="-q 'my queue'")
    assert workspace.runs() == finished.runs()

    requests = (workspace / "requests").read_text().splitlines()
    assert all("run_block" in line and "-q my queue" in line for line in requests)
    first, retry = (line for line in requests if Path(line).name == Path(requests[0]).name)
    (memory, seconds), (more_memory, more_seconds) = (
        map(int, re.search(r"mem=(\d+)mb.*?=(\d+)", line).groups()) for line in (first, retry)
    )
    assert more_memory >= 1.9 * memory
    assert more_seconds >= 3 * seconds


def test_a_refusal_reaches_the_user_in_the_schedulers_words(workspace):
    workspace.experiment(ONE_CELL)
    workspace.env["PATH"] = install(workspace.folder, qsub="echo 'Unknown queue' >&2; exit 170")
    output = through_the_profile(workspace, "--retries=0", fails=True)
    assert re.search("was refused: Unknown queue", output)


GRID_ENGINE_LISTING = (
    "job-ID  prior   name  user  state submit/start at\\n-----\\n    %s 0.5 snakejob.r me %s 01/04"
)


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("pbs", "echo '    job_state = Q'", "running"),
        ("pbs", "echo '    job_state = E'", "running"),
        ("pbs", "echo 'qstat: cannot connect to server' >&2; exit 1", "running"),
        ("pbs", "echo 'qstat: 7 Job has finished, use -x or -H' >&2; exit 35", "failed"),
        ("torque", "echo '    job_state = C'", "failed"),
        ("torque", QSTAT, "failed"),
        ("grid_engine", f"printf '{GRID_ENGINE_LISTING}' 7 qw", "running"),
        ("grid_engine", f"printf '{GRID_ENGINE_LISTING}' 7 r", "running"),
        ("grid_engine", f"printf '{GRID_ENGINE_LISTING}' 7 Eqw", "failed"),
        ("grid_engine", f"printf '{GRID_ENGINE_LISTING}' 77 r", "failed"),
        ("grid_engine", "", "failed"),
        ("grid_engine", "echo 'error: commlib error' >&2; exit 1", "running"),
        ("slurm", "echo PENDING", "running"),
        ("slurm", "echo TIMEOUT", "failed"),
        ("slurm", "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1", "failed"),
    ],
)
def test_a_job_without_an_outcome_fails_once_it_has_left_the_queue(
    tmp_path, monkeypatch, name, answer, expected
):
    monkeypatch.chdir(tmp_path)
    commands = {"qsub": "echo 7", "sbatch": "echo '7;cluster'", "qstat": answer, "squeue": answer}
    monkeypatch.setenv("PATH", install(tmp_path, **commands))
    Path("job.sh").touch()
    chosen = scheduler.SCHEDULERS[name]
    assert scheduler.submit(chosen, 1, 800, 5, "", Path("job.sh")) == "7"
    assert scheduler.status(chosen, 60, "7") == "running"  # its files may not be visible yet
    assert scheduler.status(chosen, 0, "7") == expected


@pytest.mark.parametrize(("script", "expected"), [("exit 0", "success"), ("exit 3", "failed")])
def test_a_job_that_ends_by_itself_needs_no_query(tmp_path, monkeypatch, script, expected):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", install(tmp_path, qsub=QSUB, qstat="echo 'job_state = R'"))
    Path("killed-once").mkdir()
    Path("job.sh").write_text(script)
    job = scheduler.submit(scheduler.PBS, 1, 800, 5, "", Path("job.sh"))
    assert scheduler.status(scheduler.PBS, 60, job) == expected
    assert not any(scheduler.RECORDS.iterdir())


def test_a_script_that_a_signal_ends_counts_as_killed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", install(tmp_path, qsub=QSUB, qstat=QSTAT))
    Path("killed-once").mkdir()
    Path("job.sh").write_text("sh -c 'kill -TERM $$'")
    job = scheduler.submit(scheduler.PBS, 1, 800, 5, "", Path("job.sh"))
    assert scheduler.status(scheduler.PBS, 0, job) == "failed"
    assert "was killed" in capsys.readouterr().err


@pytest.mark.skipif("HERDLAB_TEST_SLURM" not in os.environ, reason="run by .ci/slurm")
def test_a_job_that_a_real_slurm_kills_is_retried(workspace):
    workspace.python = sys.executable  # so that Slurm owns the job's processes
    workspace.write(
        "cancel.py",
        """
        import os, subprocess, time

        def f(x):
            if os.environ.get("SLURM_JOB_ID") and not os.path.isdir("killed-once"):
                os.mkdir("killed-once")
                subprocess.run(["scancel", os.environ["SLURM_JOB_ID"]])
                time.sleep(60)
            return 7.0
        """,
    )
    workspace.experiment(ONE_CELL.replace("onemax", "cancel.py:f, maximize: true"))
    refused = through_the_profile(
        workspace, "--retries=0", scheduler="slurm", options="-p absent", fails=True
    )
    assert "Invalid partition name" in refused
    assert "was killed" in through_the_profile(workspace, options='""')
    assert workspace.runs().count(b",7.0,") == 2
