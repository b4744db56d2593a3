"""Make a few runs and print them in full, so that two machines can be compared.

The runs of the reference must also equal their rows in results/NAME/runs.csv, which `make` writes.
"""

import csv
import hashlib
import sys
from pathlib import Path

import herdlab
from herdlab.experiments.jobs import describing
from herdlab.experiments.reading import experiment

SEED = 1
COLUMNS = "value", "evaluations", "generations", "solution"
# Every family of algorithms and every function of the two tables, and each kind of herding.
REFERENCE_CELLS = {
    "table1": [
        ("SA", "J5"),
        ("SA", "MS"),
        ("SA", "LA"),
        ("LS", "FP5"),
        ("LS", "EP"),
        ("LS", "SC"),
        ("PBIL", "SCs"),
        ("HEA-max", "NK"),
        ("HEA-min-p", "BQP"),
        ("HEA-spin-p", "NK"),
    ],
    "ga_pso": [
        ("GA", "Rastrigin"),
        ("GA-printed", "Sphere"),
        ("PSO", "Griewank"),
        ("PSO-printed", "Rosenbrock"),
    ],
}
OTHER_RUNS = [("cma_es", "rosenbrock", 10), ("hea_real", "rastrigin", 10), ("hea_plus", "nk", 40)]


def reference_rows(name: str) -> dict[tuple[str, str, int], dict[str, str]]:
    runs = Path("results", name, "runs.csv").read_bytes()
    checksum = Path("results/reference", name, "runs.sha256").read_text().strip()
    if hashlib.sha256(runs).hexdigest() != checksum:
        sys.exit(f"results/{name}/runs.csv is not the reference")
    rows = csv.DictReader(runs.decode().splitlines())
    return {(row["algorithm"], row["problem"], int(row["seed"])): row for row in rows}


def as_row(result: herdlab.Result) -> dict[str, str]:
    """In the notation of runs.csv, which keeps every bit of a number."""
    row = describing.row(SEED, result)
    return {column: str(row[column]) for column in COLUMNS}


def repeat_reference_runs(name: str) -> None:
    rows = reference_rows(name)
    cells = experiment.read(Path("config/experiments", f"{name}.yaml")).cells
    by_labels = {(cell.algorithm.entry.label, cell.problem.entry.label): cell for cell in cells}
    for labels in REFERENCE_CELLS[name]:
        cell, expected = by_labels[labels], rows[*labels, SEED]
        problem = herdlab.problem(cell.problem.name, **cell.problem.arguments)
        settings = cell.settings.model_dump(exclude_unset=True)
        found = as_row(herdlab.optimize(problem, cell.algorithm.model, seed=SEED, **settings))
        print(cell.label, found, flush=True)
        if not found.items() <= expected.items():
            sys.exit(f"{name}: {cell.label} gives {found}, but the reference has {expected}")


if __name__ == "__main__":
    for name in REFERENCE_CELLS:
        repeat_reference_runs(name)
    for algorithm, function, n in OTHER_RUNS:
        result = herdlab.optimize(herdlab.problem(function, n=n), algorithm, budget=5000, seed=SEED)
        print(f"{algorithm} on {function}", as_row(result), result.trace.tolist(), flush=True)
