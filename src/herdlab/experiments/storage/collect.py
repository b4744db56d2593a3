"""Gather an experiment's runs from the store into results/NAME."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from herdlab.experiments.storage import results, store
from herdlab.experiments.tracking import receipts
from herdlab.experiments.tracking.dependencies import Present

_FACTS = ("n", "maximize", "optimum", "target")


def collect(order: dict[str, Any], folder: Path) -> None:
    """`order` is written by `Project`. If any run is missing, nothing is written."""
    about, present = order["summary"], Present.in_job()
    seeds = range(about["first_seed"], about["first_seed"] + about["runs"])
    runs: list[store.Run] = []
    rows = []
    for cell, epoch in zip(about["cells"], order["epochs"], strict=True):
        found = store.find(store.FOLDER / cell["key"], epoch, present)
        if not found.runs.keys() >= set(seeds):
            raise ValueError(f"{cell['algorithm']} on {cell['problem']}: {_why_missing(found)}")
        runs += [found.runs[seed] for seed in seeds]
        labels = {column: cell[column] for column in ("algorithm", "problem", "instance")}
        rows += [labels | found.runs[seed].row for seed in seeds]
        problem = about["problems"][cell["problem"]]
        (problem["instances"] or {"": problem})[cell["instance"]].update(runs[-1].problem)
    for problem in about["problems"].values():
        if problem["instances"]:
            problem |= {fact: _common(problem["instances"], fact) for fact in _FACTS}

    machines = {json.dumps(run.machine): run.machine for run in runs}
    used = {name: state for run in runs for name, state in run.used.items()}
    provenance = {"herdlab": version("herdlab"), "machines": list(machines.values()), **about}
    outputs = [folder / name for name in results.FILES]
    receipt = receipts.path("collect", folder.name)
    receipt.unlink(missing_ok=True)
    results.save(folder, _table(rows), runs, provenance | {"used": _for_readers(used)})
    # As all of them hold now, their present states stand for the runs of every machine.
    origins = {(name, run.origin.get("project")): run.origin for run in runs for name in run.used}
    places = (place for (name, _), made in origins.items() for place in present.places(name, made))
    receipts.write(receipt, order["state"], {name: present.state(name) for name in places}, outputs)


def _why_missing(found: store.Found) -> str:
    if not found.changed:
        return "runs are missing from results/.store: run the workflow again"
    names = ", ".join(sorted(name.replace(":", " ", 1) for name in found.changed)[:5])
    return f"changed after a run had used it: {names}. Run the workflow again"


def _common(instances: dict[str, dict[str, Any]], fact: str) -> Any:
    values = {instance[fact] for instance in instances.values()}
    return values.pop() if len(values) == 1 else None


def _for_readers(used: dict[str, Any]) -> dict[str, Any]:
    """Without variables, as results get published and a checksum can give a short secret away."""
    kinds = ("file:", "folder:", "package:")
    return {name: used[name] for name in sorted(used) if name.startswith(kinds) and used[name]}


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Columns that say nothing in this experiment are left out."""
    table = pd.DataFrame(rows)
    optional = ("instance", "noisy", "standard_error", "failures")
    return table.drop(columns=[name for name in optional if not table[name].any()])


if __name__ == "__main__":
    try:
        collect(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]).parent)
    except ValueError as error:
        sys.exit(str(error))
