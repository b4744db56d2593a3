"""Makes one run at a time, and stores it with what it used. It imports as little as it can."""

import decimal
import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from herdlab import catalog, run
from herdlab.calling.journal import JournalError
from herdlab.core.clock import Clock
from herdlab.core.numba_internals import compiler
from herdlab.core.objective import Objective
from herdlab.core.sources import PACKAGE
from herdlab.experiments.jobs import describing
from herdlab.experiments.jobs.ledger import RunId
from herdlab.experiments.jobs.unfinished import Unfinished
from herdlab.experiments.storage import store
from herdlab.experiments.storage.layout import STORE
from herdlab.experiments.tracking import hooks, identity, libraries, states
from herdlab.experiments.tracking.dependencies import Dependencies, Present, origin
from herdlab.experiments.tracking.observations import Observations
from herdlab.result import Result
from herdlab.settings import Settings
from herdlab.users import module_state
from herdlab.users.files import is_reference, load_reference
from herdlab.users.modules import imported_modules

_CALLABLE_PARTS = ("herdlab.algorithms.", "herdlab.problems.", "herdlab.formats.")


class ChangedError(ValueError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} has changed since this job was planned: run the workflow again")


class Worker:
    def __init__(self, job: dict[str, Any], job_file: Path, threads: int) -> None:
        self.job, self.cells, self.threads = job, job["cells"], threads
        self.references: list[str] = self.cells[0]["references"]
        self.present = Present.in_job()
        self._sources = {Path(file): state for file, state in job["sources"].items()}
        self._loading_log = job_file.absolute().with_suffix(".observed")
        self._name = f"{job_file.parent.name}-{job_file.stem}"
        self._code = " ".join(os.path.relpath(reference) for reference in self.references)
        self._built: tuple[Any, Objective] | None = None
        self._warm: set[tuple[str, str]] = set()
        self._checked: set[str] = set()
        self._state_is_hidden = False
        # Otherwise numba sets itself up in each child, and within the first run's time.
        compiler.warm_up(for_compiling=bool(self.references))

    def stored(self) -> Iterator[RunId]:
        for number, cell in enumerate(self.cells):
            found = store.find(self._folder(cell), cell["epoch"], self.present).runs
            yield from ((number, seed) for seed in cell["seeds"] if seed in found)

    def load(self) -> Observations:
        """Import the users' files, each from the project's folder. A `chdir` of theirs stays."""
        self._loading_log.unlink(missing_ok=True)
        chosen = self.present.project
        with self._observing(self._loading_log):
            for reference in self.references:
                os.chdir(self.present.project)
                load_reference(reference)
                chosen = chosen if Path.cwd() == self.present.project else Path.cwd()
        os.chdir(chosen)
        return Observations([self._loading_log], self.present)

    def warm_up(self, number: int) -> None:
        """Load what herdlab needs for a cell, so that the processes forked from this need not."""
        cell = self.cells[number]
        name, kind = cell["algorithm"]["name"], cell["kind"]
        if not is_reference(name) and (name, kind) not in self._warm:
            self._warm.add((name, kind))
            bounds = (0, 1) if kind == "reals" else None
            stand_in = catalog.problem(np.sum, n=8, maximize=True, bounds=bounds)
            with suppress(ValueError):  # not every algorithm runs on its defaults
                run.optimize(stand_in, name, budget=2)
        self._parts_of_herdlab()
        gc.freeze()

    def watch_state(self) -> Callable[[], bool]:
        """Return a function that says whether this process is certainly still as it is now."""
        if not self.references:
            return lambda: True
        first = _lasting_state()
        return lambda: not self._state_is_hidden and first is not None and first == _lasting_state()

    def make_run(self, number: int, seed: int) -> None:
        cell = self.cells[number]
        if not is_reference(cell["problem"]["name"]):
            self._objective(cell["problem"])  # unobserved: its file is in the key
        if not self.references:
            return self._store(cell, *self._compute(cell, seed), {})
        self._state_is_hidden = True
        with Unfinished(self._folder(cell), cell["epoch"], seed) as unfinished:
            unfinished.start(self._loading_log, self.present)
            with self._observing(unfinished.log):
                computed = self._compute(cell, seed, unfinished.journal)
            seen = Observations([unfinished.log, self._loading_log], self.present)
            self.present.note_products(seen.products())
            used = self.present.with_rewritten(seen.dependencies(), seen.updated(), self._code)
            self._store(cell, *computed, used | self._parts_of_herdlab())
        self._state_is_hidden = seen.may_hide_state
        return None

    def _compute(
        self, cell: dict[str, Any], seed: int, journal: Path | None = None
    ) -> tuple[Result, dict[str, Any]]:
        objective = self._objective(cell["problem"])
        settings = Settings.parse(**cell["settings"])
        named = cell["algorithm"]
        algorithm = catalog.define_algorithm(named["name"], **named["arguments"])
        workers = self.threads if self.threads > 1 else None
        attempt = partial(run.run, objective, algorithm, settings, seed, workers=workers)
        with Clock(time.process_time).without_compilation() as clock:
            try:
                result = attempt(journal=journal, only_if_slow=True)
            except JournalError:
                if not journal:
                    raise
                journal.unlink()  # it is damaged, so the run starts again
                result = attempt(journal=journal, only_if_slow=True)
        facts = {"n": objective.n, "maximize": objective.maximize, "optimum": objective.optimum}
        facts["target"] = settings.target_value(objective)
        return result, {
            "row": describing.row(seed, result),
            "seconds": clock.seconds(),
            "problem": facts,
        }

    def _objective(self, named: dict[str, Any]) -> Objective:
        """A built-in problem is built once, but a user's for each run, as it may keep state."""
        if not self._built or self._built[0] != named or is_reference(named["name"]):
            self._built = None  # frees the old instance first, which may be large
            self._built = named, catalog.problem(named["name"], **named["arguments"])
        return self._built[1]

    def _store(
        self, cell: dict[str, Any], result: Result, fields: dict[str, Any], used: Dependencies
    ) -> None:
        if self.references or cell["key"] not in self._checked:
            self._check_unchanged(cell)
            self._checked.add(cell["key"])
        finished = store.StoredRun(
            **fields,
            machine=describing.machine() | cell["libraries"],
            used=used,
            origin=origin(self.present.project, self._code),
            trace=result.trace,
            records=result.records,
        )
        store.append(self._folder(cell) / f"{cell['epoch']}-{self._name}.runs", finished)

    def _check_unchanged(self, cell: dict[str, Any]) -> None:
        for source, planned in self._sources.items():
            if states.of_file(source) != planned:
                raise ChangedError(str(source))
        for file, planned in cell["inputs"].items():
            if identity.input_checksum(Path(file)) != planned:
                raise ChangedError(file)
        names = cell["algorithm"]["name"], cell["problem"]["name"]
        if libraries.versions(*names) != cell["libraries"]:
            raise ChangedError("a library")

    def _parts_of_herdlab(self) -> Dependencies:
        """The built-in problems and algorithms that users' code has loaded, which the key lacks."""
        loaded = (m for name, m in list(sys.modules.items()) if name.startswith(_CALLABLE_PARTS))
        files = {str(Path(module.__file__ or "").resolve()) for module in loaded}
        beyond = sorted(files.difference(self.job["sources_of_every_key"]))
        names = (f"herdlab:{Path(file).relative_to(PACKAGE)}" for file in beyond)
        return {name: self.present.state(name) for name in names}

    def _folder(self, cell: dict[str, Any]) -> Path:
        return self.present.project / STORE / cell["key"]

    def _observing(self, log: Path) -> AbstractContextManager[None]:
        return hooks.observing(log, self.present.project, self.present.ignored)


def _lasting_state() -> str | None:
    modules = imported_modules()
    arithmetic = np.geterr(), decimal.getcontext().prec, decimal.getcontext().rounding
    return module_state.checksum([modules, str(Path.cwd()), dict(os.environ), sys.path, arithmetic])
