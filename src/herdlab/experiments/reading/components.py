"""An entry of an experiment file as an algorithm or a problem of the catalogue."""

from collections.abc import Iterable
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from herdlab import catalog
from herdlab.core.component import Algorithm, Problem
from herdlab.core.parameters import ParameterError, suggestion
from herdlab.experiments.jobs import download
from herdlab.experiments.reading.entries import Entry
from herdlab.experiments.reading.schema import ProblemExtras
from herdlab.experiments.tracking.identity import Fingerprint, Snapshot
from herdlab.settings import ALGORITHM_SETTINGS, PROBLEM_SETTINGS, refuse_clashes


@dataclass
class ResolvedEntry:
    """An entry with the algorithm or the problem that it names, which is its `model`."""

    entry: Entry
    name: str
    arguments: dict[str, Any]
    model: Any
    fingerprint: Fingerprint
    settings: dict[str, Any]
    """What the entry says about the run, such as its budget."""
    targets: list[float] = field(default_factory=list)
    urls: dict[Path, str] = field(default_factory=dict)
    """The instance to download, by its destination."""
    workers: int | None = None


def algorithm(entry: Entry, files: Snapshot) -> ResolvedEntry:
    name, arguments = _split(entry, ALGORITHM_SETTINGS)
    model = _define(Algorithm, name, arguments, ALGORITHM_SETTINGS)
    settings = pick(entry.values, ALGORITHM_SETTINGS)
    return ResolvedEntry(entry, name, arguments, model, files.fingerprint(name, model), settings)


def problem(entry: Entry, files: Snapshot) -> ResolvedEntry:
    reserved = (*PROBLEM_SETTINGS, *ProblemExtras.model_fields)
    name, arguments = _split(entry, reserved)
    extras = ProblemExtras.parse(**pick(entry.values, ProblemExtras.model_fields))
    urls = {}
    if extras.url and not extras.sha256:
        raise ParameterError("a url needs the file's sha256", "url")
    if extras.url and extras.sha256 and not Path(str(arguments.get("path", ""))).is_file():
        target = download.destination(extras.url, extras.sha256)
        arguments["path"], urls[target] = str(target), extras.url
        if not target.exists():
            files.checksums[target] = extras.sha256
    model = _define(Problem, name, arguments, reserved)
    fingerprint = files.fingerprint(name, model)
    if extras.sha256 and extras.sha256 not in fingerprint["files"]:
        if not model.files():
            raise ParameterError("sha256 needs a path or a url", "sha256")
        cause = f"has the sha256 {fingerprint['files'][0]}, not {extras.sha256}"
        remedy = ": delete it to download it again" if urls else ""
        raise ParameterError(f"{model.files()[0]} {cause}{remedy}", "sha256")
    settings = pick(entry.values, PROBLEM_SETTINGS)
    return ResolvedEntry(
        entry, name, arguments, model, fingerprint, settings, extras.targets, urls, extras.workers
    )


def _split(entry: Entry, reserved: Iterable[str]) -> tuple[str, dict[str, Any]]:
    arguments = {key: value for key, value in entry.values.items() if key not in reserved}
    if not isinstance(name := arguments.pop("name", None), str):
        raise ParameterError("name is required, as in {name: ..., ...}")
    return name, arguments


def _define(base: Any, name: str, arguments: dict[str, Any], reserved: Iterable[str]) -> Any:
    """Call the catalogue, and add hints to its errors for keys that only experiment files have."""
    try:
        with chdir(Path.cwd()):  # a user's file may change it
            found = catalog.find(base, name)
        listing = ("instances",) if base is Problem else ()
        refuse_clashes(found, ("name", "sweep", *listing, *reserved))
        define = catalog.define_problem if base is Problem else catalog.define_algorithm
        with chdir(Path.cwd()):
            return define(name, **arguments)
    except ParameterError as error:
        key = error.key
        if not str(error).startswith(f"unknown parameter {key!r}"):
            raise
        hint = suggestion(key, (*reserved, "sweep", "instances"))
        if key in PROBLEM_SETTINGS:
            hint = " (it belongs at the top or to a problem)"
        elif key in ALGORITHM_SETTINGS:
            hint = " (it belongs to an algorithm)"
        elif "did you mean" in str(error) or "did you mean" not in hint:
            raise
        raise ParameterError(f"unknown parameter {key!r}{hint}", key) from None


def pick(values: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: values[key] for key in keys if key in values}
