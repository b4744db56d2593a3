"""A problem class: one entry whose `instances` are seeds of a generator, or files."""

import inspect
from collections import Counter
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from herdlab import catalog
from herdlab.core.component import Problem
from herdlab.core.parameters import ParameterError
from herdlab.experiments.reading.entries import MAX_ENTRIES, Entry, matching_files, with_values
from herdlab.users.files import is_reference, load_reference

KEY = "instances"
_FORMS = 'instances takes a number, a list of seeds, or files, as in 15, [3, 4] or "sets/*.txt"'


def expand(entry: Entry) -> list[Entry]:
    """An entry for each instance, or else the entry itself."""
    values = dict(entry.values)
    if KEY not in values or not isinstance(values.get("name"), str):
        return [entry]
    if (asked := values.pop(KEY)) is None:
        return [replace(entry, values=values)]
    parameters = _parameters(values["name"])
    items = asked if isinstance(asked, list) else [asked]
    if items and all(isinstance(item, str) for item in items):
        parameter = _first_of(["path", "args.instance"], parameters, "reads no file")
        named = [pair for item in items for pair in matching_files(item, KEY).items()]
        if len(dict(named)) < len(named):  # files in several folders have the same name
            named = [(file, file) for _, file in named]
    else:
        parameter = _first_of(["seed", "instance", "args.instance"], parameters, "has no seed")
        first = int(values["name"].lower() == "ioh")  # its suites count from 1
        named = [(str(seed), seed) for seed in _seeds(asked, first)]
    if twice := [name for name, count in Counter(name for name, _ in named).items() if count > 1]:
        raise ParameterError(f"the instance {twice[0]} occurs twice", KEY)
    if parameter in values:
        raise ParameterError(f"instances sets {parameter}: leave one of them out", parameter)
    return [
        replace(entry, values=with_values(values, {parameter: value}), instance=name)
        for name, value in named
    ]


def _parameters(name: str) -> set[str]:
    with chdir(Path.cwd()):  # a user's file may change it
        found = load_reference(name) if is_reference(name) else None
    if found is None:
        found = catalog.built_in(Problem, name.lower())
    if hasattr(found, "model_fields") or not callable(found):
        return set(getattr(found, "model_fields", ()))
    return {f"args.{parameter}" for parameter in inspect.signature(found).parameters}


def _first_of(choices: list[str], parameters: set[str], lack: str) -> str:
    for choice in choices:
        if choice in parameters:
            return choice
    remedy = f"a Problem needs a parameter {choices[0]}, and a function a parameter instance"
    raise ParameterError(f"this problem {lack}, so it has no such instances ({remedy})", KEY)


def _seeds(asked: Any, first: int) -> list[Any]:
    if type(asked) is int and asked > MAX_ENTRIES:
        raise ParameterError(f"over the limit of {MAX_ENTRIES:,} instances", KEY)
    seeds = list(range(first, first + asked)) if type(asked) is int else asked
    if not (isinstance(seeds, list) and seeds and all(type(seed) is int for seed in seeds)):
        raise ParameterError(_FORMS, KEY)
    return seeds
