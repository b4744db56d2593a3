import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import herdlab
from herdlab import scaffold
from herdlab.experiments.storage import store

TINY = Path(__file__).with_name("tiny.yaml").read_text(encoding="utf-8")


class Workspace:
    """A project whose only experiment is `tiny`, in a folder with an awkward name."""

    def __init__(self, parent):
        self.folder = parent / "mes expériences"
        scaffold.init(self.folder)
        for shipped in self.folder.glob("config/experiments/*"):
            shipped.unlink()
        self.write("config/config.yaml", "experiments: []")  # all that there are
        # Unbuffered output would hide faults in the order of a log's lines.
        self.env = {name: text for name, text in os.environ.items() if name != "PYTHONUNBUFFERED"}
        self.experiment(TINY)

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def experiment(self, text):
        self.text = textwrap.dedent(text)
        self.write("config/experiments/tiny.yaml", text)

    def start(self, *arguments, target="results/tiny/runs.csv", cores=2, under=()):
        return subprocess.Popen(
            [*under, sys.executable, "-m", "snakemake", target, f"--cores={cores}", *arguments],
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )

    def snakemake(self, *arguments, fails=False, **options):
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
        return self.results().runs.groupby("problem").value.agg(list).to_dict()

    def runs(self):
        return (self / "results/tiny/runs.csv").read_bytes()


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """An undisturbed run of the tiny experiment, which tests only read."""
    workspace = Workspace(tmp_path_factory.mktemp("finished"))
    workspace.snakemake()
    return workspace
