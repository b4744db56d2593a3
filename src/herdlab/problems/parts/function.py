"""A user's own function as a problem."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from herdlab.core.component import Problem, Size
from herdlab.core.function import UserFunction
from herdlab.core.objective import ARGUMENT_TYPES, Kind, Objective
from herdlab.core.parameters import ParameterError
from herdlab.problems.parts.box import Bounds, corners, with_box
from herdlab.problems.parts.callbacks import FunctionStates, argument_type
from herdlab.problems.parts.from_ioh import stated_optimum, stated_parameters
from herdlab.problems.parts.variables import described, variables_of


class Function(Problem):
    """Your function of a NumPy array, plain or `@njit`: a callable, or `file.py:function`."""

    n: Size
    maximize: bool = Field(description="True to maximise, false to minimise.")
    bounds: Bounds | None = Field(
        None, description="For reals: (low, high), a pair for each variable, or `{low, high}`."
    )
    variables: dict[str, Any] | None = Field(
        None,
        description="In place of n and bounds, by name: `{low, high, log, integer}`, or a list of "
        "choices. The function gets them as keywords.",
    )
    args: dict[str, Any] | tuple[Any, ...] = Field(
        {}, description="Further arguments for the function, by name or in order."
    )
    noisy: bool | None = Field(
        None, description="Whether a point's value varies; by default a run checks at its end."
    )
    vectorized: bool = Field(False, description="It takes rows of points, and gives their values.")
    inputs: tuple[Path, ...] = Field(
        (), description="Data files that it reads; a change reruns it."
    )

    _function: Callable[..., Any] = PrivateAttr()

    @classmethod
    def around(cls, function: Callable[..., Any], parameters: dict[str, Any]) -> Self:
        problem = cls.parse(**stated_parameters(function) | parameters)
        problem._function = function
        problem._check_arguments()
        return problem

    @model_validator(mode="before")
    @classmethod
    def _read_space(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(values.get("args", ()), Mapping | tuple | list):
            raise ParameterError("args should be a mapping, as in {'k': 3}, or a tuple", "args")
        if (given := values.get("variables")) is None:
            return with_box(values)
        if not isinstance(given, Mapping) or not given or values.get("bounds") is not None:
            cause = "should map names to ranges or choices, and takes the place of bounds"
            raise ParameterError(f"variables {cause}", "variables")
        if str(values.get("n", len(given))) != str(len(given)):
            raise ParameterError(f"there are {len(given)} variables: leave n out", "n")
        variables = {name: described(name, about) for name, about in given.items()}
        return values | {"n": len(variables), "variables": variables}

    def _check_arguments(self) -> None:
        """Refuse a function whose parameters do not fit the call, before any run."""
        positional, keywords = self._arguments()
        if self.variables and (positional or set(keywords) & set(self.variables)):
            raise ParameterError("with variables, args should be a mapping of other names", "args")
        code = getattr(self._function, "py_func", self._function)
        if inspect.isfunction(code):
            rng = {"rng": None} if self._takes_rng() else {}
            point = [] if self.variables else [None]
            try:
                signature = inspect.signature(code, follow_wrapped=False)
                signature.bind(*point, *positional, **keywords | (self.variables or {}) | rng)
            except TypeError as error:
                given = "the variables by name" if self.variables else "the point"
                cause = f"{code.__name__}{signature} is called with {given} and args"
                raise ParameterError(f"{cause}: {error}", "args") from None

    def _arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return ((), self.args) if isinstance(self.args, dict) else (self.args, {})

    def _takes_rng(self) -> bool:
        """Whether the function has a parameter `rng` that nothing else fills."""
        function, (positional, keywords) = self._function, self._arguments()
        filled = [*keywords, *(self.variables or ())]
        filled += function.keywords if isinstance(function, partial) else ()
        with suppress(ValueError, TypeError):  # not every callable tells its parameters
            names = list(inspect.signature(getattr(function, "py_func", function)).parameters)
            return (
                "rng" in names[0 if self.variables else 1 + len(positional) :]
                and "rng" not in filled
            )
        return False

    @property
    def kind(self) -> Kind:
        return "reals" if self.bounds or self.variables else "bits"

    def build(self) -> Objective:
        code, bounds, variables = self._function, self.bounds, None
        if self.variables:
            variables = variables_of(self.variables)
            low, high = zip(*(scale.interval() for scale in variables.scales.values()), strict=True)
            bounds = {"low": low, "high": high}
        function = UserFunction(
            code,
            argument_type(code, self.kind),
            *self._arguments(),
            variables=variables,
            vectorized=self.vectorized,
            takes_rng=self._takes_rng(),
        )
        states = FunctionStates(function, self.n, self.kind)
        box = corners(bounds, self.n) if bounds else None
        return Objective(self.n, self.maximize, states, box, stated_optimum(code), noisy=self.noisy)


def as_function(objective: Objective) -> Objective:
    """Any problem as a Python function, so that it can use workers and a journal."""
    function = UserFunction(objective, ARGUMENT_TYPES[objective.kind])
    states = FunctionStates(function, objective.n, objective.kind)
    return replace(objective, new_state=states, cheap_flips=0)
