"""Gather an experiment's runs from the store into results/NAME.

A workflow runs this once for each experiment, so it does without pandas, which is slow to import.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.core.checksums import file_checksum
from herdlab.experiments.storage import archive, store
from herdlab.experiments.storage.layout import (
    DETAILS,
    PROVENANCE,
    RESULT_FILES,
    RESULTS,
    RUNS,
    STORE,
)
from herdlab.experiments.storage.output import write_rows, write_text
from herdlab.experiments.tracking import receipts
from herdlab.experiments.tracking.dependencies import Dependencies, Present

_FACTS = ("n", "maximize", "optimum", "target")  # what a run has found out about its instance
_OPTIONAL_COLUMNS = ("instance", "noisy", "standard_error", "failures")


def collect(summary: dict[str, Any], epochs: list[int], state: str) -> None:
    """The arguments come from `Project`. If any run is missing, nothing is written."""
    present, problems = Present.in_job(), summary["problems"]
    seeds = range(summary["first_seed"], summary["first_seed"] + summary["runs"])
    runs: list[store.StoredRun] = []
    rows = []
    for cell, epoch in zip(summary["cells"], epochs, strict=True):
        found = store.find(STORE / cell["key"], epoch, present)
        if not found.runs.keys() >= set(seeds):
            raise ValueError(f"{cell['algorithm']} on {cell['problem']}: {_why_missing(found)}")
        runs += [found.runs[seed] for seed in seeds]
        labels = {column: cell[column] for column in ("algorithm", "problem", "instance")}
        rows += [labels | found.runs[seed].row for seed in seeds]
        problem = problems[cell["problem"]]
        (problem["instances"] or {"": problem})[cell["instance"]].update(runs[-1].problem)
    for problem in problems.values():
        if problem["instances"]:
            problem |= {fact: _common(problem["instances"], fact) for fact in _FACTS}

    machines = {json.dumps(run.machine): run.machine for run in runs}
    provenance = {"herdlab": version("herdlab"), "machines": list(machines.values()), **summary}
    with receipts.renewing("collect", summary["name"], state, RESULT_FILES) as used:
        _save(RESULTS / summary["name"], rows, runs, provenance | {"used": _publishable(runs)})
        used |= _present_states(runs, present)


def _save(
    folder: Path,
    rows: list[dict[str, Any]],
    runs: list[store.StoredRun],
    provenance: dict[str, Any],
) -> None:
    """Write the three files. Each has the checksum of the one before, so a mixture is noticed."""
    columns = [c for c in rows[0] if c not in _OPTIONAL_COLUMNS or any(row[c] for row in rows)]
    write_rows([columns, *([row[column] for column in columns] for row in rows)], folder / RUNS)
    whole = {"format": archive.FORMAT, **provenance, "runs_sha256": file_checksum(folder / RUNS)}
    write_text(json.dumps(whole, indent=1, ensure_ascii=False) + "\n", folder / PROVENANCE)
    details: dict[str, Any] = {
        "seconds": np.array([run.seconds for run in runs]),
        "trace": [run.trace for run in runs],
        "trace_length": np.array([len(run.trace) for run in runs]),
    }
    for row, run in enumerate(runs):
        details |= {f"record/{row}/{name}": array for name, array in run.records.items()}
    header = {"provenance_sha256": file_checksum(folder / PROVENANCE)}
    archive.write(folder / DETAILS, header, details)


def _why_missing(found: store.Found) -> str:
    if not found.changed:
        return "runs are missing from results/.store: run the workflow again"
    names = ", ".join(sorted(name.replace(":", " ", 1) for name in found.changed)[:5])
    return f"changed after a run had used it: {names}. Run the workflow again"


def _common(instances: dict[str, dict[str, Any]], fact: str) -> Any:
    values = {instance[fact] for instance in instances.values()}
    return values.pop() if len(values) == 1 else None


def _publishable(runs: list[store.StoredRun]) -> Dependencies:
    """What the runs used, without environment variables, whose checksums could betray a secret."""
    used = {name: state for run in runs for name, state in run.used.items()}
    kinds = ("file:", "folder:", "package:")
    return {name: used[name] for name in sorted(used) if name.startswith(kinds) and used[name]}


def _present_states(runs: list[store.StoredRun], present: Present) -> Dependencies:
    """What the runs used, as it is here and now.

    The runs may come from other machines and folders. But all of them are valid now, so they stay
    valid for as long as these states do not change.
    """
    origins = {(name, run.origin.get("project")): run.origin for run in runs for name in run.used}
    places = (place for (name, _), made in origins.items() for place in present.places(name, made))
    return {name: present.state(name) for name in places}


if __name__ == "__main__":
    try:
        collect(**json.loads(Path(sys.argv[1]).read_bytes()))
    except ValueError as error:
        sys.exit(str(error))
