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

RUN = ["algorithm", "problem", "seed"]
_DESCRIPTION = ["name", "title", "description", "algorithms", "problems"]


@dataclass
class Results:
    """The runs of one experiment, with labels in the order of its file."""

    name: str
    title: str
    description: str
    runs: pd.DataFrame
    """algorithm, problem, seed, value, evaluations, generations, solution"""
    traces: pd.DataFrame
    """algorithm, problem, seed, evaluation, value"""
    timings: pd.DataFrame
    """algorithm, problem, seed, seconds (of CPU, without compilation)"""
    records: dict[tuple[str, str, int], dict[str, np.ndarray]] = field(default_factory=dict)
    algorithms: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: dict[str, dict[str, Any]] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)


def save(
    folder: Path, runs: pd.DataFrame, details: dict[str, np.ndarray], provenance: dict[str, Any]
) -> None:
    """Write the three files. Each has the checksum of the one before, so a mixture is noticed."""
    write_csv(runs, folder / "runs.csv")
    text = json.dumps(
        {"format": archive.FORMAT, **provenance, "runs_sha256": file_checksum(folder / "runs.csv")},
        indent=1,
        ensure_ascii=False,
    )
    write_text(text + "\n", folder / "provenance.json")
    header = {"provenance_sha256": file_checksum(folder / "provenance.json")}
    archive.write(folder / "details.npz", header, details)


def load(folder: str | Path) -> Results:
    """Read results/NAME. A damaged file raises a ValueError that names it."""
    folder = Path(folder)
    for name in ("runs.csv", "provenance.json", "details.npz"):
        if not (folder / name).is_file():
            raise ValueError(f"{folder} holds no finished experiment: {name} is missing")
    header, details = archive.read(folder / "details.npz")
    provenance = json.loads(_verified(folder / "provenance.json", header["provenance_sha256"]))
    runs = pd.read_csv(
        io.BytesIO(_verified(folder / "runs.csv", provenance["runs_sha256"])),
        dtype={"algorithm": str, "problem": str, "solution": str},
        keep_default_na=False,
        converters={"value": float},  # exact, which not every version of pandas is
    )
    for column in ("algorithm", "problem"):
        labels = {spreadsheet_text(label): label for label in provenance[column + "s"]}
        runs[column] = runs[column].map(labels)

    keys = list(runs[RUN].itertuples(index=False, name=None))
    trace = details["trace"]
    traces = runs[RUN].take(np.repeat(runs.index, details["trace_length"])).reset_index(drop=True)
    return Results(
        **{key: provenance[key] for key in _DESCRIPTION},
        runs=runs,
        traces=traces.assign(evaluation=trace[:, 0].astype(np.int64), value=trace[:, 1]),
        timings=runs[RUN].assign(seconds=details["seconds"]),
        records={keys[row]: found for row, found in store.records_by_row(details).items()},
        provenance=provenance,
    )


def _verified(path: Path, expected: str) -> bytes:
    data = path.read_bytes()
    if checksum(data) != expected:
        raise archive.DamagedError(path)
    return data
