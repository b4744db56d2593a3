"""Which edits give a cell a new key, and so a new computation."""

from pathlib import Path

import pytest

from herdlab.core.sources import with_imports
from herdlab.experiments.tracking import identity

TEXT = """\
budget: 100
runs: 2
algorithms:
  SA: {name: annealing}
  GA: {name: ga, population: 10}
problems:
  File: {name: maxsat, path: a.cnf}
  Own: {name: own.py:ones, n: 8, maximize: true, inputs: [first.txt, second.txt]}
"""
FILES = {
    "a.cnf": "p cnf 2 1\n1 2 0\n",
    "own.py": "import own_helper\ndef ones(x):\n    return own_helper.K * x.sum()\n",
    "own_helper.py": "K = 1\n",
    "first.txt": "1",
    "second.txt": "2",
}


@pytest.fixture
def renewed(read):
    """The labels of the cells that have a new key after the edits."""

    def write(files):
        for name, text in files.items():
            Path(name).write_text(text)

    write(FILES)
    before = {cell.key for cell in read(TEXT).cells}
    assert len(before) == 4

    def renewed(text=TEXT, files=None):
        write(files or {})
        return {cell.label for cell in read(text).cells if cell.key not in before}

    return renewed


def test_what_decides_no_result_changes_no_key(renewed):
    assert not renewed(files=FILES)
    assert not renewed(TEXT.replace("SA:", "Other:").replace("runs: 2", "runs: 9\ntitle: T"))
    assert not renewed(TEXT.replace("budget: 100", "budget: 1e2\nmask: false"))
    assert not renewed(TEXT.replace("a.cnf", "b.cnf, targets: [1]"), {"b.cnf": FILES["a.cnf"]})


def test_a_parameter_renews_its_cells(renewed):
    assert renewed(TEXT.replace("population: 10", "population: 12")) == {"GA on File", "GA on Own"}
    assert renewed(TEXT.replace("a.cnf", "a.cnf, budget: 99")) == {"SA on File", "GA on File"}
    for setting in ["mask: true", "noise: 1", "target: 3", "generations: 5"]:
        assert len(renewed(TEXT + setting)) == 4


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.cnf": "p cnf 2 1\n1 -2 0\n"}, "File"),
        ({"own.py": FILES["own.py"].replace("*", "+")}, "Own"),
        ({"own_helper.py": "K = 2\n"}, "Own"),
        ({"first.txt": "2", "second.txt": "1"}, "Own"),
    ],
)
def test_an_edited_file_renews_its_cells(renewed, files, problem):
    assert renewed(files=files) == {f"SA on {problem}", f"GA on {problem}"}


def test_another_numba_renews_every_cell(renewed, monkeypatch):
    monkeypatch.setattr(identity, "_version", lambda name: "0")
    assert len(renewed()) == 4


@pytest.mark.parametrize(
    ("call", "source"), [("problem('labs')", "labs.py"), ("herd(a, b, 9)", "greedy.py")]
)
def test_what_a_users_file_calls_in_herdlab_is_among_its_sources(call, source):
    for text, reached in (f"import herdlab\nherdlab.{call}", True), ("import herdlab", False):
        Path("own.py").write_text(text)
        assert (source in {path.name for path in with_imports(Path("own.py"))}) == reached
