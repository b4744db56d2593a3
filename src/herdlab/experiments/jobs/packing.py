"""Which runs share a job. Starting a process and compiling cost more than most runs do."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

Cell = dict[str, Any]  # as `plan.py` describes it, with the `seeds` to run

# Of a job, in estimated seconds, which are several times the true ones.
USUAL = 60.0
SHORTEST = 8.0
JOBS_A_SLOT = 16  # enough to end at about the same time; a large experiment's jobs grow instead


def pack(cells: list[Cell], block_size: int, slots: int) -> Iterator[list[Cell]]:
    """Jobs for `slots` that can run at once, each with at most `block_size` seeds of a cell."""
    total = sum(map(seconds, cells))
    longest = max(USUAL, total / (JOBS_A_SLOT * slots))
    groups: dict[Any, list[Cell]] = defaultdict(list)
    for cell in cells:
        for first in range(0, len(cell["seeds"]), block_size):
            block = cell | {"seeds": cell["seeds"][first : first + block_size]}
            # What a job's files import counts for all its cells, so they must be the same files.
            shared = (*cell["references"], *cell["downloads"], cell["workers"], first)
            groups[shared if block_size > 1 else len(groups)].append(block)
    for group in groups.values():
        cost = sum(map(seconds, group))
        if group[0]["references"]:  # any estimate can be far too low, so use every slot
            count = max(cost / longest, slots / group[0]["workers"])
        else:
            count = cost / min(longest, max(SHORTEST, total / slots))
        yield from _split(group, math.ceil(count - 1e-9))


def seconds(cell: Cell) -> float:
    return float(cell["seconds"] * len(cell["seeds"]))


def _split(cells: list[Cell], count: int) -> Iterator[list[Cell]]:
    """At most `count` jobs of about the same cost, with the runs in their order."""
    share, done = sum(map(seconds, cells)) / max(count, 1), 0.0
    jobs: dict[int, dict[str, Cell]] = defaultdict(dict)
    for cell in cells:
        for seed in cell["seeds"]:
            job = jobs[int((done + cell["seconds"] / 2) / share)]
            if cell["key"] not in job:
                job[cell["key"]] = cell | {"seeds": []}
            job[cell["key"]]["seeds"].append(seed)
            done += cell["seconds"]
    return (list(job.values()) for job in jobs.values())
