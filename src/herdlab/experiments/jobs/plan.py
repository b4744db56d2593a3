"""What the jobs are told: plain data, so that they need not read the experiment file again."""

import math
from typing import Any

from herdlab.core.checksums import value_checksum
from herdlab.experiments.reading.components import Component
from herdlab.experiments.reading.experiment import Cell, Experiment
from herdlab.experiments.reading.schema import ALGORITHM_SETTINGS, PROBLEM_SETTINGS
from herdlab.experiments.tracking.identity import libraries


def job(cell: Cell) -> dict[str, Any]:
    """For the worker, and for the rule that starts it."""
    for library, version in libraries(cell.algorithm.name, cell.problem.name).items():
        if version is None:
            raise ValueError(f"{cell.label} needs the package {library}: pip install {library}")
    return {
        "label": cell.label,
        "algorithm": {"name": cell.algorithm.name, "arguments": cell.algorithm.arguments},
        "problem": {"name": cell.problem.name, "arguments": cell.problem.arguments},
        "settings": cell.settings["parameters"],
        "downloads": [str(path) for path in cell.problem.urls],
        "estimate": _estimate(cell),
    }


def summary(experiment: Experiment) -> dict[str, Any]:
    """All that results/NAME depends on. With the machines, it becomes provenance.json."""
    algorithms, problems = {}, {}
    for cell in experiment.cells:
        algorithm, problem = cell.algorithm, cell.problem
        if algorithm.entry.label not in algorithms:
            algorithms[algorithm.entry.label] = _describe(algorithm, cell, ALGORITHM_SETTINGS)
        if problem.entry.label not in problems:
            problems[problem.entry.label] = _describe(problem, cell, PROBLEM_SETTINGS) | {
                "kind": problem.model.kind,
                "targets": problem.targets or None,
                "instance_sha256": problem.fingerprint["files"],
            }
    return {
        "name": experiment.name,
        "title": experiment.title,
        "description": experiment.description,
        "runs": experiment.runs,
        "algorithms": algorithms,
        "problems": problems,
        "cells": [
            {
                "algorithm": cell.algorithm.entry.label,
                "problem": cell.problem.entry.label,
                "key": cell.key,
                "sources": value_checksum([part["sources"] for part in _fingerprints(cell)]),
            }
            for cell in experiment.cells
        ],
    }


def _fingerprints(cell: Cell) -> list[dict[str, Any]]:
    return [cell.algorithm.fingerprint, cell.problem.fingerprint, cell.settings]


def _describe(component: Component, cell: Cell, settings: tuple[str, ...]) -> dict[str, Any]:
    return {
        "name": component.name,
        "parameters": component.model.model_dump(mode="json"),
        "sweep": component.entry.sweep,
        **{key: cell.settings["parameters"][key] for key in settings},
    }


def _estimate(cell: Cell) -> dict[str, float]:
    """Generous guesses for a scheduler, made without reading the instance."""
    settings, algorithm = cell.settings["parameters"], cell.algorithm.fingerprint["parameters"]
    file_bytes = sum(file.stat().st_size for file in cell.problem.model.files() if file.exists())
    n = cell.problem.fingerprint["parameters"].get("n") or max(100, 2 * math.isqrt(file_bytes))
    n *= settings["encoding"]["bits"] if settings["encoding"] else 1
    population = algorithm.get("population") or 100
    generations = math.inf if settings["generations"] is None else settings["generations"] + 1
    evaluations = min(settings["budget"] or math.inf, generations * population, 1e12)
    pairs = min(n, 20_000) ** 2  # herding and linkage learning keep a number for each pair
    in_python = ":" in cell.algorithm.name + cell.problem.name
    evaluation_seconds = 1e-6 + 2e-8 * n + 5e-10 * pairs + 2e-10 * file_bytes + 1e-4 * in_python
    return {
        "megabytes": 500 + (40 * file_bytes + 16 * pairs + 32 * population * n) / 1e6,
        "seconds_a_run": evaluations * evaluation_seconds,
    }
