"""A user's own function as a problem."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from herdlab.core.component import Problem, Size
from herdlab.core.objective import Kind, Objective
from herdlab.problems.parts.box import Bounds, corners
from herdlab.problems.parts.callbacks import function_states


class Function(Problem):
    """Your function of a NumPy array, plain or `@njit`: a callable, or `file.py:function`."""

    n: Size
    maximize: bool = Field(description="True to maximise, false to minimise.")
    bounds: Bounds | None = Field(None, description="(low, high) for reals; leave out for bits.")
    inputs: tuple[Path, ...] = Field((), description="Data files that it reads, to notice changes.")

    _function: Callable[..., Any] = PrivateAttr()

    @classmethod
    def around(cls, function: Callable[..., Any], parameters: dict[str, Any]) -> Self:
        problem = cls.parse(**_declared(function) | parameters)
        problem._function = function
        return problem

    @model_validator(mode="after")
    def _box_is_sound(self) -> Self:
        if self.bounds:
            corners(self.bounds, self.n)
        return self

    @property
    def kind(self) -> Kind:
        return "reals" if self.bounds else "bits"

    def build(self) -> Objective:
        bounds = corners(self.bounds, self.n) if self.bounds else None
        states = function_states(self._function, self.n, self.kind)
        return Objective(self.n, self.maximize, states, bounds, _optimum(self._function))


def _is_from_ioh(function: Any) -> bool:
    return hasattr(function, "meta_data") and hasattr(function, "bounds")


def _optimum(function: Any) -> float | None:
    """The optimum that a problem of ioh states, except where brute force shows it to be wrong."""
    if not _is_from_ioh(function) or not math.isfinite(function.optimum.y):
        return None
    about = function.meta_data
    wrong = {
        "MIS": about.instance > 1,
        "NQueens": about.n_variables in (4, 9),
        "ConcatenatedTrap": about.n_variables % 5 != 0,
    }
    return None if wrong.get(about.name) else function.optimum.y


def _declared(function: Any) -> dict[str, Any]:
    """The parameters that a problem of the ioh package states itself."""
    if not _is_from_ioh(function):
        return {}
    about, low, high = function.meta_data, function.bounds.lb, function.bounds.ub
    if low.dtype.kind != "f" and (set(low), set(high)) != ({0}, {1}):
        raise ValueError(f"{about.name} is on integers other than 0 and 1")
    return {
        "n": about.n_variables,
        "maximize": about.optimization_type.name == "MAX",
        "bounds": (low, high) if low.dtype.kind == "f" else None,
    }
