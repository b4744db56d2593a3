"""The only reader of results/NAME, which `collect.py` writes."""

import io
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from herdlab.core.checksums import checksum
from herdlab.experiments.storage import archive
from herdlab.experiments.storage.layout import DETAILS, PROVENANCE, RESULT_FILES, RUNS
from herdlab.experiments.storage.output import spreadsheet_text

RUN = ["algorithm", "problem", "instance", "seed"]
_DESCRIPTION = ["name", "title", "description", "algorithms", "problems"]


@dataclass
class Results:
    """The runs of one experiment, with labels in the order of its file."""

    name: str
    title: str
    description: str
    runs: pd.DataFrame
    """algorithm, problem, instance ("" outside a class), seed, value, evaluations, generations,
    solution"""
    steps: list[np.ndarray]
    """For each run, a row (evaluation, value) for each change of its value."""
    timings: pd.DataFrame
    """algorithm, problem, instance, seed, seconds (of CPU, without compilation)"""
    records: dict[tuple[Any, ...], dict[str, np.ndarray]] = field(default_factory=dict)
    """By (algorithm, problem, seed), or in a class by (algorithm, problem, instance, seed)."""
    algorithms: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: dict[str, dict[str, Any]] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def traces(self) -> pd.DataFrame:
        """All `steps` in one table: algorithm, problem, instance, seed, evaluation, value.

        It is made on demand, because the labels take several times the memory of the numbers.
        """
        rows = np.repeat(np.arange(len(self.steps)), list(map(len, self.steps)))
        evaluations, values = np.concatenate(self.steps).T
        labels = self.timings[RUN].take(rows).reset_index(drop=True)
        return labels.assign(evaluation=evaluations.astype(np.int64), value=values)


def load(folder: str | Path) -> Results:
    """Read results/NAME. A damaged file raises a ValueError that names it."""
    folder = Path(folder)
    for name in RESULT_FILES:
        if not (folder / name).is_file():
            raise ValueError(f"{folder} holds no finished experiment: {name} is missing")
    header, details = archive.read(folder / DETAILS)
    provenance = json.loads(_verified(folder / PROVENANCE, header["provenance_sha256"]))
    if provenance["format"] == 1:
        _migrate_from_format_1(provenance)
    runs = _table(_verified(folder / RUNS, provenance["runs_sha256"]), provenance)
    return Results(
        **{key: provenance[key] for key in _DESCRIPTION},
        runs=runs,
        steps=np.split(details["trace"], np.cumsum(details["trace_length"][:-1])),
        timings=runs[RUN].assign(seconds=details["seconds"]),
        records=_records(runs, details),
        provenance=provenance,
    )


def _migrate_from_format_1(provenance: dict[str, Any]) -> None:
    provenance["first_seed"] = 0
    for problem in provenance["problems"].values():
        problem |= {"instances": None, "target_setting": problem["target"]}


def _table(text: bytes, provenance: dict[str, Any]) -> pd.DataFrame:
    runs = pd.read_csv(
        io.BytesIO(text),
        dtype=dict.fromkeys(["algorithm", "problem", "instance", "solution"], str),
        keep_default_na=False,
        # Some versions of pandas read the last digit of a float wrongly.
        converters=dict.fromkeys(["value", "standard_error"], lambda cell: float(cell or "nan")),
    )
    if "instance" not in runs:
        runs.insert(2, "instance", "")
    problems = provenance["problems"]
    instances = ["", *(name for about in problems.values() for name in about["instances"] or ())]
    for column, labels in zip(RUN, [provenance["algorithms"], problems, instances], strict=False):
        runs[column] = runs[column].map({spreadsheet_text(label): label for label in labels})
    return runs


def _records(runs: pd.DataFrame, details: dict[str, np.ndarray]) -> dict[Any, Any]:
    rows = runs[RUN].itertuples(index=False, name=None)
    keys = [tuple(part for part in row if part != "") for row in rows]
    records: dict[Any, dict[str, np.ndarray]] = {}
    for member, array in details.items():
        if member.startswith("record/"):
            _, row, name = member.split("/", 2)
            records.setdefault(keys[int(row)], {})[name] = array
    return records


def _verified(path: Path, expected: str) -> bytes:
    data = path.read_bytes()
    if checksum(data) != expected:
        raise archive.DamagedError(path)
    return data
