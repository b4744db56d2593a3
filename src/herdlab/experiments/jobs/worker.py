"""One job: run a block of seeds of one cell, and store it. It imports as little as it can."""

import gc
import json
import os
import platform
import sys
import time
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import entrypoints, event

from herdlab import catalog, run
from herdlab.experiments.storage import store
from herdlab.experiments.tracking import identity
from herdlab.formats.limits import InstanceError


class ChangedError(ValueError):
    """What a cell depends on is no longer what it was planned with."""


class Stopwatch(event.Listener):
    """CPU time, paused while numba compiles or loads a kernel."""

    def __init__(self) -> None:
        self.start = time.process_time()
        self.pauses: list[float] = []  # compilations nest

    def on_start(self, _: event.Event) -> None:
        self.pauses.append(time.process_time())

    def on_end(self, _: event.Event) -> None:
        since = self.pauses.pop()
        if not self.pauses:
            self.start += time.process_time() - since

    def seconds(self) -> float:
        return time.process_time() - self.start


def work(job: dict[str, Any], block: store.Block) -> None:
    """`job` is written by plan.job."""
    problem, algorithm = job["problem"], job["algorithm"]
    definition = catalog.define_problem(problem["name"], **problem["arguments"])
    optimiser = catalog.define_algorithm(algorithm["name"], **algorithm["arguments"])
    settings = run.Settings.parse(**job["settings"])

    def check_unchanged() -> None:
        files = identity.Snapshot()
        key = identity.cell_key(
            files.fingerprint(algorithm["name"], optimiser),
            files.fingerprint(problem["name"], definition),
            files.fingerprint("settings", settings),
        )
        if key != block.key:
            raise ChangedError(
                "a source file, instance or library has changed since this job was planned: "
                "run the workflow again"
            )

    check_unchanged()
    objective = definition.build()
    # numba would do these at its first call, on the first run's time.
    entrypoints.init_all()
    numba.typeof(np.empty(0))
    runs = [_timed_run(objective, optimiser, settings, seed) for seed in block.seeds]
    check_unchanged()
    facts = {"n": objective.n, "maximize": objective.maximize, "optimum": objective.optimum}
    machine = _machine() | identity.libraries(algorithm["name"], problem["name"])
    store.write(block, {"problem": facts, "machine": machine}, runs)


def _timed_run(objective: Any, algorithm: Any, settings: run.Settings, seed: int) -> store.Run:
    with event.install_listener("numba:compiler_lock", Stopwatch()) as stopwatch:
        result = run.run(objective, algorithm, settings, seed)
    return store.Run(
        seconds=stopwatch.seconds(),
        seed=seed,
        x=result.x,
        value=result.value,
        evaluations=result.evaluations,
        generations=result.generations,
        trace=result.trace,
        records=result.records,
    )


def _machine() -> dict[str, Any]:
    return {
        "cpu": llvmlite.binding.get_host_cpu_name(),
        "compiled_for": os.environ.get("NUMBA_CPU_NAME", "native"),
        "system": " ".join((platform.system(), platform.machine(), *platform.libc_ver())).strip(),
        "python": platform.python_version(),
    }


if __name__ == "__main__":
    gc.freeze()  # the collector need not search the imported modules, now or on exit
    job_file, first, last = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    described = json.loads(job_file.read_bytes())
    print(f"{described['label']}, seeds {first} to {last}", flush=True)
    try:
        work(described, store.Block(job_file.stem, first, last))
    except (ChangedError, InstanceError) as error:
        sys.exit(str(error))
