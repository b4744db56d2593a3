"""An experiment as plain data, so that neither Snakemake nor a job has to read its file again."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from herdlab.experiments.jobs.estimate import estimate
from herdlab.experiments.reading import experiment
from herdlab.experiments.reading.components import ResolvedEntry
from herdlab.experiments.reading.experiment import Cell, Experiment
from herdlab.experiments.reading.schema import ExperimentError
from herdlab.experiments.tracking import identity, libraries
from herdlab.problems.parts.function import Function
from herdlab.settings import ALGORITHM_SETTINGS, PROBLEM_SETTINGS, Settings
from herdlab.users.files import file_of, is_reference


def plan(file: Path) -> dict[str, Any]:
    read = experiment.read(file)
    return {
        "summary": summary(read),
        "cells": [_instructions(cell, read) for cell in read.cells],
        "urls": {str(path): url for cell in read.cells for path, url in cell.problem.urls.items()},
        "sources": read.files.sources,
        "sources_of_every_key": list(map(str, identity.sources_of(Settings))),
    }


def _instructions(cell: Cell, read: Experiment) -> dict[str, Any]:
    """What the worker needs to make the cell's runs, and `packing.py` to share them out."""
    parts = cell.algorithm, cell.problem
    algorithm, problem = map(_with_absolute_paths, parts)
    references = [part["name"] for part in (algorithm, problem) if is_reference(part["name"])]
    inputs = {file: read.files.checksums[file] for part in parts for file in part.model.files()}
    inputs |= {file: identity.input_checksum(file) or "" for file in map(file_of, references)}
    is_function = isinstance(cell.problem.model, Function)
    return {
        "label": cell.label,
        "key": cell.key,
        "algorithm": algorithm,
        "problem": problem,
        "settings": cell.settings.model_dump(mode="json"),
        "kind": "bits" if cell.settings.encoding else cell.problem.model.kind,
        "references": references,
        "workers": (cell.problem.workers or read.workers) if is_function else 1,
        "inputs": {str(file.absolute()): state for file, state in inputs.items()},
        "libraries": libraries.versions(*(part.name for part in parts)),
        "downloads": [str(path) for path in cell.problem.urls],
        **estimate(cell.problem.model, cell.algorithm.model, cell.settings)._asdict(),
    }


def _with_absolute_paths(component: ResolvedEntry) -> dict[str, Any]:
    """Paths are made absolute, because users' code may change the working directory."""
    files = set(component.model.files())

    def placed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(placed, value))
        is_file = isinstance(value, str) and Path(value) in files
        return str(Path(value).absolute()) if is_file else value

    name = component.name
    if is_reference(name):
        name = f"{file_of(name)}:{name.rpartition(':')[2]}"
    return {"name": name, "arguments": {k: placed(v) for k, v in component.arguments.items()}}


def summary(read: Experiment) -> dict[str, Any]:
    """All that results/NAME depends on. With what the runs add, it becomes provenance.json."""
    algorithms: dict[str, Any] = {}
    problems: dict[str, Any] = {}
    for cell in read.cells:
        if cell.algorithm.entry.label not in algorithms:
            described = _describe(cell.algorithm, cell, ALGORITHM_SETTINGS)
            algorithms[cell.algorithm.entry.label] = described
        if cell.algorithm is read.cells[0].algorithm:
            _add_problem(problems, cell)
    return {
        "name": read.name,
        "title": read.title,
        "description": read.description,
        "runs": read.runs,
        "first_seed": read.first_seed,
        "algorithms": algorithms,
        "problems": problems,
        "cells": [
            {
                "algorithm": cell.algorithm.entry.label,
                "problem": cell.problem.entry.label,
                "instance": cell.problem.entry.instance,
                "key": cell.key,
                "sources": cell.sources,
            }
            for cell in read.cells
        ],
    }


def _add_problem(problems: dict[str, Any], cell: Cell) -> None:
    problem, entry = cell.problem, cell.problem.entry
    about = _describe(problem, cell, PROBLEM_SETTINGS)
    own = {"parameters": about["parameters"], "instance_sha256": problem.fingerprint["files"]}
    about |= own | {
        "kind": problem.model.kind,
        "targets": problem.targets or None,
        "target_setting": about["target"],
        "instances": {} if entry.instance else None,
    }
    whole = problems.setdefault(entry.label, about)
    if entry.instance:  # the class itself keeps what its instances have in common
        whole["instances"][entry.instance] = own
        shared = whole["parameters"].items()
        whole["parameters"] = {k: v for k, v in shared if own["parameters"].get(k) == v}
        files = own["instance_sha256"]
        whole["instance_sha256"] = [file for file in whole["instance_sha256"] if file in files]


def _describe(component: ResolvedEntry, cell: Cell, settings: tuple[str, ...]) -> dict[str, Any]:
    return {
        "name": component.name,
        "parameters": identity.as_json(component.model.model_dump()),
        "sweep": identity.as_json(component.entry.sweep),
        **cell.settings.model_dump(mode="json", include=set(settings)),
    }


if __name__ == "__main__":
    # The arguments are taken away, as a user's file may parse them when it is imported.
    answer, experiment_file = Path(sys.argv.pop()).absolute(), Path(sys.argv.pop())
    try:
        answer.write_text(json.dumps(plan(experiment_file)))
    except ExperimentError as error:
        answer.write_text(json.dumps(str(error)))
    os._exit(0)  # without waiting for threads that a user's file has started
