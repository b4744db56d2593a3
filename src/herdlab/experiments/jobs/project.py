"""The working directory as the Snakefile sees it: its experiments, and the jobs they need.

Cluster jobs parse the Snakefile too, so an experiment is read, and numba imported, only when a
target needs it.
"""

import json
import math
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.sources import with_imports
from herdlab.experiments.reading.schema import SOURCE_TABLES, Config, ExperimentError
from herdlab.experiments.storage import store
from herdlab.experiments.storage.output import PARTIAL_PREFIX, write_text

SCRATCH = Path(".snakemake/herdlab")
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


def stamp(stage: str, files: Iterable[str | Path], *values: Any) -> str:
    """A path whose name changes with the files' contents and the values, and only then.

    As a rule's input, it reruns the rule after an edit, whatever the files' times.
    """
    name = value_checksum([files_checksum(map(Path, files)), values])[:24]
    return f"results/.stamps/{quote(stage, safe='')}/{name}"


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
        self._inputs: dict[str, dict[str, Any]] = {}
        self._plans: dict[str, Path] = {}
        self._jobs: dict[str, dict[str, Any]] = {}
        self._blocks: dict[str, set[store.Block]] = defaultdict(set)

    def inputs(self, name: str) -> dict[str, Any]:
        """The stamp and the blocks that results/NAME is collected from."""
        if name not in self._inputs:
            self._inputs[name] = self._plan(name)
        return self._inputs[name]

    def runs_stamp(self, name: str) -> str:
        """The stamp that results/NAME would be collected under now. No job is planned for it."""
        from herdlab.experiments.jobs import plan
        from herdlab.experiments.reading import experiment

        if name in self._inputs:
            return self._inputs[name]["stamp"]
        return _runs_stamp(plan.summary(experiment.read(self.files[name])))

    def plan_file(self, name: str) -> str:
        self.inputs(name)
        return str(self._plans[name])

    def job_file(self, key: str) -> str:
        return str(SCRATCH / "cells" / f"{key}.json")

    def job(self, key: str) -> dict[str, Any]:
        if key not in self._jobs:  # on a cluster node, which plans nothing
            self._jobs[key] = json.loads(Path(self.job_file(key)).read_bytes())
        return self._jobs[key]

    def megabytes(self, key: str, attempt: int) -> int:
        return math.ceil(self.job(key)["estimate"]["megabytes"] * 2 ** (attempt - 1))

    def minutes(self, key: str, runs: int, attempt: int) -> int:
        seconds = 300 + runs * self.job(key)["estimate"]["seconds_a_run"]
        return math.ceil(seconds / 60 * 4 ** (attempt - 1))

    def failures(self) -> list[str]:
        """For each block that was tried and is not there: its cell, last words and log."""
        lines = []
        for key, blocks in self._blocks.items():
            for block in sorted(blocks):
                log = Path(f"logs/run/{key}/{block.first}-{block.last}.log")
                if log.exists() and not block.path.exists():
                    said = log.read_text(errors="replace").strip().splitlines()[1:]
                    cause = said[-1] if said else "stopped without a message (killed?)"
                    cell = f"{self.job(key)['label']}, seeds {block.first} to {block.last}"
                    lines.append(f"  {cell}: {cause}\n    log: {log}")
        return lines

    def _plan(self, name: str) -> dict[str, Any]:
        from herdlab.experiments.jobs import plan
        from herdlab.experiments.reading import experiment

        read = experiment.read(self.files[name])
        blocks = []
        for cell in read.cells:
            self.urls |= {str(path): url for path, url in cell.problem.urls.items()}
            if cell.key not in self._jobs:
                self._jobs[cell.key] = plan.job(cell)
                _keep(self._jobs[cell.key], Path(self.job_file(cell.key)))
            # What another experiment has planned is as good as stored.
            available = self._blocks[cell.key].union(store.stored(cell.key))
            needed = list(store.cover(cell.key, read.runs, available, self.config.block_size))
            self._blocks[cell.key].update(needed)
            blocks += [str(block.path) for block in needed]
        summary = plan.summary(read)
        current = _runs_stamp(summary)
        self._plans[name] = SCRATCH / "plans" / f"{Path(current).name}.json"
        _keep(summary, self._plans[name])
        return {"stamp": current, "blocks": list(dict.fromkeys(blocks))}


def _runs_stamp(summary: dict[str, Any]) -> str:
    collector = with_imports(Path(__file__).parents[1] / "storage/collect.py")
    return stamp(f"runs-{summary['name']}", collector, json.dumps(summary))


def remove_partial_files() -> None:
    """Left by jobs that were killed while writing."""
    for folder in list(Path("results").rglob(f"{PARTIAL_PREFIX}*")):
        shutil.rmtree(folder, ignore_errors=True)


def _keep(data: dict[str, Any], path: Path) -> None:
    text = json.dumps(data)
    if not path.exists() or path.read_bytes() != text.encode():
        write_text(text, path)
