"""Writing files so that they appear whole or not at all, and the text that goes in them."""

from __future__ import annotations

import csv
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

PARTIAL_PREFIX = ".partial-"
_FORMULA = re.compile(r"\s*[=+\-@']|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, which replaces `path` if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=path.parent) as folder:
        temporary = Path(folder, path.name)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())  # a network disk reports that it is full only now
        temporary.replace(path)


def write_text(text: str, path: str | Path) -> None:
    with atomic(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def bit_string(x: np.ndarray) -> str:
    return (x + ord("0")).tobytes().decode()


def spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    A leading apostrophe gets one too, so that different texts stay different.
    """
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def write_csv(frame: pd.DataFrame, path: str | Path) -> None:
    """The table's index is written only if it has a name."""
    if any(frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None)
    write_rows([frame.columns, *cells.itertuples(index=False)], path)


def write_rows(rows: Iterable[Iterable[Any]], path: str | Path) -> None:
    """Write a CSV file at full precision, with an empty cell for None."""
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(spreadsheet_text, row) for row in rows)
