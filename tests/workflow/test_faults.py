"""Kills, crashes, full disks and edits during a run never lose or corrupt a result."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import herdlab

WITH_OWN_FUNCTION = """
budget: 50
runs: 2
algorithms:
  SA: {name: annealing}
problems:
  Own: {name: f.py:f, n: 4, maximize: true}
  LA: {name: labs, n: 10}
"""
WORKING = "def f(x):\n    return x.sum()"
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
        before = len(workspace.stored())
        process = workspace.start("--config", "block_size=1")
        if kill % 3:  # two kills in three come after a new run is stored, on any machine
            wait_for(lambda before=before: len(workspace.stored()) > before, process)
        time.sleep(rng.uniform(0, 0.1 if kill % 3 else 1))
        with contextlib.suppress(ProcessLookupError):
            # Every other kill spares the jobs, which then run beside the next Snakemake.
            (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -signal.SIGKILL), process.stdout.read()
        process.stdout.close()
        if (workspace / "results/tiny/runs.csv").exists():
            assert workspace.runs() == finished.runs()
        if process.returncode:
            kill += 1
        else:  # the workflow finished before the kill, so start it afresh
            shutil.rmtree(workspace / "results", ignore_errors=True)
    workspace.snakemake()
    assert workspace.runs() == finished.runs()
    assert len(workspace.results().runs) == 18


NINTH_FAILS = """
import ctypes, os, pathlib, sys
import herdlab

class Fragile(herdlab.Algorithm):
    how: str

    def search(self, evaluator):
        print("noise\\n" * 20000)
        if evaluator.seed == 8 and CONDITION:
            eval(self.how)
        evaluator.score(evaluator.new_point())
"""
FAILURES = {
    "1 / 0": "ZeroDivisionError: division by zero",
    "ctypes.string_at(0)": "the process was ended by SIGSEGV",
    "os.kill(os.getpid(), 9)": "the process was ended by SIGKILL",
    "os._exit(0)": "the process exited with status 0",
    "sys.exit(0)": "the code called sys.exit(0)",
}


def test_a_failure_in_the_ninth_of_ten_seeds_is_named_and_costs_one_run(workspace):
    fault = "'broken' in os.listdir(os.open('.', 0))"  # herdlab cannot observe this listing
    workspace.write("mine.py", NINTH_FAILS.replace("CONDITION", fault))
    workspace.write("broken", "")
    workspace.experiment(f"""
        budget: 5
        runs: 10
        algorithms:
          A: {{name: mine.py:Fragile, sweep: {{how: {list(FAILURES)}}}}}
        problems:
          P: {{name: onemax, n: 4}}
    """)
    output = workspace.snakemake(fails=True, cores=1)
    summary = output.split("These failed")[1]
    for how, cause in FAILURES.items():
        assert f"A (how={how}) on P, seed 8: {cause}" in summary
    assert output.count("noise") < 50
    log = (workspace / summary.split("log: ")[1].split()[0]).read_text()
    assert log.count('mine.py", line 10') == 3  # two tracebacks, and the segfault's
    assert len(workspace.stored()) == 9 * len(FAILURES)
    assert not (workspace / "results/tiny/runs.csv").exists()

    (workspace / "broken").unlink()
    assert workspace.computed() == [8] * len(FAILURES)


def test_a_cell_that_always_fails_is_given_up_and_costs_no_other(workspace):
    workspace.experiment(WITH_OWN_FUNCTION.replace("runs: 2", "runs: 9"))
    workspace.write("f.py", "def f(x):\n    return 1 / 0")
    summary = workspace.snakemake(fails=True, cores=1).split("These failed")[1]
    assert "Own, seeds 0, 1, 2: ZeroDivisionError" in summary
    assert "LA" not in summary
    workspace.write("f.py", WORKING)
    assert workspace.recomputed() == {"Own"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("import math\nmath.sqrt(-1)", 'f.py", line 2'),
        ("import sys\nsys.exit(0)", "f.py:2: exits with 0"),
        ("import os\nos._exit(0)", "ended its import with exit status 0"),
    ],
)
def test_a_file_that_fails_or_exits_on_import_fails_the_workflow(workspace, text, said):
    workspace.experiment(WITH_OWN_FUNCTION)
    workspace.write("f.py", text)
    assert said in workspace.snakemake(fails=True, target="verify")


def test_a_failed_forced_run_keeps_the_results_and_a_forced_one_never_mixes(workspace):
    """The function reads k.txt in a way that herdlab cannot observe, so only forcing helps."""
    workspace.write(
        "f.py", "import os\ndef f(x):\n    return int(os.popen('ls | grep ^k | xargs cat').read())"
    )
    workspace.write("k.txt", "1")
    four = WITH_OWN_FUNCTION.replace("runs: 2", "runs: 4").replace("budget: 50", "budget: 2")
    workspace.experiment(four)
    workspace.snakemake()
    before = workspace.runs()

    workspace.write("k.txt", "not a number")
    workspace.snakemake("--forceall", fails=True)
    assert workspace.runs() == before
    assert workspace.recomputed() == set()

    workspace.write("k.txt", "2")
    workspace.experiment(four.replace("runs: 4", "runs: 2"))
    workspace.snakemake("--forcerun", "run_block")
    workspace.experiment(four)
    assert workspace.computed() == [2, 2, 3, 3]
    assert workspace.values()["Own"] == [2] * 4


def test_data_edited_during_a_run_is_never_collected(workspace):
    workspace.experiment(WITH_OWN_FUNCTION.replace("budget: 50", "budget: 2"))
    workspace.write("k.txt", "1")
    waits = "os.system('touch started; until test -e ./$(echo go); do sleep 0.05; done')"
    workspace.write("f.py", f"import os\nK = int(open('k.txt').read())\nf = lambda x: K + {waits}")
    process = workspace.start(cores=1)
    try:
        wait_for((workspace / "started").exists, process)
        workspace.write("k.txt", "2")
    finally:
        (workspace / "go").touch()
    assert "changed after a run had used it: file k.txt" in process.communicate()[0]
    workspace.snakemake()
    assert workspace.values()["Own"] == [2, 2]


def test_an_edit_or_a_second_snakemake_during_a_run_is_refused(workspace):
    workspace.experiment(WITH_OWN_FUNCTION)
    workspace.write("f.py", WAITING)
    process = workspace.start()
    try:
        wait_for((workspace / "started").exists, process)
        assert "another Snakemake is running" in workspace.snakemake(fails=True)
        workspace.write("f.py", WORKING)
    finally:
        (workspace / "go").touch()
    assert "has changed since this job was planned" in process.communicate()[0]
    assert len(workspace.stored()) == 2  # those of LA


def test_a_damaged_run_is_computed_again_and_no_other(workspace, finished):
    shutil.copytree(finished / "results/.store", workspace / "results/.store")
    cut, flipped, *_ = sorted(workspace.folder.glob("results/.store/*/*.runs"))
    cut.write_bytes(cut.read_bytes()[:-9])
    flipped.write_bytes(flipped.read_bytes().replace(b"seed", b"seee", 1))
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


def test_a_full_disk_loses_nothing(workspace, finished):
    """One private disk fills up before the first job, and one while runs are stored.

    The workflow then resumes from copies of what it has left on them.
    """
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system allows no private mount")
    script = """
        mkdir -p small small-results/results
        mount -t tmpfs -o size=70k tmpfs small
        mount -t tmpfs -o size=12k tmpfs small-results/results
        "$@" --directory=small --config block_size=1 > small.log 2>&1 && exit 1
        "$@" --directory=small-results > small-results.log 2>&1 && exit 1
        cp -a small early
        cp -a small-results late"""
    # The usual servers cannot see the private disks.
    servers = f"WARM_SERVERS={tempfile.mkdtemp(dir=workspace.env['WARM_SERVERS'])}"
    under = [*private, "env", servers, "sh", "-ec", script, "sh"]
    workspace.snakemake(under=under)
    assert any(file.stat().st_size for file in workspace.folder.glob("late/results/.store/*/*"))
    for log, copy in [("small.log", "early"), ("small-results.log", "late")]:
        assert "No space left" in (workspace / log).read_text("utf-8")
        workspace.snakemake(f"--directory={copy}")
        assert (workspace / copy / "results/tiny/runs.csv").read_bytes() == finished.runs()


def test_several_jobs_on_a_cold_cache_and_a_read_only_install(workspace, tmp_path):
    workspace.experiment("""
        budget: 50
        runs: 2
        algorithms:
          R: {name: random_search}
        problems:
          P: {name: onemax, n: 20}
    """)
    workspace.snakemake()
    expected = workspace.runs()
    shutil.rmtree(workspace / "results")

    package = shutil.copytree(Path(herdlab.__file__).parent, tmp_path / "source/herdlab")
    installed = [package, *package.rglob("*")]
    for path in installed:
        path.chmod(0o555)
    workspace.python = sys.executable
    workspace.env |= {"PYTHONPATH": str(package.parent), "HERDLAB_CACHE": str(tmp_path / "cold")}
    workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"  # root can write despite the modes
    assert workspace.computed("--config", "block_size=1") == [0, 1]
    assert workspace.runs() == expected
    assert {package, *package.rglob("*")} == set(installed)
    assert any((tmp_path / "cold").iterdir())
