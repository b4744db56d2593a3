"""How planning and collecting grow with an experiment: python benchmarks/scale.py

The runs are short, so that the workflow's own cost shows. Times are of CPU, the least of three.
"""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Cost, command, header, row

from herdlab import scaffold  # and no more: a child's peak memory starts from its parent's

RUNS = 20
ALGORITHMS = 10
SNAKEMAKE = ["-m", "snakemake", "--cores=1", "results/scale/runs.csv"]


def least(*arguments: str) -> Cost:
    return min(command(sys.executable, *arguments) for _ in range(3))


def fill_store(file: Path) -> None:
    """In one process, as a thousand workers would take minutes just to start."""
    from herdlab.experiments.jobs import plan, worker
    from herdlab.experiments.reading import experiment
    from herdlab.experiments.storage import store

    for cell in experiment.read(file).cells:
        worker.work(plan.job(cell), store.Block(cell.key, 0, RUNS - 1))


def measure(problems: int) -> None:
    file = Path("config/experiments/scale.yaml")
    file.write_text(
        f"budget: 2000\nruns: {RUNS}\n"
        "algorithms:\n"
        f"  PBIL: {{name: pbil, sweep: {{population: {list(range(10, 10 + ALGORITHMS))}}}}}\n"
        "problems:\n"
        f"  BQP: {{name: bqp, n: 100, sweep: {{seed: {list(range(problems))}}}}}\n"
    )
    planning = least(*SNAKEMAKE, "--dry-run")
    command(sys.executable, __file__, file)
    command(sys.executable, *SNAKEMAKE)
    idle = least(*SNAKEMAKE)
    [plan] = Path(".snakemake/herdlab/plans").iterdir()
    collect = least(
        "-m", "herdlab.experiments.storage.collect", str(plan), "results/scale/runs.csv"
    )
    count = "import herdlab; print(len(herdlab.load('results/scale').traces))"
    points = float(subprocess.check_output([sys.executable, "-c", count]))
    runs = ALGORITHMS * problems * RUNS
    row(f"{runs:,}", [points, planning.cpu, idle.cpu, collect.cpu, collect.megabytes])


def main() -> None:
    header("Runs", ["Trace points", "Plan, s", "Nothing to do, s", "Collect, s", "Its peak, MB"])
    for problems in (10, 100):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            scaffold.init(".")
            measure(problems)


if __name__ == "__main__":
    fill_store(Path(sys.argv[1])) if sys.argv[1:] else main()
