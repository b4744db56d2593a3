"""Reproducible black-box optimisation. Names are imported on first use, for a quick start."""

from importlib import import_module
from typing import Any

from herdlab.core.garbage import collection_paused

_HOMES = {
    "problem": "catalog",
    "optimize": "run",
    "search": "ask_tell",
    "check": "checking",
    "Result": "result",
    "herd": "algorithms.parts.herding_alone",
    "load": "experiments.storage.results",
    "Algorithm": "core.component",
    "Problem": "core.component",
    "SearchCost": "core.cost",
    "FunctionCost": "core.cost",
    "Evaluator": "core.evaluator",
    "Tally": "core.tally",
    "Objective": "core.objective",
    "Struct": "core.struct",
    "kernel": "core.kernel",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'herdlab' has no attribute {name!r}")
    with collection_paused():
        globals()[name] = value = getattr(import_module(f"herdlab.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
