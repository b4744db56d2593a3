"""The working directory as the Snakefile sees it: its experiments, and the jobs that they need.

Cluster jobs parse the Snakefile too, so an experiment is read, and numba imported, only when a
target needs it.
"""

import atexit
import json
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from herdlab.core.checksums import files_checksum, value_checksum
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.core.sources import with_imports
from herdlab.experiments.jobs.planning import missing_libraries, plan_of
from herdlab.experiments.jobs.roster import Roster
from herdlab.experiments.jobs.step import Step
from herdlab.experiments.reading.schema import PUBLISHED_TABLES, Config, ExperimentError
from herdlab.experiments.storage import layout, store
from herdlab.experiments.storage.output import PARTIAL_PREFIX, write_text
from herdlab.experiments.tracking import receipts, rewritten
from herdlab.experiments.tracking.dependencies import VARIABLES, Present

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


@dataclass(frozen=True)
class Invocation:
    """The options of Snakemake's command line that affect the planning."""

    slots: int = 1  # how many jobs can run at once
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
            if name not in self.files and name not in PUBLISHED_TABLES:
                raise ExperimentError(
                    f"no experiment {name!r} in {folder}{suggestion(name, self.files)}"
                )
        self.defaults = [n for n in self.config.experiments if n in self.files] or list(self.files)
        self.urls: dict[str, str] = {}  # of the instances to download, by their destination
        self.present = Present()
        self.roster = Roster()
        self.plan = cache(lambda name: plan_of(self.files[name]))
        self._steps: dict[str, Step] = {}
        self._forced_epochs: dict[str, int] = {}
        atexit.register(shutil.rmtree, self.roster.folder.absolute(), ignore_errors=True)

    def is_collected(self, name: str) -> bool:
        """Whether results/NAME holds the runs that the experiment file asks for now."""
        return receipts.is_current("collect", name, self._instructions(name)["state"], self.present)

    def collecting(self, name: str, invocation: Invocation) -> Step:
        """The step that makes results/NAME/runs.csv. Its inputs are the jobs of missing runs."""
        if name not in self._steps:
            for library, label in missing_libraries(self.plan(name)).items():
                raise ExperimentError(f"{label} needs the package {library}: pip install {library}")
            for cell in self.plan(name)["cells"] if invocation.forces_runs else ():
                key = cell["key"]
                self._forced_epochs.setdefault(key, store.latest_epoch(layout.STORE / key) + 1)
            instructions = self._instructions(name)
            is_current = receipts.is_current("collect", name, instructions["state"], self.present)
            may_run = invocation.forces_anything or not is_current
            jobs = self._plan_jobs(name, invocation.slots) if may_run else []
            outputs = layout.paths(name, layout.RESULT_FILES)
            self._steps[name] = Step("collect", name, jobs, outputs, instructions, is_current)
        return self._steps[name]

    def begin(self) -> None:
        """Clear away what killed commands have left, and write the instructions of the jobs."""
        earlier = set(layout.JOBS.glob("*")) - {self.roster.folder}
        partial = layout.RESULTS.rglob(f"{PARTIAL_PREFIX}*")
        for folder in [*earlier, layout.SNAKEMAKE / "backups", *partial]:
            shutil.rmtree(folder, ignore_errors=True)
        self.roster.write_instructions()
        write_text(json.dumps(self.present.variables), VARIABLES)
        rewritten.begin(self.present.project)

    def look_again(self) -> None:
        """Forget the states of files seen so far, as jobs may have changed them."""
        self.present = Present(variables=self.present.variables)

    def end(self) -> None:
        """Note how the runs have left the files that they rewrite."""
        self.look_again()
        rewritten.end(self.present.project, self.present.rewritten_files())

    def _epoch(self, key: str) -> int:
        return self._forced_epochs.get(key) or store.latest_epoch(layout.STORE / key)

    def _instructions(self, name: str) -> dict[str, Any]:
        """What `storage/collect.py` needs to know of an experiment."""
        summary = self.plan(name)["summary"]
        epochs = [self._epoch(cell["key"]) for cell in summary["cells"]]
        state = value_checksum([json.dumps(summary), epochs, _collecting_code()])
        return {"summary": summary, "epochs": epochs, "state": state}

    def _plan_jobs(self, name: str, slots: int) -> list[str]:
        """The outputs of the jobs that make the runs which the store lacks."""
        plan = self.plan(name)
        self.urls |= plan["urls"]
        first = plan["summary"]["first_seed"]
        seeds = range(first, first + plan["summary"]["runs"])
        missing = []
        for key, cell in {cell["key"]: cell for cell in plan["cells"]}.items():
            epoch = self._epoch(key)
            stored = store.find(layout.STORE / key, epoch, self.present).runs
            missing.append(cell | {"seeds": [s for s in seeds if s not in stored], "epoch": epoch})
        sources = {key: plan[key] for key in ("sources", "sources_of_every_key")}
        return self.roster.assign(missing, sources, self.config.block_size, slots)


@cache
def _collecting_code() -> str:
    return files_checksum(with_imports(Path(__file__).parents[1] / "storage/collect.py"))
