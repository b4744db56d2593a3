"""A plan is remembered only while nothing that decides it can have changed."""

from pathlib import Path

import pytest

from herdlab.experiments.jobs import plan, planning
from herdlab.experiments.tracking import libraries

TEXT = "budget: 9\nruns: 1\nalgorithms: {R: {name: random_search}}\nproblems: {P: {name: onemax}}"
FILE = Path("e.yaml")


@pytest.fixture
def is_read(monkeypatch):
    """Whether the file has to be read to get its plan, which must equal a fresh one."""
    monkeypatch.setenv("HERDLAB_CACHE", "cache")
    fresh, calls = plan.plan, []
    monkeypatch.setattr(plan, "plan", lambda file: calls.append(file) or fresh(file))

    def is_read(file=FILE):
        calls.clear()
        assert planning.plan_of(file) == fresh(file)
        return bool(calls)

    FILE.write_text(TEXT)
    assert [is_read(), is_read()] == [True, False]
    return is_read


def test_an_edit_a_new_name_or_another_library_gives_a_new_plan(is_read, monkeypatch):
    FILE.write_text(TEXT.replace("9", "8"))
    assert is_read()
    assert is_read(FILE.rename("other.yaml"))
    monkeypatch.setattr(libraries, "version", lambda name: "0")
    assert is_read(Path("other.yaml"))


def test_a_plan_that_depends_on_other_files_is_not_remembered(is_read):
    FILE.write_text(TEXT.replace("onemax", "maxsat, path: '*.cnf'"))
    for name in "a.cnf", "b.cnf":
        Path(name).write_text("p cnf 1 1\n1 0\n")
        assert is_read()


def test_a_damaged_entry_is_computed_again(is_read):
    for entry in Path("cache/memo").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert [is_read(), is_read()] == [True, False]
