"""Projects in which the tests run Snakemake as a user would."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

import herdlab
from herdlab import scaffold
from herdlab.experiments.storage import store

TINY = Path(__file__).with_name("tiny.yaml").read_text(encoding="utf-8")
# These variables would hide faults: lines of a log that are out of order, and stale bytecode.
UNSET = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")


class Workspace:
    """A project whose only experiment is `tiny`, in a folder with an awkward name."""

    def __init__(self, parent, empty_project, python):
        self.folder = shutil.copytree(empty_project, parent / "mes expériences")
        self.python = python
        self.env = {name: text for name, text in os.environ.items() if name not in UNSET}
        self.experiment(TINY)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def experiment(self, text):
        self.text = textwrap.dedent(text)
        self.write("config/experiments/tiny.yaml", text)

    def sample(self, problems, runs=1, budget=1):
        """Write an experiment in which random search maximises each problem on four bits."""
        entries = {label: entry | {"n": 4, "maximize": True} for label, entry in problems.items()}
        settings = {"budget": budget, "runs": runs, "algorithms": {"R": {"name": "random_search"}}}
        self.experiment(json.dumps(settings | {"problems": entries}))

    def sample_functions(self, names, **settings):
        """The same for the function `f` of each file NAME.py."""
        self.sample({name: {"name": f"{name}.py:f"} for name in names}, **settings)

    def start(self, *arguments, target="results/tiny/runs.csv", cores=2, under=()):
        """Start Snakemake in a process group of its own, optionally `under` another command."""
        return subprocess.Popen(
            [*under, self.python, "-m", "snakemake", target, f"--cores={cores}", *arguments],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            process_group=0,
        )

    def snakemake(self, *arguments, fails=False, **options):
        """Run Snakemake, check whether it has failed, and return what it has printed."""
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def stored(self):
        """Every intact run in the store, as its cell's key, its seed and the time it was made."""
        return {
            (file.parent.name, run.row["seed"], run.origin["time"])
            for file in self.folder.glob("results/.store/*/*.runs")
            for run in store._read(file)
        }

    def computed(self, *arguments, **options):
        """Run the workflow, and return the seeds of the runs that it made."""
        before = self.stored()
        self.snakemake(*arguments, **options)
        return sorted(seed for _, seed, _ in self.stored() - before)

    def recomputed(self, *arguments, **options):
        """Run the workflow, and return the problems on which it made runs."""
        before = self.stored()
        self.snakemake(*arguments, **options)
        keys = {key for key, _, _ in self.stored() - before}
        cells = self.results().provenance["cells"]
        return {cell["problem"] for cell in cells if cell["key"] in keys}

    def results(self):
        return herdlab.load(self / "results/tiny")

    def values(self):
        """The values of the runs, as a list for each problem."""
        return self.results().runs.groupby("problem").value.agg(list).to_dict()

    def runs(self):
        return (self / "results/tiny/runs.csv").read_bytes()


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    scaffold.init(folder)
    for shipped in folder.glob("config/experiments/*"):
        shipped.unlink()
    (folder / "config/config.yaml").write_text("experiments: []")  # which stands for all of them
    return folder


@pytest.fixture
def workspace(tmp_path, empty_project, warm_python):
    return Workspace(tmp_path, empty_project, warm_python)


@pytest.fixture(scope="session")
def finished(tmp_path_factory, empty_project, warm_python):
    """An undisturbed run of the tiny experiment, which tests only read."""
    workspace = Workspace(tmp_path_factory.mktemp("finished"), empty_project, warm_python)
    workspace.snakemake()
    return workspace
