"""The folder results/NAME: how it is written, and its only reader."""

import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from herdlab.core.checksums import checksum, file_checksum
from herdlab.experiments.storage import archive, store
from herdlab.experiments.storage.output import spreadsheet_text, write_csv, write_text

RUN = ["algorithm", "problem", "instance", "seed"]
FILES = ("runs.csv", "provenance.json", "details.npz")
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
    traces: pd.DataFrame
    """algorithm, problem, instance, seed, evaluation, value"""
    timings: pd.DataFrame
    """algorithm, problem, instance, seed, seconds (of CPU, without compilation)"""
    records: dict[tuple[Any, ...], dict[str, np.ndarray]] = field(default_factory=dict)
    """By (algorithm, problem, seed), or in a class by (algorithm, problem, instance, seed)."""
    algorithms: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: dict[str, dict[str, Any]] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)


def save(
    folder: Path, table: pd.DataFrame, runs: list[store.Run], provenance: dict[str, Any]
) -> None:
    """Write the three files. Each has the checksum of the one before, so a mixture is noticed."""
    write_csv(table, folder / "runs.csv")
    whole = {"format": archive.FORMAT, **provenance}
    whole["runs_sha256"] = file_checksum(folder / "runs.csv")
    text = json.dumps(whole, indent=1, ensure_ascii=False)
    write_text(text + "\n", folder / "provenance.json")
    details: dict[str, Any] = {
        "seconds": np.array([run.seconds for run in runs]),
        "trace": [run.trace for run in runs],
        "trace_length": np.array([len(run.trace) for run in runs]),
    }
    for row, run in enumerate(runs):
        details |= {f"record/{row}/{name}": array for name, array in run.records.items()}
    header = {"provenance_sha256": file_checksum(folder / "provenance.json")}
    archive.write(folder / "details.npz", header, details)


def load(folder: str | Path) -> Results:
    """Read results/NAME. A damaged file raises a ValueError that names it."""
    folder = Path(folder)
    for name in FILES:
        if not (folder / name).is_file():
            raise ValueError(f"{folder} holds no finished experiment: {name} is missing")
    header, details = archive.read(folder / "details.npz")
    provenance = json.loads(_verified(folder / "provenance.json", header["provenance_sha256"]))
    if provenance["format"] == 1:
        _migrate_from_format_1(provenance)
    runs = _table(_verified(folder / "runs.csv", provenance["runs_sha256"]), provenance)
    trace = details["trace"]
    traces = runs[RUN].take(np.repeat(runs.index, details["trace_length"])).reset_index(drop=True)
    return Results(
        **{key: provenance[key] for key in _DESCRIPTION},
        runs=runs,
        traces=traces.assign(evaluation=trace[:, 0].astype(np.int64), value=trace[:, 1]),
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
        # Exact, which not every version of pandas is.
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
