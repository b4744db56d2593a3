"""Which edits give a cell a new key, and so a new computation."""

from pathlib import Path

import pytest

from herdlab.experiments.tracking import libraries
from herdlab.experiments.tracking.behaviour import behaviour_checksum

TEXT = """\
budget: 100
runs: 2
algorithms:
  SA: {name: annealing}
  GA: {name: ga, population: 10}
problems:
  File: {name: maxsat, path: a.cnf}
  Own: {name: own.py:ones, n: 8, maximize: true,
        inputs: [first.txt, second.txt, tables, parts/*.dat]}
"""
FILES = {
    "a.cnf": "p cnf 2 1\n1 2 0\n",
    "own.py": "import own_helper\ndef ones(x):\n    return own_helper.K * x.sum()\n",
    "own_helper.py": "K = 1\n",
    "first.txt": "1",
    "second.txt": "2",
    "tables/deep/a.txt": "1",
    "parts/a.dat": "1",
}


@pytest.fixture
def renewed(read):
    """The labels of the cells that have a new key after the edits."""

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    write(FILES)
    before = {cell.key for cell in read(TEXT).cells}
    assert len(before) == 4

    def renewed(text=TEXT, files=None):
        write(files or {})
        return {cell.label for cell in read(text).cells if cell.key not in before}

    return renewed


def test_what_decides_no_result_changes_no_key(renewed):
    assert not renewed(files=FILES | {"parts/notes.txt": ""})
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
        ({"tables/deep/a.txt": "2"}, "Own"),
        ({"tables/new.txt": ""}, "Own"),
        ({"parts/b.dat": ""}, "Own"),
        ({"first.txt": "2", "second.txt": "1"}, "Own"),
    ],
)
def test_an_edited_file_renews_its_cells(renewed, files, problem):
    assert renewed(files=files) == {f"SA on {problem}", f"GA on {problem}"}


def test_another_numba_renews_every_cell(renewed, monkeypatch):
    monkeypatch.setattr(libraries, "version", lambda name: "0")
    assert len(renewed()) == 4


SOURCE = """
class Model:
    "Doc."
    size: int = Field(3, description="The size.")

    @field_validator("size")
    def _is_odd(cls, size):
        return refuse_even(size)

    def search(self, x):
        check_shape(x, "one")
        if x < 0:
            hint = "negative"
            raise ValueError(f"x is {hint}")
        if x > 9:
            self.best = 9
            raise Finished
        for y in x:
            return y + 1
        raise KeyError("empty")

def check_shape(x, name) -> None:
    assert x.ndim == 1
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        *[(word, "other", False) for word in ("Doc.", "The size", "refuse_even", "negative")],
        *[(word, "other", False) for word in ("x is", "ndim")],
        ('"one"', '"two"', False),
        ("Field(3", "Field(5", True),
        ("x < 0", "x < 1", True),
        ("y + 1", "y + 2", True),
        ("best", "worst", True),
    ],
)
def test_messages_and_validation_are_no_part_of_a_sources_behaviour(old, new, matters):
    before, after = (behaviour_checksum(t.encode()) for t in (SOURCE, SOURCE.replace(old, new)))
    assert old in SOURCE and (before != after) == matters


OWN = """
import herdlab, pathlib
f = lambda *x, **named: 0

class Own(herdlab.Problem):
    path: pathlib.Path
    def build(self): ...
"""


@pytest.mark.parametrize(
    "entry",
    [
        "own.py:f, maximize: true, n: 2, sweep: {args.cap: [.inf, -.inf, .nan, null]}",
        "own.py:f, maximize: true, sweep: {variables: [{a: &x [1, 2], b: *x}, {b: *x, a: *x}]}",
        "own.py:Own, instances: [a.ini, twin.ini]",
    ],
)
def test_entries_that_users_code_can_tell_apart_share_no_runs(read, entry):
    for name in "own.py", "a.ini", "twin.ini":
        Path(name).write_text(OWN)
    head = "budget: 9\nruns: 1\nalgorithms: {R: {name: random_search}}\n"
    cells = read(head + "problems: {P: {name: " + entry + "}}").cells
    assert len({cell.key for cell in cells}) == len(cells) > 1
