"""After a change, the workflow makes the runs that it affects, and no others."""

import re
import shutil
import sys
from pathlib import Path

import herdlab

SMALL = """
budget: 50
runs: 2
algorithms:
  SA: {name: annealing}
problems:
  A: {name: labs, n: 10}
  B: {name: jump, n: 10, gap: 2}
"""
OWN_ALGORITHM = """
import herdlab
import numpy as np

class Constant(herdlab.Algorithm):
    def search(self, evaluator):
        evaluator.score(np.full(evaluator.n, 0, np.uint8))
"""


def test_only_what_is_new_is_computed(workspace):
    workspace.experiment(SMALL)
    assert workspace.computed() == [0, 0, 1, 1]
    first = workspace.runs()

    workspace.experiment(SMALL.replace("runs: 2", "runs: 5") + "  C: {name: labs, n: 11}")
    assert workspace.computed("--config", "block_size=3") == [0, 1, *sorted([2, 3, 4] * 3)]

    head, a, b, _ = SMALL.rsplit("\n", 3)
    workspace.experiment("\n".join([head, b, a.replace("A:", "Z:")]))
    assert workspace.computed() == []
    assert workspace.results().runs.problem.tolist() == ["B", "B", "Z", "Z"]

    # Back to the first state, in another place, without Snakemake's own records.
    workspace.folder = workspace.folder.rename(workspace.folder.with_name("moved"))
    shutil.rmtree(workspace / ".snakemake")
    workspace.experiment(SMALL)
    assert workspace.computed() == []
    assert workspace.runs() == first

    (workspace / "config/experiments/tiny.yaml").touch()
    assert "Nothing to be done" in workspace.snakemake()
    assert "Cells deleted: 1" in workspace.snakemake(target="prune")
    assert workspace.computed("--forcerun", "collect") == []


def test_experiments_share_their_cells(workspace):
    workspace.experiment(SMALL)
    workspace.write("config/experiments/more runs.yml", SMALL.replace("runs: 2", "runs: 3"))
    assert workspace.computed("--forcerun", "results/more runs/runs.csv") == [0, 0, 1, 1, 2, 2]
    assert len(herdlab.load(workspace / "results/more runs").runs) == 6


def test_an_edited_file_of_the_user_reruns_its_cells_alone(workspace):
    workspace.write("mine.py", OWN_ALGORITHM)
    workspace.write("f.py", "def f(x):\n    return 1 + x.sum()")
    workspace.write("a.cnf", "p cnf 2 2\n1 0\n2 0")
    workspace.experiment("""
        budget: 50
        runs: 1
        algorithms:
          SA: {name: annealing}
          Mine: {name: mine.py:Constant}
        problems:
          F: {name: f.py:f, n: 2, maximize: true}
          File: {name: maxsat, path: a.cnf}
    """)
    assert len(workspace.computed()) == 4
    assert workspace.values()["F"] == [3, 1]

    workspace.write("f.py", "def f(x):\n    return 2 + x.sum()")
    assert len(workspace.computed()) == 2
    assert workspace.values()["F"] == [4, 2]

    workspace.write("mine.py", OWN_ALGORITHM.replace(", 0,", ", 1,"))
    assert len(workspace.computed()) == 2
    assert workspace.values()["File"] == [2, 2]

    workspace.write("a.cnf", "p cnf 2 2\n1 0\n-2 0")
    assert len(workspace.computed()) == 2
    assert workspace.values()["File"] == [2, 1]


def test_an_edited_kernel_reruns_its_cells_alone(workspace, tmp_path):
    package = shutil.copytree(Path(herdlab.__file__).parent, tmp_path / "source/herdlab")
    workspace.experiment(SMALL)
    workspace.snakemake()
    workspace.env["PYTHONPATH"] = str(package.parent)
    workspace.python = sys.executable

    def edit(name):
        with (package / name).open("a") as source:
            source.write("EDITED = True\n")

    for source in package.rglob("*.py"):
        source.touch()
    jump = package / "problems/jump.py"
    jump.write_text(jump.read_text().replace('"""', '"""Reworded. ', 1) + "# and a comment\n")
    edit("algorithms/pbil.py")
    assert "Nothing to be done" in workspace.snakemake()
    edit("problems/jump.py")
    assert workspace.recomputed() == {"B"}
    edit("core/random.py")  # on which every kernel depends, so the runs are only planned
    planned = workspace.snakemake("--dry-run", "--config", "block_size=1")
    assert re.search(r"^run_block +4$", planned, re.MULTILINE)


def test_a_class_computes_only_its_new_instances_and_each_row_is_what_optimize_gives(workspace):
    text = SMALL + "  NK: {name: nk, n: 12, instances: 2}\nfirst_seed: 1000"
    workspace.experiment(text)
    workspace.snakemake()
    workspace.experiment(text.replace("instances: 2", "instances: 3"))
    assert workspace.computed() == [1000, 1001]

    results = workspace.results()
    assert results.runs.instance.tolist() == ["", "", "", "", "0", "0", "1", "1", "2", "2"]
    assert (results.problems["NK"]["n"], results.problems["A"]["instances"]) == (12, None)
    for row in results.runs.query("problem == 'NK'").itertuples():
        problem = herdlab.problem("nk", n=12, seed=int(row.instance))
        assert herdlab.optimize(problem, "annealing", budget=50, seed=row.seed).value == row.value
