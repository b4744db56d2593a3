"""Users' code may keep state, draw random numbers or misbehave, and affects no other run."""

import herdlab

RANDOM = """
import random
import numpy as np
from numba import njit

np.random.seed(42)
random.seed(1)
rng, fresh, old = np.random.default_rng(0), np.random.default_rng(), np.random.RandomState(3)
OFFSET = np.random.rand() + fresh.random()

class Simulator:
    def __init__(self):
        self.rng = random.Random(5)

simulator = Simulator()

@njit
def compiled():
    return np.random.rand()

GENERATORS = {
    "numpy": np.random.rand, "python": random.random, "numba": compiled, "module": rng.random,
    "old": old.randn, "nested": simulator.rng.random, "unseeded": fresh.random,
    "local": lambda: np.random.default_rng().random(),
}
for name, draw in GENERATORS.items():
    globals()[name + "_f"] = lambda x, draw=draw: OFFSET + draw()

def every(x):
    return OFFSET + sum(draw() for draw in GENERATORS.values())
"""
COUNTING = """
import functools, itertools, os
calls, ticks = [], (i for i in itertools.count())

class Counter:
    count = 0

@functools.cache
def first(_=None):
    return os.urandom(1)

def f(x):
    calls.append(x)
    Counter.count += 1
    os.environ["CALLS"] = os.environ.get("CALLS", "") + "x"
    return len(calls) + Counter.count + next(ticks) + len(os.environ["CALLS"])
"""


def test_runs_depend_on_their_seed_alone(workspace):
    workspace.write("draws.py", RANDOM + "f = every")
    workspace.write("counts.py", COUNTING)
    workspace.write("holds.py", "log = open('log', 'a')\n" + COUNTING)
    workspace.sample_functions(["draws", "counts", "holds"], runs=3)
    workspace.snakemake(cores=1)
    together, values = workspace.runs(), workspace.values()
    assert values["counts"] == values["holds"] == [3, 3, 3]
    workspace.snakemake("--forceall", "--config", "block_size=1")
    assert workspace.runs() == together

    def in_python(name):
        problem = herdlab.problem(f"{workspace / 'draws.py'}:{name}", n=4, maximize=True)
        return [
            herdlab.optimize(problem, "random_search", budget=1, seed=s).value for s in range(3)
        ]

    assert in_python("f") == values["draws"]
    for name in ["numpy", "python", "numba", "module", "old", "nested", "unseeded", "local"]:
        found = in_python(f"{name}_f")
        assert len(set(found)) == 3 and found == in_python(f"{name}_f")


RUDE = """
import argparse, functools, multiprocessing, os, pathlib, sys
argparse.ArgumentParser().parse_args()

@functools.lru_cache(1)
def read(name):
    return int(pathlib.Path(name).read_text())

read("1.txt")

def f(x, how):
    if how == "raises":
        raise ValueError("\\nthe real cause")
    if how == "closes":
        sys.stdout.close()
    if how == "forks":
        os.wait() if os.fork() else sys.exit()
    if how.startswith("cached"):
        return read("2.txt")
    if how.startswith("served"):
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            return int(pool.apply(pathlib.Path("2.txt").read_text))
    return 1
"""


def test_rude_code_harms_no_other_cell_of_its_job(workspace):
    def misbehave(*ways):
        workspace.sample({how: {"name": "rude.py:f", "args": {"how": how}} for how in ways})

    for name, text in {"rude.py": RUDE, "1.txt": "1", "2.txt": "2"}.items():
        workspace.write(name, text)
    misbehave("raises", "closes", "forks", "cached", "cached too", "served", "served too")
    echo, summary = workspace.snakemake(cores=1, fails=True).split("These failed")
    assert "the real cause" in echo.split("From logs/")[1]
    assert "R on raises, seed 0: ValueError: the real cause" in summary
    assert summary.count("R on ") == 1 and len(workspace.stored()) == 6
    misbehave("cached too", "served too")
    workspace.write("2.txt", "3")
    workspace.snakemake(cores=1)
    assert workspace.values() == {"cached too": [3], "served too": [3]}


PRINTS_ITS_PROCESS = """
import os

class Noted(Swaps):
    def search(self, evaluator):
        print("process", os.getpid())
        super().search(evaluator)
"""


def test_tidy_code_is_imported_and_compiled_once_for_all_its_cells(workspace):
    workspace.write(
        "examples/swaps.py", (workspace / "examples/swaps.py").read_text() + PRINTS_ITS_PROCESS
    )
    workspace.experiment("""
        budget: 50
        runs: 3
        algorithms:
          Mine: {name: examples/swaps.py:Noted}
        problems:
          P: {name: onemax, sweep: {n: [8, 9, 10]}}
    """)
    workspace.snakemake(cores=1)
    [log] = workspace.folder.glob("logs/run/*/*.log")
    processes = [line for line in log.read_text().splitlines() if line.startswith("process")]
    assert (len(processes), len(set(processes))) == (9, 1)
