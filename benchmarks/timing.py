"""What the benchmarks share: CPU time of a call or a command, and the problems at any size."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]


def seconds(call: Callable[[int], Any], repeats: int = 3) -> float:
    """The median CPU time of `call(seed)`, after a first call that compiles what it needs."""
    times = []
    for seed in range(repeats + 1):
        start = time.process_time()
        call(seed)
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


class Cost(NamedTuple):
    """What a command took, in seconds and in memory."""

    cpu: float
    wall: float
    megabytes: float  # at the peak of the largest process


def command(*words: Any, **options: Any) -> Cost:
    """Run a command, and discard its output."""
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, words)), stdout=quiet, stderr=quiet, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {words}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    return Cost(cpu, wall, usage.ru_maxrss / 1024)


def nearest_size(problem: str, n: int) -> int:
    """The largest size up to n that the problem allows."""
    if problem.endswith("cancellation"):
        return n // 9 * 9
    sizes = {"hiff": 1 << (n.bit_length() - 1), "trap": n // 5 * 5, "equal_products": min(n, 1000)}
    return sizes.get(problem, n)


def shown(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.3g}" if cell < 999.5 else f"{cell:,.0f}"


def row(label: str, cells: list[Any]) -> None:
    """Print a row of a Markdown table."""
    print("| " + " | ".join([label, *map(shown, cells)]) + " |", flush=True)


def header(label: str, cells: list[Any]) -> None:
    """Begin a Markdown table."""
    print()
    row(label, cells)
    print("|---" + "|--:" * len(cells) + "|")
