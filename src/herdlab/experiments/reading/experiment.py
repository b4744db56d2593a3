"""An experiment file, checked in full and expanded into cells."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from herdlab.core.checksums import value_checksum
from herdlab.core.parameters import ParameterError, refuse_unknown
from herdlab.experiments.reading import components, entries, instances
from herdlab.experiments.reading.components import ResolvedEntry, pick
from herdlab.experiments.reading.document import Document
from herdlab.experiments.reading.entries import MAX_ENTRIES, Entry
from herdlab.experiments.reading.schema import DEFAULTS, ExperimentError, ExperimentFile
from herdlab.experiments.tracking.identity import Fingerprint, Snapshot, cell_key
from herdlab.settings import Settings, check_combination

MAX_CELLS = 100_000
MAX_RUNS = 10_000_000


@dataclass
class Cell:
    algorithm: ResolvedEntry
    problem: ResolvedEntry
    settings: Settings
    sources: str
    """A checksum of herdlab's code that decides its runs."""
    key: str

    @property
    def label(self) -> str:
        return f"{self.algorithm.entry.label} on {self.problem.entry.name}"


@dataclass
class Experiment:
    name: str
    title: str
    description: str
    runs: int
    first_seed: int
    workers: int
    cells: list[Cell]
    files: Snapshot


def read(path: Path) -> Experiment:
    """Raises an ExperimentError with the file and line of the first mistake."""
    document = Document(path)
    with document.at():
        refuse_unknown(document.data, [*ExperimentFile.model_fields, *DEFAULTS])
        file = ExperimentFile.parse(**pick(document.data, ExperimentFile.model_fields))
    algorithm_entries = _entries(document, "algorithms")
    problem_entries = _entries(document, "problems")
    count = len(algorithm_entries) * len(problem_entries)
    if count > MAX_CELLS or count * file.runs > MAX_RUNS:
        limits = f"the limit is {MAX_CELLS:,} cells and {MAX_RUNS:,} runs in all"
        raise document.error(("runs",), f"{count:,} cells of {file.runs:,} runs: {limits}")
    files = Snapshot()
    algorithms = _components(document, "algorithms", algorithm_entries, files)
    problems = _components(document, "problems", problem_entries, files)

    defaults = pick(document.data, DEFAULTS)
    parse_settings = cache(_settings)
    cells = []
    for algorithm in algorithms:
        for problem in problems:
            values = defaults | problem.settings | algorithm.settings
            try:
                settings, fingerprint = parse_settings(json.dumps(values), files)
                check_combination(problem.model.kind, algorithm.model, settings)
            except ParameterError as error:
                raise _cell_error(document, algorithm, problem, error) from None
            parts = algorithm.fingerprint, problem.fingerprint, fingerprint
            sources = value_checksum([part["sources"] for part in parts])
            cells.append(Cell(algorithm, problem, settings, sources, cell_key(*parts)))
    title = file.title or path.stem
    return Experiment(
        path.stem, title, file.description, file.runs, file.first_seed, file.workers, cells, files
    )


def _entries(document: Document, section: str) -> list[Entry]:
    found: list[Entry] = []
    labels: set[str] = set()
    for label, values in document.data[section].items():
        with document.at(section, label, subject=repr(label)):
            for entry in entries.expand(label, values):
                if entry.label in labels:
                    raise ParameterError(f"the label {entry.label!r} occurs twice")
                labels.add(entry.label)
                found += instances.expand(entry) if section == "problems" else [entry]
                if len(found) > MAX_ENTRIES:
                    raise ParameterError(f"over the limit of {MAX_ENTRIES:,} {section}")
    return found


def _components(
    document: Document, section: str, expanded: list[Entry], files: Snapshot
) -> list[ResolvedEntry]:
    make = components.algorithm if section == "algorithms" else components.problem
    made = []
    for entry in expanded:
        with document.at(section, entry.written_as, subject=repr(entry.name)):
            made.append(make(entry, files))
    return made


def _settings(values: str, files: Snapshot) -> tuple[Settings, Fingerprint]:
    given = {key: value for key, value in json.loads(values).items() if value is not None}
    if isinstance(given.get("start"), int):  # YAML has dropped its leading zeros
        raise ParameterError('start: put bits in quotes, as in "0110", and numbers in [ ]', "start")
    settings = Settings.parse(**given)
    return settings, files.fingerprint("settings", settings)


def _cell_error(
    document: Document, algorithm: ResolvedEntry, problem: ResolvedEntry, error: ParameterError
) -> ExperimentError:
    key = error.key
    if key in problem.settings:
        return document.error(("problems", problem.entry.written_as, key), str(error))
    if key in document.data and key not in algorithm.settings:
        return document.error((key,), str(error))
    cause = f"{algorithm.entry.label!r} on {problem.entry.label!r}: {error}"
    return document.error(("algorithms", algorithm.entry.written_as, key), cause)
