"""The working directory as the Snakefile sees it: its experiments, and the jobs that they need.

Cluster jobs parse the Snakefile too, so an experiment is read, and numba imported, only when a
target needs it.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.sources import with_imports
from herdlab.experiments.jobs import packing
from herdlab.experiments.reading.schema import SOURCE_TABLES, Config, ExperimentError
from herdlab.experiments.storage import store
from herdlab.experiments.storage.output import PARTIAL_PREFIX, write_text
from herdlab.experiments.tracking import receipts, rewritten
from herdlab.experiments.tracking.dependencies import VARIABLES, Present

SCRATCH = Path(".snakemake/herdlab")
JOBS = SCRATCH / "jobs"
LOGS = Path("logs/run")
RESERVED = {"all", "prune", "reference", "report", "verify"}


def experiment_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() not in (".yaml", ".yml"):
            continue
        if path.stem.lower() in RESERVED:
            raise ExperimentError(f"{path}: the name {path.stem!r} is reserved: rename the file")
        if not re.fullmatch(r"\w([\w .+()-]*[\w)])?", path.stem):
            raise ExperimentError(f"{path}: name the file with letters, digits, spaces and _.+()-")
        if files.setdefault(path.stem, path) != path:
            raise ExperimentError(f"{path}: {files[path.stem]} has the same name: rename one")
    return files


def plan_of(file: Path) -> dict[str, Any]:
    """See `plan.py`. Users' files are imported in another process, as they can do anything."""
    with file.open("rb") as text:
        names_users_file = b".py" in text.read(2**22).replace(b"\0", b"")  # in any encoding
    if not names_users_file:
        from herdlab.experiments.jobs.plan import plan

        return plan(file)
    with tempfile.NamedTemporaryFile() as answer:
        command = [sys.executable, "-Pu", "-Xfaulthandler", "-m", f"{__package__}.plan"]
        done = subprocess.run(
            [*command, file, answer.name],
            env=os.environ | {"PYTHONHASHSEED": "0"},  # as in jobs: a set's order enters the key
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        planned = json.loads(answer.read() or "null")
    if planned is None:
        said = done.stderr.decode(errors="replace").splitlines()[-30:]
        cause = f"{file}: a file that it names ended its import with exit status {done.returncode}"
        raise ExperimentError("\n".join([cause, *said]))
    if isinstance(planned, str):
        raise ExperimentError(planned)
    return planned


def missing_libraries(plan: dict[str, Any]) -> dict[str, str]:
    """Each with the label of a cell that needs it."""
    return {
        library: cell["label"]
        for cell in reversed(plan["cells"])
        for library, version in cell["libraries"].items()
        if version is None
    }


@dataclass(frozen=True)
class Step:
    """What Snakemake must know to bring one output up to date."""

    output: str
    inputs: list[str]
    is_current: bool


@dataclass(frozen=True)
class Invocation:
    """What the command line asks of the planning."""

    slots: int = 1
    forces_runs: bool = False
    forces_anything: bool = False


class Project:
    def __init__(self, config: dict[str, Any], folder: Path) -> None:
        self.files = experiment_files(folder)
        try:
            self.config = Config.parse(**config)
        except ParameterError as error:
            raise ExperimentError(f"config/config.yaml or --config: {error}") from None
        for name in self.config.experiments:
            if name not in self.files and name not in SOURCE_TABLES:
                raise ExperimentError(
                    f"no experiment {name!r} in {folder}{suggestion(name, self.files)}"
                )
        self.defaults = [n for n in self.config.experiments if n in self.files] or list(self.files)
        self.urls: dict[str, str] = {}
        self.present = Present()
        # Jobs are named anew by each invocation: the store, not their outputs, says what is done.
        self.folder = JOBS / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.plan = cache(lambda name: plan_of(self.files[name]))
        self._steps: dict[str, Step] = {}
        self._orders: dict[str, dict[str, Any]] = {}
        self._jobs: dict[str, dict[str, Any]] = {}
        self._epochs: dict[str, int] = {}
        self._planned: dict[tuple[str, int], str] = {}  # the job of a cell's key and a seed

    def is_collected(self, name: str) -> bool:
        """Whether results/NAME is what it would be now."""
        state = self._order(name)["state"]
        return receipts.is_current(receipts.path("collect", name), state, self.present)

    def collecting(self, name: str, invocation: Invocation) -> Step:
        if name not in self._steps:
            for library, label in missing_libraries(self.plan(name)).items():
                raise ExperimentError(f"{label} needs the package {library}: pip install {library}")
            for cell in self.plan(name)["cells"] if invocation.forces_runs else ():
                key = cell["key"]
                self._epochs.setdefault(key, store.latest_epoch(store.FOLDER / key) + 1)
            self._orders[name] = self._order(name)
            is_current = not invocation.forces_runs and self.is_collected(name)
            may_run = invocation.forces_anything or not is_current
            jobs = self._plan_jobs(name, invocation.slots) if may_run else []
            self._steps[name] = Step(f"results/{name}/runs.csv", jobs, is_current)
        return self._steps[name]

    def order_file(self, name: str) -> Path:
        return self.folder / "collect" / f"{name}.json"

    def job(self, name: str) -> dict[str, Any]:
        """By its name, INVOCATION/NUMBER."""
        if name not in self._jobs:  # on a cluster node, which plans nothing
            self._jobs[name] = json.loads((JOBS / f"{name}.json").read_bytes())
        return self._jobs[name]

    def megabytes(self, job: str, attempt: int) -> int:
        cells = self.job(job)["cells"]
        most = max(cell["megabytes"] for cell in cells) * cells[0]["workers"]
        return math.ceil(most * 2 ** (attempt - 1))

    def minutes(self, job: str, attempt: int) -> int:
        seconds = 300 + sum(map(packing.seconds, self.job(job)["cells"]))
        return math.ceil(seconds / 60 * 4 ** (attempt - 1))

    def describe(self, job: str) -> str:
        first, *others = self.job(job)["cells"]
        seeds = first["seeds"]
        text = f"{first['label']}, seeds {seeds[0]} to {seeds[-1]}"
        return text + f", and {len(others)} more" * bool(others)

    def begin(self) -> None:
        """Clear away what killed jobs have left, and write the instructions for the new ones."""
        partial = Path("results").rglob(f"{PARTIAL_PREFIX}*")
        for folder in [JOBS, Path(".snakemake/backups"), *partial]:
            shutil.rmtree(folder, ignore_errors=True)
        for name, job in self._jobs.items():
            write_text(json.dumps(job), JOBS / f"{name}.json")
        for name, order in self._orders.items():
            write_text(json.dumps(order), self.order_file(name))
        write_text(json.dumps(self.present.variables), VARIABLES)
        rewritten.begin(self.present.project)

    def end(self) -> None:
        """Note how the jobs have left things, and forget the states seen before them."""
        self.present = Present(variables=self.present.variables)
        rewritten.end(self.present.project, self.present.rewritten_files())

    def _epoch(self, key: str) -> int:
        return self._epochs.get(key) or store.latest_epoch(store.FOLDER / key)

    def _order(self, name: str) -> dict[str, Any]:
        """The instructions for `collect`."""
        summary = self.plan(name)["summary"]
        epochs = [self._epoch(cell["key"]) for cell in summary["cells"]]
        state = value_checksum([json.dumps(summary), epochs, _collector()])
        return {"summary": summary, "epochs": epochs, "state": state}

    def _plan_jobs(self, name: str, slots: int) -> list[str]:
        """Their outputs. A run that another experiment has planned is not planned again."""
        plan = self.plan(name)
        self.urls |= plan["urls"]
        first = plan["summary"]["first_seed"]
        seeds = range(first, first + plan["summary"]["runs"])
        missing, new = [], []
        for key, cell in {cell["key"]: cell for cell in plan["cells"]}.items():
            stored = store.find(store.FOLDER / key, self._epoch(key), self.present).runs
            turns = [(key, seed) for seed in seeds if seed not in stored]
            missing += turns
            unplanned = [turn[1] for turn in turns if turn not in self._planned]
            new.append(cell | {"seeds": unplanned, "epoch": self._epoch(key)})
        shared = {key: plan[key] for key in ("sources", "sources_of_every_key")}
        for cells in packing.pack(new, self.config.block_size, slots):
            job = f"{self.folder.name}/{len(self._jobs)}"
            self._jobs[job] = shared | {"cells": cells}
            self._planned |= {(cell["key"], seed): job for cell in cells for seed in cell["seeds"]}
        return [f"{JOBS / job}.done" for job in dict.fromkeys(self._planned[t] for t in missing)]


@cache
def _collector() -> str:
    return files_checksum(with_imports(Path(__file__).parents[1] / "storage/collect.py"))
