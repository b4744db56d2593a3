"""Whatever a user's code reads, imports or starts, an edit of it reruns that cell and no other."""

import json
import os

import nbformat

import herdlab

SCRIPT = "import subprocess, sys\nf = lambda x: float(subprocess.check_output({}))"
# A case: its files, in which `f` gives 1, and the edits after which it gives 2.
CASES = {
    "data": ({"data.py": "f = lambda x: int(open('k.txt').read())", "k.txt": "1"}, {"k.txt": "2"}),
    "library": (
        {"library.py": "import numpy\nK = numpy.loadtxt('l.txt')\nf = lambda x: K", "l.txt": "1"},
        {"l.txt": "2"},
    ),
    "folder": (
        {"folder.py": "import os\nf = lambda x: len(os.listdir('set'))", "set/a": ""},
        {"set/b": ""},
    ),
    "pattern": (
        {"pattern.py": "import glob\nf = lambda x: len(glob.glob('*.dat'))", "a.dat": ""},
        {"b.dat": ""},
    ),
    "absent": ({"absent.py": "import os\nf = lambda x: 1 + os.path.exists('flag')"}, {"flag": ""}),
    "program": (
        {"program.py": SCRIPT.format("'sh ./k.sh', shell=True"), "k.sh": "echo 1"},
        {"k.sh": "echo 2"},
    ),
    "script": (
        {
            "script.py": SCRIPT.format("[sys.executable, 'sim/run.py']"),
            "sim/run.py": "import model\nprint(model.K)",
            "sim/model.py": "K = open('sim/k.txt').read()",
            "sim/k.txt": "1",
        },
        {"sim/k.txt": "2"},
    ),
    "inserted": (
        {
            "inserted.py": "import sys\nsys.path.insert(0, 'far')\nfrom away import f",
            "far/away.py": "f = lambda x: 1",
        },
        {"far/away.py": "f = lambda x: 2"},
    ),
    "dynamic": (
        {
            "dynamic.py": "import importlib\nf = lambda x: importlib.import_module('la' + 'te').K",
            "late.py": "K = 1",
        },
        {"late.py": "K = 2"},
    ),
    "capital": (
        {"capital.py": "from lib import Model\nf = lambda x: Model.K", "lib/Model.py": "K = 1"},
        {"lib/Model.py": "K = 2"},
    ),
    "swapped": (
        {
            "swapped.py": "import one, two\nf = lambda x: one.K",
            "one.py": "K = 1",
            "two.py": "K = 2",
        },
        {"one.py": "K = 2", "two.py": "K = 1"},
    ),
    "alias": (
        {"alias.py": "from impl import A as f", "impl.py": "A = lambda x: 1\nB = lambda x: 2"},
        {"alias.py": "from impl import B as f"},
    ),
    "optional": (
        {
            "optional.py": "try:\n    from local import K\nexcept ImportError:\n    K = 1\n"
            "f = lambda x: K"
        },
        {"local.py": "K = 2"},
    ),
    "cached": (
        {
            "cached.py": "from numba import njit\nfrom base import g\n"
            "@njit(cache=True)\ndef f(x):\n    return g()",
            "base.py": "from numba import njit\nK = int(open('c.txt').read())\n"
            "@njit(cache=True)\ndef g():\n    return K",
            "c.txt": "1",
        },
        {"c.txt": "2"},
    ),
    "package": (
        {
            "package.py": "import tool\nf = lambda x: tool.K",
            "site-packages/tool.py": "K = 1",
            "site-packages/tool.dist-info/METADATA": "Name: tool\nVersion: 1",
            "site-packages/tool.dist-info/RECORD": "tool.py,,",
        },
        {
            "site-packages/tool.py": "K = 2.0",
            "site-packages/tool.dist-info/METADATA": "Name: tool\nVersion: 2",
        },
    ),
    "moves": (
        {
            "moves.py": "import os\nos.chdir('in')\nf = lambda x: int(open('k.txt').read())",
            "in/k.txt": "1",
        },
        {"in/k.txt": "2"},
    ),
    "pool": (
        {
            "pool.py": "import multiprocessing as mp\n"
            "def g(_):\n    return int(open('p.txt').read())\n"
            "def f(x):\n    with mp.get_context('spawn').Pool(1) as pool:\n"
            "        return pool.map(g, [0])[0]",
            "p.txt": "1",
        },
        {"p.txt": "2"},
    ),
    "variable": ({"variable.py": "import os\nf = lambda x: int(os.getenv('MY_K', 1))"}, {}),
}
# It reads only what it has written, or what a program has written for it.
WRITER = """
import os, subprocess, tempfile, uuid
from pathlib import Path

os.makedirs("out", exist_ok=True)

def f(x):
    with open("calls.log", "a") as log:
        log.write("called")
    Path("out", uuid.uuid4().hex).write_text(Path("calls.log").read_text())
    os.listdir("out"), dict(os.environ)
    subprocess.run(f"date +%N > made{os.getpid()}.txt; date +%N >> times.txt", shell=True)
    Path(f"made{os.getpid()}.txt").read_text()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run("echo 1 > result", shell=True, cwd=folder)
        return int(Path(folder, "result").read_text())
"""


def experiment(problems, runs=1, budget=1):
    entries = {name: {"name": f"{name}.py:f", "n": 4, "maximize": True} for name in problems}
    algorithms = {"R": {"name": "random_search"}}
    return json.dumps(
        {"budget": budget, "runs": runs, "algorithms": algorithms, "problems": entries}
    )


def test_an_edit_of_anything_that_a_run_used_reruns_its_cell_alone(workspace):
    search_path = [str(workspace / "site-packages"), workspace.env.get("PYTHONPATH")]
    workspace.env["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))

    def write(files):
        for name, text in files.items():
            workspace.write(name, text)
            os.utime(workspace / name, (1e9, 1e9))  # so that no cache can go by the time

    write({name: text for files, _ in CASES.values() for name, text in files.items()})
    write({"writer.py": WRITER})
    workspace.experiment(experiment([*CASES, "writer"]))
    workspace.snakemake()
    expected = {name: [1] for name in [*CASES, "writer"]}
    assert workspace.values() == expected

    for names in list(CASES)[::2], list(CASES)[1::2]:
        for name in names:
            write(CASES[name][1])
        workspace.env |= {"MY_K": "2"} if "variable" in names else {"OTHER": "2"}
        assert workspace.recomputed() == set(names)
        expected |= {name: [2] for name in names}
        assert workspace.values() == expected
    assert "Nothing to be done" in workspace.snakemake()
    assert not list(workspace.folder.rglob("*.nb[ic]"))

    write(CASES["data"][0])  # going back finds the old runs
    assert workspace.recomputed() == set()
    assert workspace.values()["data"] == [1]


def test_what_a_run_writes_itself_is_no_input(workspace):
    workspace.write("writer.py", WRITER)
    workspace.experiment(experiment(["writer"], runs=4, budget=3))
    workspace.snakemake()
    assert "Nothing to be done" in workspace.snakemake()
    used = workspace.results().provenance["used"]
    assert [name for name in used if name.startswith("file:") and "file:/" not in name] == [
        "file:writer.py"
    ]


MEMO = """
import json, pathlib

def f(x):
    file, key = pathlib.Path("memo.json"), str(x)
    memo = json.loads(file.read_text())
    if key not in memo:
        file.write_text(json.dumps(memo | {key: int(x.sum())}))
    return x.sum()
"""


def test_a_memo_on_disk_is_no_input_even_of_runs_that_only_read_it(workspace):
    workspace.write("memo.py", MEMO)
    workspace.write("memo.json", "{}")
    workspace.experiment(experiment(["memo"], runs=20))  # of 16 points
    assert workspace.computed(cores=1) == list(range(20))
    assert "Nothing to be done" in workspace.snakemake()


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

SOURCES = {
    "numpy": np.random.rand, "python": random.random, "numba": compiled, "module": rng.random,
    "old": old.randn, "nested": simulator.rng.random, "unseeded": fresh.random,
    "local": lambda: np.random.default_rng().random(),
}
for name, draw in SOURCES.items():
    globals()[name + "_f"] = lambda x, draw=draw: OFFSET + draw()

def every(x):
    return OFFSET + sum(draw() for draw in SOURCES.values())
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
    workspace.experiment(experiment(["draws", "counts", "holds"], runs=3))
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
    def ask(*ways):
        entry = {"name": "rude.py:f", "n": 4, "maximize": True}
        problems = {how: entry | {"args": {"how": how}} for how in ways}
        workspace.experiment(experiment([]).replace("{}", json.dumps(problems)))

    for name, text in {"rude.py": RUDE, "1.txt": "1", "2.txt": "2"}.items():
        workspace.write(name, text)
    ask("raises", "closes", "forks", "cached", "cached too", "served", "served too")
    echo, summary = workspace.snakemake(cores=1, fails=True).split("These failed")
    assert "the real cause" in echo.split("From logs/")[1]
    assert "R on raises, seed 0: ValueError: the real cause" in summary
    assert summary.count("R on ") == 1 and len(workspace.stored()) == 6
    ask("cached too", "served too")
    workspace.write("2.txt", "3")
    workspace.snakemake(cores=1)
    assert workspace.values() == {"cached too": [3], "served too": [3]}


def test_tidy_code_is_imported_and_compiled_once_for_all_its_cells(workspace):
    workspace.write("examples/swaps.py", (workspace / "examples/swaps.py").read_text() + PROCESS)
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


PROCESS = """
import os

class Noted(Swaps):
    def search(self, evaluator):
        print("process", os.getpid())
        super().search(evaluator)
"""


# It stands in for the cells of the shipped notebook, which take seconds to draw their figures.
PAGE = """
import pathlib, wording
for name in "figures/one.png", "statistics/one.csv":
    pathlib.Path(folder, name).touch()
print(wording.TEXT)
"""


def test_a_page_follows_its_notebooks_modules_and_replaces_what_is_deleted(workspace, tmp_path):
    notebook = nbformat.read(workspace / "notebooks/experiment.ipynb", as_version=4)
    parameters = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    notebook.cells = [*parameters, nbformat.v4.new_code_cell(PAGE)]
    nbformat.write(notebook, workspace / "notebooks/experiment.ipynb")
    workspace.write("wording.py", "TEXT = 'first words'")
    workspace.experiment(experiment([]).replace("{}", '{"P": {"name": "onemax", "n": 9}}'))
    (long := tmp_path / ("long" * 40)).mkdir()
    workspace.env["TMPDIR"] = str(long)
    page = workspace / "results/tiny/index.html"
    workspace.snakemake(target="tiny")
    assert "first words" in page.read_text()

    workspace.write("wording.py", "TEXT = 1 / 0")
    assert "ZeroDivisionError" in workspace.snakemake(target="tiny", fails=True).split("These")[-1]
    assert "first words" in page.read_text()

    workspace.write("wording.py", "TEXT = 'other words'")
    workspace.snakemake(target="tiny")
    assert "other words" in page.read_text()
    assert "Nothing to be done" in workspace.snakemake(target="tiny")

    for folder, rule in [
        ("figures", "render"),
        ("statistics", "render"),
        ("iohprofiler", "export"),
    ]:
        file = next(filter(os.path.isfile, (page.parent / folder).rglob("[!.]*")))
        file.rename(tmp_path / "aside")
        assert rule in workspace.snakemake("--dry-run", target="tiny")
        (tmp_path / "aside").rename(file)
    file.unlink()
    workspace.snakemake(target="tiny")
    assert file.exists()
