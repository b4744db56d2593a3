"""Whatever a user's code reads, imports or starts, an edit of it reruns that cell and no other."""

import os

SCRIPT = "import subprocess, sys\nf = lambda x: float(subprocess.check_output({}))"
# Each case has the files with which its function `f` returns 1, and the edits that make it 2.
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
# This function reads only files that it has written itself, or that its programs have written.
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


def test_an_edit_of_anything_that_a_run_used_reruns_its_cell_alone(workspace):
    search_path = [str(workspace / "site-packages"), workspace.env.get("PYTHONPATH")]
    workspace.env["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))

    def write(files):
        for name, text in files.items():
            workspace.write(name, text)
            os.utime(workspace / name, (1e9, 1e9))  # an edit must show without a newer time

    write({name: text for files, _ in CASES.values() for name, text in files.items()})
    write({"writer.py": WRITER})
    workspace.sample_functions([*CASES, "writer"])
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
    workspace.sample_functions(["writer"], runs=4, budget=3)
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
    workspace.sample_functions(["memo"], runs=20)  # there are only 16 points, so some recur
    assert workspace.computed(cores=1) == list(range(20))
    assert "Nothing to be done" in workspace.snakemake()
