"""What the workflow itself costs: python benchmarks/scale.py

The runs are short, so that planning, starting jobs and collecting show. Times are of CPU.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Cost, command, header, row

from herdlab import scaffold  # nothing larger, as a child's peak memory includes ours

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores=2", "results/scale/runs.csv"]
STORED = Path("results/scale")
INSTRUCT = """
from pathlib import Path
from herdlab.experiments.jobs.project import Invocation, Project

step = Project({}, Path("config/experiments")).collecting("scale", Invocation())
print(step.write_instructions(Path()))
"""


@contextlib.contextmanager
def experiment(text: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        scaffold.init(".")
        Path("config/experiments/scale.yaml").write_text(text)
        yield


def from_scratch() -> Cost:
    """With herdlab's own kernels compiled, which a first pass sees to."""
    command(*SNAKEMAKE)
    shutil.rmtree("results")
    return command(*SNAKEMAKE)


def collecting() -> Cost:
    instructions = subprocess.check_output([sys.executable, "-c", INSTRUCT], text=True).strip()
    return command(sys.executable, "-m", "herdlab.experiments.storage.collect", instructions)


def seconds_optimising() -> float:
    total = f"import herdlab; print(herdlab.load('{STORED}').timings.seconds.sum())"
    return float(subprocess.check_output([sys.executable, "-c", total]))


def measure(label: str, text: str) -> None:
    with experiment(text):
        whole, collect = from_scratch(), collecting()
        stored = (STORED / "details.npz").stat().st_size / 2**20
        cells = [whole.cpu, seconds_optimising(), command(*SNAKEMAKE).cpu, collect.cpu]
        row(label, [*cells, stored, collect.megabytes])


def swaps(most: int, sizes: int) -> str:
    return f"""
        budget: 2000
        runs: 5
        algorithms:
          Swaps: {{name: examples/swaps.py:Swaps, sweep: {{most: {list(range(1, most + 1))}}}}}
        problems:
          LABS: {{name: labs, sweep: {{n: {list(range(30, 30 + sizes))}}}}}
    """


CLASSES = """
    budget: 20000
    runs: 5
    algorithms: {SA: {name: annealing}, HEA: {name: hea}}
    problems: {NK: {name: nk, instances: 15}, BQP: {name: bqp, instances: 15}}
"""
MANY_RUNS = f"""
    budget: 2000
    runs: 20
    algorithms: {{PBIL: {{name: pbil, sweep: {{population: {list(range(10, 20))}}}}}}}
    problems: {{BQP: {{name: bqp, instances: 100}}}}
"""
RECORDS = """
    generations: 2000
    runs: 40
    algorithms: {PSO: {name: pso, record: positions}}
    problems: {Sphere: {name: sphere, n: 30}}
"""
CASES = {
    "1 cell of `examples/swaps.py`": swaps(1, 1),
    "40 such cells": swaps(4, 10),
    "2 algorithms on 2 classes of 15 instances": CLASSES,
    "20,000 runs in 1,000 cells": MANY_RUNS,
    "40 runs with large records": RECORDS,
}

if __name__ == "__main__":
    columns = ["Whole, s", "Optimising, s", "Nothing to do, s", "Collecting, s"]
    header("Experiment", [*columns, "Stored, MB", "Collecting's peak, MB"])
    for label, text in CASES.items():
        if not sys.argv[1:] or any(word in label for word in sys.argv[1:]):
            measure(label, text)
