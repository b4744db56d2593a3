"""Functions that are slow, noisy or failing, through the workflow."""

import os
import signal
import time

import herdlab

SLOW = """
import os, random, time

SCALE = float(open("scale.txt").read())

def f(x):
    time.sleep(0.02)
    with open("calls", "a") as calls:
        calls.write(f"{os.getpid()}\\n")
    return SCALE * x.sum() + NOISE
"""
EXPERIMENT = """
budget: 60
runs: 1
algorithms:
  GA: {name: ga, population: 10}
problems:
  Slow: {name: slow.py:f, n: 30, maximize: true}
"""


def calls(workspace):
    return (workspace / "calls").read_text().split() if (workspace / "calls").exists() else []


def kill_after(count, workspace):
    (workspace / "calls").unlink(missing_ok=True)
    process = workspace.start()
    while len(calls(workspace)) < count and process.poll() is None:
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


def test_a_killed_run_resumes_unless_what_it_used_has_changed(workspace):
    workspace.write("slow.py", SLOW.replace("NOISE", "random.random()"))
    workspace.write("scale.txt", "1")
    workspace.experiment(EXPERIMENT)
    kill_after(40, workspace)
    workspace.snakemake()
    assert 60 <= len(calls(workspace)) <= 61
    resumed = workspace.runs()
    workspace.snakemake("--forceall")
    assert workspace.runs() == resumed

    workspace.write("scale.txt", "2")
    kill_after(40, workspace)
    workspace.write("scale.txt", "-1")
    workspace.snakemake()
    assert workspace.values()["Slow"][0] < 0
    assert not [
        file for file in workspace.folder.glob("results/.store/*/*") if file.suffix != ".runs"
    ]


def test_workers_are_the_jobs_threads_and_change_no_result(workspace):
    workspace.write("slow.py", SLOW.replace("NOISE", "int(open('late.txt').read())"))
    workspace.write("scale.txt", "1")
    workspace.write("late.txt", "0")
    workspace.experiment(EXPERIMENT)
    workspace.snakemake()
    alone = workspace.values()["Slow"][0]

    workspace.experiment(EXPERIMENT + "workers: 2")
    assert workspace.computed() == []
    (workspace / "calls").unlink()
    for shift in 100, 200:  # the second time, only the workers have read the file
        workspace.write("late.txt", str(shift))
        workspace.snakemake()
        assert workspace.values()["Slow"] == [alone + shift]
    assert len(set(calls(workspace))) >= 4


def test_the_settings_for_difficult_functions_reach_the_table(workspace):
    workspace.write(
        "hard.py",
        """
        def noisy(rate, mode, rng):
            return rate + rng.normal()

        def fails(x, k):
            return k / int(x[0])
        """,
    )
    workspace.experiment("""
        budget: 200
        runs: 1
        algorithms:
          GA: {name: ga, population: 10}
        problems:
          Noisy:
            name: hard.py:noisy
            maximize: false
            noisy: true
            variables: {rate: {low: 0.1, high: 1}, mode: [a, b]}
          Fails: {name: hard.py:fails, n: 3, maximize: true, on_failure: worst, start: "011",
                  sweep: {args.k: [4]}}
          Timed: {name: labs, n: 30, budget: null, seconds: 0.05}
    """)
    workspace.snakemake()
    noisy, fails, timed = workspace.results().runs.itertuples()
    variables = {"rate": {"low": 0.1, "high": 1}, "mode": ["a", "b"]}
    problem = herdlab.problem(
        f"{workspace / 'hard.py'}:noisy", maximize=False, noisy=True, variables=variables
    )
    twin = herdlab.optimize(problem, "ga", population=10, budget=200)
    assert (noisy.value, noisy.standard_error) == (twin.value, twin.standard_error)
    assert noisy.noisy and '"mode": ' in noisy.solution
    assert (fails.value, fails.noisy) == (4, False) and fails.failures > 0
    assert timed.evaluations > 0 and workspace.results().problems["Timed"]["seconds"] == 0.05
