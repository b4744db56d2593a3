"""Compare regenerated tables with the committed ones in results/reference, or replace those."""

import argparse
import csv
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from herdlab.core.checksums import file_checksum
from herdlab.experiments.storage.layout import REFERENCE, RESULTS, RUNS
from herdlab.experiments.storage.output import atomic, write_text


def differences(results: Path, reference: Path) -> Iterator[str]:
    """A line for each cell of table.csv that differs, and one if runs.csv does."""
    if not (reference / "table.csv").exists() or not (reference / "runs.sha256").exists():
        yield f"there is no reference in {reference}: `snakemake reference` makes one"
        return
    found, expected = _cells(results / "table.csv"), _cells(reference / "table.csv")
    for cell in expected | found:
        now, then = found.get(cell, "nothing"), expected.get(cell, "nothing")
        if now != then:
            yield f"{cell}: {now}, but the reference has {then}"
    if file_checksum(results / RUNS) != (reference / "runs.sha256").read_text().strip():
        yield "runs.csv differs from the reference's checksum"


def refresh(files: list[Path]) -> None:
    """Copy files from results/ to results/reference/. Of runs.csv, only a checksum is kept."""
    for file in files:
        target = REFERENCE / file.relative_to(RESULTS)
        if file.name == RUNS:
            write_text(file_checksum(file) + "\n", target.with_suffix(".sha256"))
        else:
            with atomic(target) as temporary:
                shutil.copyfile(file, temporary)


def _cells(table: Path) -> dict[str, str]:
    with table.open(encoding="utf-8", newline="") as file:
        header, *rows = [*csv.reader(file)] or [[]]
    labels = max(1, sum(column in ("algorithm", "problem") for column in header[:2]))
    return {
        ", ".join([*row[:labels], column]): value
        for row in rows
        for column, value in zip(header[labels:], row[labels:], strict=False)
    }


def _verify(reference: Path, names: list[str]) -> bool:
    passed = True
    for name in names:
        lines = list(differences(RESULTS / name, reference / name))
        passed &= not lines
        for line in lines or ["every cell and every run is as in the reference"]:
            print(f"{name}: {line}")
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="the folder of references")
    parser.add_argument("--verify", nargs="*", default=[], metavar="EXPERIMENT")
    parser.add_argument("--refresh", nargs="*", default=[], type=Path, metavar="FILE")
    options = parser.parse_args()
    refresh(options.refresh)
    sys.exit(0 if _verify(options.against, options.verify) else 1)
