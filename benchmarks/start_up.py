"""The wall seconds of a process that makes one short run. Each is the least of three attempts."""

import os
import sys
import tempfile
from pathlib import Path

from timing import command, header, row

PAIRS = [
    ("labs", "hea"),
    ("bqp", "annealing"),
    ("rastrigin", "pso"),
    ("nk", "ga"),
    ("maxsat", "hea_plus"),
]


def wall(cache: Path, *words: str) -> float:
    environment = os.environ | {"HERDLAB_CACHE": str(cache)}
    return command(sys.executable, *words, env=environment).wall


with tempfile.TemporaryDirectory() as folder:
    header(
        "A process with one run of 1,000 evaluations",
        ["Python, cold cache", "Python, warm", "`herdlab run`, warm"],
    )
    for problem, algorithm in PAIRS:
        code = (
            f"import herdlab as h; h.optimize(h.problem({problem!r}), {algorithm!r}, budget=1000)"
        )
        run = ["-m", "herdlab", "run", problem, algorithm, "--budget", "1000"]
        caches = [Path(folder, f"{algorithm}{k}") for k in range(3)]
        cases = ["-c", code], ["-c", code], run
        row(
            f"`{algorithm}` on `{problem}`",
            [min(wall(c, *words) for c in caches) for words in cases],
        )
