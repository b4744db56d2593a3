"""Finished runs, shared by all experiments: results/.store/KEY/FIRST-LAST.npz holds seeds
FIRST to LAST of the cell with that key."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from herdlab.experiments.storage import archive

FOLDER = Path("results/.store")
_COLUMNS = ("x", "value", "evaluations", "generations", "seconds")


class Block(NamedTuple):
    key: str
    first: int
    last: int

    @property
    def seeds(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def path(self) -> Path:
        return FOLDER / self.key / f"{self.first}-{self.last}.npz"


@dataclass
class Run:
    seed: int
    x: np.ndarray
    value: float
    evaluations: int
    generations: int
    seconds: float
    trace: np.ndarray
    records: dict[str, np.ndarray]


def stored(key: str) -> list[Block]:
    names = (re.fullmatch(r"(\d+)-(\d+)\.npz", path.name) for path in (FOLDER / key).glob("*"))
    return [Block(key, int(name[1]), int(name[2])) for name in names if name]


def cover(key: str, runs: int, available: Iterable[Block], size: int) -> Iterator[Block]:
    """Blocks for seeds 0 to runs - 1: available ones, and new ones of up to `size` in the gaps."""
    seed = 0
    for block in [*sorted(available, key=lambda b: (b.first, -b.last)), Block(key, runs, runs)]:
        gap_end = min(block.first, runs)
        for first in range(seed, gap_end, size):
            yield Block(key, first, min(first + size, gap_end) - 1)
        seed = max(seed, gap_end)
        if seed < runs and block.last >= seed:
            yield block
            seed = block.last + 1


def pack(runs: list[Run], columns: Iterable[str]) -> dict[str, np.ndarray]:
    """The columns, the traces end to end with their lengths, and each record/ROW/NAME."""
    arrays = {name: np.array([getattr(run, name) for run in runs]) for name in columns}
    arrays["trace"] = np.concatenate([run.trace for run in runs])
    arrays["trace_length"] = np.array([len(run.trace) for run in runs])
    for row, run in enumerate(runs):
        arrays |= {f"record/{row}/{name}": array for name, array in run.records.items()}
    return arrays


def records_by_row(arrays: dict[str, np.ndarray]) -> dict[int, dict[str, np.ndarray]]:
    records: dict[int, dict[str, np.ndarray]] = {}
    for member, array in arrays.items():
        if member.startswith("record/"):
            _, row, name = member.split("/", 2)
            records.setdefault(int(row), {})[name] = array
    return records


def write(block: Block, header: dict[str, Any], runs: list[Run]) -> None:
    archive.write(block.path, {"block": block, **header}, pack(runs, _COLUMNS))


def read(block: Block) -> tuple[dict[str, Any], list[Run]]:
    header, arrays = archive.read(block.path)
    if tuple(header.pop("block")) != block:  # intact, but copied here from elsewhere
        raise archive.DamagedError(block.path)
    traces = np.split(arrays["trace"], np.cumsum(arrays["trace_length"])[:-1])
    records = records_by_row(arrays)
    return header, [
        Run(
            seed=seed,
            trace=traces[row],
            records=records.get(row, {}),
            **{name: arrays[name][row] for name in _COLUMNS},
        )
        for row, seed in enumerate(block.seeds)
    ]
