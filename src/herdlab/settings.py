"""What a run needs besides a problem and an algorithm, and which combinations are refused."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from herdlab.core.component import Algorithm, Count
from herdlab.core.limits import UNLIMITED
from herdlab.core.objective import Kind, Objective
from herdlab.core.parameters import ParameterError, Parameters, suggestion
from herdlab.transforms.encoding import Encoding


class Noise(Parameters):
    sd: float = Field(0, ge=0, description="Standard deviation of Gaussian noise to add.")
    span: Count = Field(1, description="Samples averaged for one candidate.")


class Optimum(Parameters):
    """A target that is relative to the problem's best possible value."""

    value: Literal["optimum"] = "optimum"
    tolerance: float = Field(0, ge=0, description="How far short of it a value may fall.")


class Settings(Parameters):
    """What a run needs besides the problem and the algorithm. The first limit reached ends it."""

    budget: int | None = Field(None, ge=1, lt=UNLIMITED, description="Limit on evaluations.")
    generations: int | None = Field(
        None, ge=0, lt=UNLIMITED, description="Limit on generations after the initial one."
    )
    seconds: float | None = Field(
        None, gt=0, le=1e9, description="Limit on wall time, not counting compilation."
    )
    target: float | Optimum | None = Field(
        None,
        description="Stop at a value this good: a number, `optimum`, "
        "or `{value: optimum, tolerance}`.",
    )
    start: Any = Field(None, description="A point that is evaluated first, and searched from.")
    on_failure: Literal["stop", "worst"] = Field(
        "stop", description="What an exception, NaN or a non-number does: end the run, or lose."
    )
    mask: bool = Field(
        False, description="Move the optimum for each seed: XOR and permute bits, or shift reals."
    )
    noise: Noise | None = Field(
        None, description="`sd`, or `{sd, span}`: added noise, and samples to average."
    )
    encoding: Encoding | None = Field(
        None, description="`{name: gray or binary, bits}`: search reals through bits."
    )
    record: tuple[str, ...] = Field((), description="The algorithm's probes to record.")

    @field_validator("noise", "encoding", "record", mode="before")
    @classmethod
    def _short_forms(cls, value: Any, info: Any) -> Any:
        if info.field_name == "record":
            return [value] if isinstance(value, str) else value or ()
        model, first = (Noise, "sd") if info.field_name == "noise" else (Encoding, "name")
        if value is None or isinstance(value, model):
            return value
        return model.parse(**(value if isinstance(value, dict) else {first: value}))

    @field_validator("target", mode="before")
    @classmethod
    def _target_forms(cls, value: Any) -> Any:
        if isinstance(value, str) and value.strip().lower() == "optimum":
            return Optimum()
        if isinstance(value, str) and value.strip()[:1].isalpha():
            raise ValueError("should be a number, optimum, or {value: optimum, tolerance: 1e-8}")
        return Optimum.parse(**value) if isinstance(value, dict) else value

    @field_validator("start", mode="before")
    @classmethod
    def _start_forms(cls, value: Any) -> Any:
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, Mapping):
            return dict(value)
        if np.ndim(value) != 1:
            raise ValueError("should be a list of numbers, a string of bits, or the variables")
        return np.asarray(value, float).tolist()

    def start_point(self, objective: Objective) -> np.ndarray | None:
        if self.start is None:
            return None
        try:
            if objective.variables and not isinstance(self.start, dict):
                raise ValueError("x should give each variable by its name")
            x = objective.checked(self.start)
            if objective.bounds:
                low, high = objective.bounds
                for i in np.flatnonzero((x < low) | (x > high)):
                    raise ValueError(f"x[{i}] is {x[i]}, outside [{low[i]}, {high[i]}]")
        except ValueError as error:
            raise ParameterError(f"start: {error}", "start") from None
        return x

    def target_value(self, objective: Objective) -> float | None:
        """The number at which a run on `objective` stops."""
        if not isinstance(self.target, Optimum):
            return self.target
        if objective.optimum is None:
            raise ParameterError(
                "this problem does not know its optimum: give target as a number", "target"
            )
        return float(objective.optimum - self.target.tolerance * (1 if objective.maximize else -1))


def check(kind: Kind, algorithm: Algorithm, settings: Settings) -> None:
    """Refuse a combination that cannot run, and name the remedy."""
    name = type(algorithm).__name__
    if settings.budget is None and settings.generations is None and settings.seconds is None:
        raise ParameterError("a run needs a limit: give budget, generations or seconds", "budget")
    if settings.encoding and kind == "bits":
        raise ParameterError("the problem is on bits already: leave encoding out", "encoding")
    if ("bits" if settings.encoding else kind) not in algorithm.kinds:
        if settings.encoding:
            raise ParameterError(f"{name} searches reals: leave encoding out", "encoding")
        remedy = {
            "reals": "add encoding: {name: gray, bits: 16}, or use hea_real, ga or pso",
            "bits": "use an algorithm for bits, such as ga or hea",
        }[kind]
        raise ParameterError(
            f"{name} searches {algorithm.kinds[0]}, but the problem is on {kind}: {remedy}", "name"
        )
    for probe in settings.record:
        if probe not in algorithm.probes:
            hint = suggestion(probe, algorithm.probes)
            raise ParameterError(f"{name} has no probe {probe!r}{hint}", "record")
