"""What a run needs besides a problem and an algorithm, and which combinations are refused.

`Settings` is the one list of them: `optimize`, `search`, the command and experiment files all
take their keys from it. This module imports neither NumPy nor numba, so that it loads quickly.
"""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, field_validator

from herdlab.core.limits import MAX_COUNT, UNLIMITED
from herdlab.core.parameters import ParameterError, Parameters, suggestion

if TYPE_CHECKING:
    import numpy as np

    from herdlab.core.component import Algorithm
    from herdlab.core.objective import Kind, Objective


class Noise(Parameters):
    sd: float = Field(0, ge=0, description="Standard deviation of Gaussian noise to add.")
    span: int = Field(1, ge=1, le=MAX_COUNT, description="Samples averaged for one candidate.")


class Encoding(Parameters):
    """Each variable is `bits` bits, most significant first, spanning its bounds evenly."""

    name: Literal["gray", "binary"] = Field("gray", description="The code.")
    bits: int = Field(16, ge=1, le=52, description="Bits for each variable.")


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
        "stop",
        description="After an exception, NaN or a non-number: `stop` the run, "
        "or count the point as the `worst` and go on.",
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
        import numpy as np

        if np.ndim(value) != 1:
            raise ValueError("should be a list of numbers, a string of bits, or the variables")
        return np.asarray(value, float).tolist()

    def start_point(self, objective: "Objective") -> "np.ndarray | None":
        """`start` as a point of `objective`, which must lie within its bounds."""
        if self.start is None:
            return None
        try:
            if objective.variables and not isinstance(self.start, dict):
                raise ValueError("x should give each variable by its name")
            x = objective.checked(self.start)
            if objective.bounds:
                low, high = objective.bounds
                for i in ((x < low) | (x > high)).nonzero()[0]:
                    raise ValueError(f"x[{i}] is {x[i]}, outside [{low[i]}, {high[i]}]")
        except ValueError as error:
            raise ParameterError(f"start: {error}", "start") from None
        return x

    def target_value(self, objective: "Objective") -> float | None:
        """The number at which a run on `objective` stops."""
        if not isinstance(self.target, Optimum):
            return self.target
        if objective.optimum is None:
            raise ParameterError(
                "this problem does not know its optimum: give target as a number", "target"
            )
        return float(objective.optimum - self.target.tolerance * (1 if objective.maximize else -1))


# In an experiment, these two belong to an algorithm's entry, and the others to a problem's.
ALGORITHM_SETTINGS = ("encoding", "record")
PROBLEM_SETTINGS = tuple(key for key in Settings.model_fields if key not in ALGORITHM_SETTINGS)
# Arguments of a run that are no settings, as all runs of an experiment's cell share their settings.
RUN_OPTIONS = ("seed", "workers", "journal")
# All that `optimize` takes besides an algorithm's own parameters.
RUN_KEYS = ("problem", "algorithm", "progress", *RUN_OPTIONS, *Settings.model_fields)


def refuse_clashes(component: Any, keys: Iterable[str]) -> None:
    """Refuse a class with a parameter that is named like one of the keys given beside it."""
    parameters = getattr(component, "model_fields", ())
    for key in keys:
        if key in parameters:
            raise ParameterError(
                f"{component.__name__} cannot have a parameter named {key!r}: herdlab reads that "
                "key itself, so it would never arrive. Give the parameter another name",
                "name",
            )


def check_combination(kind: "Kind", algorithm: "Algorithm", settings: Settings) -> None:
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
