import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import herdlab

WITH_OWN = """
budget: 50
runs: 2
algorithms:
  SA: {name: annealing}
problems:
  Own: {name: f.py:f, n: 4, maximize: true}
  LA: {name: labs, n: 10}
"""
SOUND = "def f(x):\n    return x.sum()"
WAITING = """
import pathlib, time

def f(x):
    pathlib.Path("started").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    return x.sum()
"""


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.01)


def test_ten_kills_change_no_bit(workspace, finished):
    rng, kill = random.Random(0), 0
    while kill < 10:
        before = len(workspace.blocks())
        process = workspace.start("--config", "block_size=1")
        if kill % 3:  # among the jobs, however slow the machine is
            wait_for(lambda before=before: len(workspace.blocks()) > before, process)
        time.sleep(rng.uniform(0, 0.3 if kill % 3 else 2))
        with contextlib.suppress(ProcessLookupError):
            # Every other kill spares the workers, which then run beside the next attempt.
            (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -signal.SIGKILL), process.stdout.read()
        process.stdout.close()
        if (workspace / "results/tiny/runs.csv").exists():
            assert workspace.runs() == finished.runs()
        if process.returncode:
            kill += 1
        else:  # it finished first
            shutil.rmtree(workspace / "results", ignore_errors=True)
    workspace.snakemake()
    assert workspace.runs() == finished.runs()
    assert len(herdlab.load(workspace / "results/tiny").runs) == 18


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 9)", "stopped without a message"),
    ],
)
def test_a_failed_or_killed_worker_is_named_and_costs_no_other_cell(workspace, body, cause):
    workspace.experiment(WITH_OWN)
    workspace.write("f.py", f"def f(x):\n    {body}")
    summary = workspace.snakemake(fails=True, cores=1).split("These cells failed")[1]
    assert f"Own, seeds 0 to 1: {cause}" in summary
    assert "LA" not in summary
    log = (workspace / summary.split("log: ")[1].split()[0]).read_text()
    assert ('f.py", line 2' in log) == (cause == "ZeroDivisionError")
    assert not (workspace / "results/tiny/runs.csv").exists()

    workspace.write("f.py", SOUND)
    assert workspace.computed() == ["0-1"]


def test_a_file_that_fails_on_import_shows_its_traceback(workspace):
    workspace.experiment(WITH_OWN)
    workspace.write("f.py", "import math\nmath.sqrt(-1)")
    assert 'f.py", line 2' in workspace.snakemake(fails=True)


def test_an_edit_or_a_second_snakemake_during_a_run_is_refused(workspace):
    workspace.experiment(WITH_OWN)
    workspace.write("f.py", WAITING)
    process = workspace.start()
    try:
        wait_for((workspace / "started").exists, process)
        assert "another Snakemake is running" in workspace.snakemake(fails=True)
        workspace.write("f.py", SOUND)
    finally:
        (workspace / "go").touch()
    assert "has changed since this job was planned" in process.communicate()[0]
    assert len(workspace.blocks()) == 1


def test_damaged_blocks_are_named_and_recomputed_once_deleted(workspace, finished):
    shutil.copytree(finished / "results/.store", workspace / "results/.store")
    damaged = sorted(file for file, _ in workspace.blocks())[:2]
    for file in damaged:
        (workspace / file).write_bytes((workspace / file).read_bytes()[:-99])
    output = workspace.snakemake(fails=True)
    assert not (workspace / "results/tiny/runs.csv").exists()
    for file in damaged:
        assert f"{file} is damaged: delete it" in output
        (workspace / file).unlink()
    assert len(workspace.computed()) == 2
    assert workspace.runs() == finished.runs()


def test_a_mistake_in_the_configuration_is_one_line_and_deletes_nothing(workspace, finished):
    shutil.copytree(finished / "results", workspace / "results", dirs_exist_ok=True)
    before = sorted((workspace / "results").rglob("*"))

    def refusal(*arguments, **options):
        output = workspace.snakemake(*arguments, fails=True, **options)
        assert "Traceback" not in output
        assert sorted((workspace / "results").rglob("*")) == before
        return output

    assert "(did you mean 'block_size'?)" in refusal("--config", "blocksize=1")
    assert "(did you mean 'tiny'?)" in refusal("--config", "experiments=tinny")
    workspace.experiment(workspace.text.replace("gap", "gpa"))
    for target in ["all", "prune"]:
        assert "tiny.yaml:8: 'a/b': unknown parameter 'gpa'" in refusal(target=target)
    for name in ["report", "collect"]:
        workspace.write(f"config/experiments/{name}.yaml", "")
        assert "rename the file" in refusal()
        (workspace / f"config/experiments/{name}.yaml").unlink()


@pytest.mark.parametrize("kilobytes", [70, 130])
def test_a_full_disk_loses_nothing(workspace, finished, kilobytes):
    """The workflow runs on a tiny private disk, and resumes from a copy of what it left there."""
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system allows no private mount")
    script = f"""
        mkdir disk && mount -t tmpfs -o size={kilobytes}k tmpfs disk || exit 0
        "$@"; status=$?
        cp -a disk/. . && exit $status"""
    output = workspace.snakemake(
        "--directory=disk",
        "--config",
        "block_size=1",
        under=[*private, "sh", "-c", script, "sh"],
        fails=True,
    )
    assert "No space left" in output
    workspace.snakemake()
    assert workspace.runs() == finished.runs()


def test_many_workers_on_a_cold_cache_and_a_read_only_install(workspace, finished, tmp_path):
    package = shutil.copytree(Path(herdlab.__file__).parent, tmp_path / "source/herdlab")
    installed = [package, *package.rglob("*")]
    for path in installed:
        path.chmod(0o555)
    workspace.env |= {"PYTHONPATH": str(package.parent), "HERDLAB_CACHE": str(tmp_path / "cold")}
    workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"  # root can write despite the modes
    workspace.snakemake(cores=6)
    assert workspace.runs() == finished.runs()
    assert {package, *package.rglob("*")} == set(installed)
    assert any((tmp_path / "cold").iterdir())
