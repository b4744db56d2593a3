"""Gather an experiment's runs from the store into results/NAME."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from herdlab.experiments.storage import archive, results, store
from herdlab.experiments.storage.output import bit_string


def collect(plan: dict[str, Any], folder: Path) -> None:
    """`plan` is written by plan.summary. Every damaged block is named, and nothing is written."""
    runs: list[store.Run] = []
    rows, machines, damaged = [], [], []
    for cell in plan["cells"]:
        wanted: dict[int, store.Run] = {}
        for block in store.cover(cell["key"], plan["runs"], store.stored(cell["key"]), 1):
            try:
                header, found = store.read(block)
            except archive.DamagedError as error:
                damaged.append(f"{cell['algorithm']} on {cell['problem']}: {error}")
                continue
            wanted |= {run.seed: run for run in found if run.seed < plan["runs"]}
            plan["problems"][cell["problem"]] |= header["problem"]
            if header["machine"] not in machines:
                machines.append(header["machine"])
        runs += wanted.values()
        rows += [_row(cell, run) for run in wanted.values()]
    if damaged:
        raise ValueError("\n".join(damaged))
    provenance = {"herdlab": version("herdlab"), "machines": machines, **plan}
    results.save(folder, pd.DataFrame(rows), store.pack(runs, ["seconds"]), provenance)


def _row(cell: dict[str, Any], run: store.Run) -> dict[str, Any]:
    is_bits = run.x.dtype == np.uint8
    return {
        "algorithm": cell["algorithm"],
        "problem": cell["problem"],
        "seed": run.seed,
        "value": run.value,
        "evaluations": run.evaluations,
        "generations": run.generations,
        "solution": bit_string(run.x) if is_bits else str(run.x.tolist()),
    }


if __name__ == "__main__":
    try:
        collect(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]).parent)
    except ValueError as error:
        sys.exit(str(error))
