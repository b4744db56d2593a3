"""What untidy code depends on, without a workflow around it."""

import shutil
import subprocess
import sys

import pytest

from herdlab.experiments.tracking import rewritten
from herdlab.experiments.tracking.dependencies import Present, origin, package_state
from herdlab.experiments.tracking.observations import Observations

OBSERVED = """
import runpy
from pathlib import Path
from herdlab.experiments.tracking import hooks

with hooks.observing(Path("log").absolute(), Path.cwd(), [Path("log").absolute()]):
    runpy.run_path("mine.py")
"""
CALLS = """
import json, os, subprocess, time
for call in range(3):
    {}
    time.sleep(0.02)  # longer than a tick of the file system's clock
"""
# One evaluation, the files that are there before, and the one of them that is an input.
CASES = {
    "cd": ("os.system('cd sim && sh run.sh')", {"sim/run.sh": "true"}, "sim/run.sh"),
    "glob": ("os.system('cat data/*.txt')", {"data/a.txt": "1"}, "data/a.txt"),
    "home": ("os.system('cat ~/k.txt')", {"home/k.txt": "1"}, "home/k.txt"),
    "variable": ("os.system('cat $HOME/k.txt')", {"home/k.txt": "1"}, "home/k.txt"),
    "chmod": ("os.chmod('k.sh', 0o755); os.system('./k.sh')", {"k.sh": "true"}, "k.sh"),
    "shell's chmod": ("os.system('chmod +x k.sh && ./k.sh')", {"k.sh": "true"}, "k.sh"),
    "access": ("os.access('flag', os.R_OK)", {"flag": ""}, "flag"),
    "glob of one file": ("__import__('glob').glob('flag')", {"flag": ""}, "flag"),
    "awaited answer": (
        "os.path.exists(f'{call}.out') or os.system(f'sh k.sh {call}'); open(f'{call}.out')",
        {"k.sh": "echo 1 > $1.out"},
        "k.sh",
    ),
    "old answer": (
        "os.path.exists('out'); os.system(f'sh k.sh {call}'); open('out')",
        {"k.sh": "echo $1 > out", "out": "old"},
        "k.sh",
    ),
    "passing copy": (
        "os.system('cp -p k.sh copy'); os.system('sh copy'); os.system('rm copy')",
        {"k.sh": "true"},
        "k.sh",
    ),
    "listed answers": (
        "open('k'); open('set/b', 'w'); os.listdir('set'); os.remove('set/b')",
        {"k": "", "set/a": ""},
        "k",
    ),
    "globbed answers": (
        "os.system(f'sh k.sh {call}'); os.system('cat *.out; rm *.out')",
        {"k.sh": "echo 1 > $1.out"},
        "k.sh",
    ),
}


def observe(project, evaluation, files):
    for name, text in (files | {"mine.py": CALLS.format(evaluation)}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    (project / "log").unlink(missing_ok=True)
    subprocess.run([sys.executable, "-c", OBSERVED], cwd=project, check=True)
    return Observations([project / "log"], Present(project))


@pytest.mark.parametrize("case", CASES)
def test_only_an_edit_of_the_input_outdates_a_run(case, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    evaluation, files, name = CASES[case]
    seen = observe(tmp_path, evaluation, files)
    used, made = seen.dependencies(), origin(tmp_path)
    Present(tmp_path).note_products(seen.products())
    assert Present(tmp_path).changed(used, made) == []
    (tmp_path / name).write_text("edited")
    assert Present(tmp_path).changed(used, made) == [f"file:{name}"]


def test_a_shells_variables_and_globs_are_followed(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_K", "1")
    seen = observe(tmp_path, "os.system('echo ${MY_K} data/*')", {"data/a": ""})
    used = seen.dependencies()
    monkeypatch.setenv("MY_K", "2")
    (tmp_path / "data/b").touch()
    assert Present(tmp_path).changed(used, origin(tmp_path)) == ["folder:data/*", "variable:MY_K"]


@pytest.mark.parametrize(
    "evaluation",
    [
        "old = json.load(open('p.json')); json.dump(old | {'x': call}, open('p.json', 'w'))",
        "file = open('p.json', 'r+'); file.read(); file.write(' '); file.close()",
    ],
)
def test_a_file_that_runs_rewrite_outdates_them_when_someone_else_does(evaluation, tmp_path):
    def run():
        rewritten.begin(tmp_path)
        seen, present = observe(tmp_path, evaluation, {}), Present(tmp_path)
        used = present.with_rewritten(seen.dependencies(), seen.updated(), "mine")
        rewritten.end(tmp_path, Present(tmp_path).rewritten_files())
        return used

    def is_current(used):
        return not Present(tmp_path).changed(used, origin(tmp_path, "mine"))

    (tmp_path / "p.json").write_text('{"k": 1}')
    first, second = run(), run()
    assert is_current(first) and is_current(second)
    (tmp_path / "p.json").write_text('{"k": 2}')
    assert not is_current(first)
    third = run()
    assert is_current(third) and not is_current(first)
    (tmp_path / "p.json").unlink()
    assert is_current(third)


@pytest.mark.parametrize("move", [shutil.copytree, shutil.move])
def test_files_beside_a_project_move_with_it(move, tmp_path):
    old, new = tmp_path / "old/study", tmp_path / "new/study"
    used = observe(old, "open('../k'), os.listdir('../set')", {"../k": "1", "../set/a": ""})
    used, made = used.dependencies(), origin(old)
    move(old.parent, new.parent)
    assert Present(new).changed(used, made) == []
    (new / "../k").write_text("2")
    (new / "../set/b").touch()
    assert len(Present(new).changed(used, made)) == 2


def test_a_project_moves_away_from_files_that_it_names_in_full(tmp_path):
    old, new = tmp_path / "study", tmp_path / "far/study"
    used = observe(old, f"open('{tmp_path}/k')", {"../k": "1"}).dependencies()
    shutil.move(old, new)
    assert Present(new).changed(used, origin(old)) == []
    (tmp_path / "k").write_text("2")
    assert Present(new).changed(used, origin(old))


def test_a_package_built_here_counts_with_its_compiled_code(tmp_path, monkeypatch):
    (about := tmp_path / "tool.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tool\nVersion: 1")
    (about / "direct_url.json").write_text("{}")
    monkeypatch.syspath_prepend(tmp_path)
    found = set()
    for digest in "ab":
        (about / "RECORD").write_text(f"tool/fast.so,sha256={digest},1")
        found.add(package_state("tool"))
    assert len(found) == 2


def test_a_source_that_was_compiled_on_import_may_be_edited_during_the_run(tmp_path):
    files = {"sim.c": "1", "sim": "old"}
    observe(tmp_path, "call or os.system('cat sim.c > sim')", files)
    (tmp_path / "sim.c").write_text("2")
    used = Observations([tmp_path / "log"], Present(tmp_path)).dependencies()
    assert Present(tmp_path).changed(used, origin(tmp_path)) == ["file:sim.c"]
    assert "file:sim" not in used
