"""Which runs share a job.

Starting a process and loading its kernels costs more than most runs do, which calls for few jobs.
But all cores should stay busy to the end, which calls for short ones. So the jobs shrink as the
work runs out ("guided self-scheduling"), and Snakemake starts the longest first.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

Block = dict[str, Any]  # a cell as `plan.py` describes it, with the `seeds` to run

# Lengths of jobs in estimated seconds, which are several times the true ones.
SHORTEST = 8.0  # a shorter job would spend most of its time starting
USUAL = 60.0
LONGEST = 600.0
JOBS_A_SLOT = 16  # a very large experiment gets longer jobs, rather than more than these


def pack(
    cells: list[Block], block_size: int, slots: int, other_work: float = 0
) -> Iterator[list[Block]]:
    """Jobs for `slots` that can run at once, each with at most `block_size` seeds of a cell.

    `other_work` is the length of the jobs that are planned already.
    """
    grown = sum(map(seconds, cells)) / (JOBS_A_SLOT * slots)
    for group in _groups(cells, block_size):
        work = sum(map(seconds, group))
        if group[0]["references"]:  # the estimate for users' code can be far too low
            count = math.ceil(max(work / max(USUAL, grown), slots / group[0]["workers"]))
            lengths = [work / count] * count
        else:
            lengths = list(_shrinking(work, other_work, slots, max(LONGEST, grown)))
        yield from _split(group, lengths)
        other_work += work


def seconds(block: Block) -> float:
    return float(block["seconds"] * len(block["seeds"]))


def _groups(cells: list[Block], block_size: int) -> Iterator[list[Block]]:
    """The blocks that may share a job."""
    groups: dict[Any, list[Block]] = defaultdict(list)
    for cell in cells:
        for first in range(0, len(cell["seeds"]), block_size):
            block = cell | {"seeds": cell["seeds"][first : first + block_size]}
            # What a job's files import counts for all its cells, so they must be the same files.
            shared = (*cell["references"], *cell["downloads"], cell["workers"], first)
            groups[shared if block_size > 1 else len(groups)].append(block)
    return iter(groups.values())


def _shrinking(work: float, other_work: float, slots: int, longest: float) -> Iterator[float]:
    """The lengths of jobs that add up to `work`, from the longest to the shortest.

    A job gets a third of the remaining work that falls to one slot. So it ends before the others
    run out of work, even if it takes three times as long as estimated.
    """
    shortest = min(max((work + other_work) / slots, SHORTEST), USUAL)
    while work > 0:
        length = min(max((work + other_work) / (3 * slots), shortest), longest)
        length = work if work < 1.5 * length else length  # a small rest joins the last job
        yield length
        work -= length


def _split(blocks: list[Block], lengths: list[float]) -> Iterator[list[Block]]:
    """Jobs of about these lengths, with the runs in their order."""
    ends, done = list(accumulate(lengths)), 0.0
    jobs: dict[int, dict[str, Block]] = defaultdict(dict)
    for block in blocks:
        for seed in block["seeds"]:
            job = jobs[bisect(ends, done + block["seconds"] / 2)]
            if block["key"] not in job:
                job[block["key"]] = block | {"seeds": []}
            job[block["key"]]["seeds"].append(seed)
            done += block["seconds"]
    return (list(job.values()) for job in jobs.values())
