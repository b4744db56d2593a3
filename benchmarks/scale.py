"""How planning and collecting grow with an experiment: python benchmarks/scale.py

The runs are short, so that the workflow's own cost shows. Times are of CPU, the least of three.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from herdlab import scaffold  # and no more: a child's peak memory starts from its parent's

RUNS = 20
ALGORITHMS = 10
SNAKEMAKE = ["-m", "snakemake", "--cores=1", "results/scale/runs.csv"]


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds of CPU and peak megabytes of a Python command."""
    trials = []
    for _ in range(3):
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {arguments}")
        trials.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(trials)


def fill_store(file: Path) -> None:
    """In one process, as a thousand workers would take minutes just to start."""
    from herdlab.experiments import experiment, plan, store, worker

    for cell in experiment.read(file).cells:
        worker.work(plan.job(cell), store.Block(cell.key, 0, RUNS - 1))


def row(problems: int) -> str:
    file = Path("config/experiments/scale.yaml")
    file.write_text(
        f"budget: 2000\nruns: {RUNS}\n"
        "algorithms:\n"
        f"  PBIL: {{name: pbil, sweep: {{population: {list(range(10, 10 + ALGORITHMS))}}}}}\n"
        "problems:\n"
        f"  BQP: {{name: bqp, n: 100, sweep: {{seed: {list(range(problems))}}}}}\n"
    )
    planning, _ = measure(*SNAKEMAKE, "--dry-run")
    subprocess.run([sys.executable, __file__, str(file)], check=True)
    subprocess.run([sys.executable, *SNAKEMAKE], check=True, capture_output=True)
    idle, _ = measure(*SNAKEMAKE)
    [summary] = Path(".snakemake/herdlab/plans").iterdir()
    collecting, megabytes = measure(
        "-m", "herdlab.experiments.collect", str(summary), "results/scale/runs.csv"
    )
    count = "import herdlab; print(len(herdlab.load('results/scale').traces))"
    points = int(subprocess.check_output([sys.executable, "-c", count]))
    return (
        f"| {ALGORITHMS * problems * RUNS:,} | {points:,} | {planning:.1f} s | {idle:.1f} s "
        f"| {collecting:.1f} s | {megabytes:.0f} MB |"
    )


def main() -> None:
    print("| Runs | Trace points | Plan | Nothing to do | Collect | Its peak memory |")
    print("|---:|---:|---:|---:|---:|---:|")
    for problems in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            scaffold.init(folder)
            os.chdir(folder)
            print(row(problems), flush=True)


if __name__ == "__main__":
    fill_store(Path(sys.argv[1])) if sys.argv[1:] else main()
