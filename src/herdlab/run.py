"""One run: an algorithm on a problem, under settings, from a seed."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from herdlab.catalog import algorithm_class
from herdlab.core.component import Algorithm, Count
from herdlab.core.evaluator import Evaluator
from herdlab.core.limits import UNLIMITED
from herdlab.core.objective import Kind, Objective
from herdlab.core.parameters import ParameterError, Parameters, refuse_unknown, suggestion
from herdlab.core.seeding import seeded
from herdlab.core.tally import Finished
from herdlab.transforms.encoding import Encoding
from herdlab.transforms.following import followed
from herdlab.transforms.mask import masked
from herdlab.transforms.shift import shifted


class Noise(Parameters):
    sd: float = Field(ge=0, description="Standard deviation of the Gaussian noise on a sample.")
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
    target: float | Optimum | None = Field(
        None,
        description="Stop at a value this good: a number, `optimum`, "
        "or `{value: optimum, tolerance}`.",
    )
    mask: bool = Field(
        False, description="Move the optimum for each seed: XOR and permute bits, or shift reals."
    )
    noise: Noise | None = Field(None, description="`sd`, or `{sd, span}`: additive noise.")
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

    def target_value(self, objective: Objective) -> float | None:
        """The number at which a run on `objective` stops."""
        if not isinstance(self.target, Optimum):
            return self.target
        if objective.optimum is None:
            raise ParameterError(
                "this problem does not know its optimum: give target as a number", "target"
            )
        return float(objective.optimum - self.target.tolerance * (1 if objective.maximize else -1))


@dataclass(frozen=True, eq=False)
class Result:
    x: np.ndarray
    """The best solution, or under noise the recommended one, in the problem's coordinates."""
    value: float
    """Its value, free of noise."""
    evaluations: int
    generations: int
    """Complete generations after the initial one."""
    trace: np.ndarray
    """A row (evaluation, value) for each change of the reported value."""
    records: dict[str, np.ndarray]
    """The probes named in `record`, with the `generation` and `evaluations` of each snapshot."""

    def __repr__(self) -> str:
        return f"<result: {self.value} after {self.evaluations} evaluations>"


def check(kind: Kind, algorithm: Algorithm, settings: Settings) -> None:
    """Refuse a combination that cannot run, and name the remedy."""
    name = type(algorithm).__name__
    if settings.budget is None and settings.generations is None:
        raise ParameterError("a run needs a limit: give budget or generations", "budget")
    if settings.encoding and kind == "bits":
        raise ParameterError("the problem is on bits already: leave encoding out", "encoding")
    if ("bits" if settings.encoding else kind) not in algorithm.kinds:
        if settings.encoding:
            raise ParameterError(f"{name} searches reals: leave encoding out", "encoding")
        remedy = {
            "reals": "add encoding: {name: gray, bits: 16}, or use ga or pso",
            "bits": "use an algorithm for bits, such as ga or hea",
        }[kind]
        raise ParameterError(
            f"{name} searches {algorithm.kinds[0]}, but the problem is on {kind}: {remedy}", "name"
        )
    for probe in settings.record:
        if probe not in algorithm.probes:
            hint = suggestion(probe, algorithm.probes)
            raise ParameterError(f"{name} has no probe {probe!r}{hint}", "record")


def run(
    objective: Objective,
    algorithm: Algorithm,
    settings: Settings,
    seed: int,
    progress: Callable[[int, float], None] | None = None,
) -> Result:
    check(objective.kind, algorithm, settings)
    with nullcontext() if objective.built_in and algorithm.built_in else seeded(seed):
        return _run(objective, algorithm, settings, seed, progress)


def _run(
    objective: Objective,
    algorithm: Algorithm,
    settings: Settings,
    seed: int,
    progress: Callable[[int, float], None] | None,
) -> Result:
    target = settings.target_value(objective)
    if algorithm.small_steps:
        objective = followed(objective)
    if settings.mask:
        objective = (masked if objective.kind == "bits" else shifted)(objective, seed)
    if settings.encoding:
        objective = settings.encoding.apply(objective)
    evaluator = Evaluator(
        objective,
        seed,
        settings.budget,
        settings.generations,
        target,
        record=settings.record,
        progress=progress,
        **(dict(settings.noise) if settings.noise else {}),
    )
    try:
        with suppress(Finished):
            algorithm.search(evaluator)
    finally:
        evaluator.close()
    return _result(objective, evaluator)


def _result(objective: Objective, evaluator: Evaluator) -> Result:
    tally = evaluator.tally
    if not tally.evaluations:
        raise ValueError("the algorithm returned without evaluating a point")
    best, value = objective.checked(tally.best), tally.sense * tally.best_score
    if tally.problem.has_increments() and objective(best) != value:
        raise ValueError(f"the problem's try_flip gave {value}, but evaluate {objective(best)}")
    return Result(
        x=objective.decode(best),
        value=value,
        evaluations=tally.evaluations,
        generations=max(tally.generations - 1, 0),
        trace=evaluator.trace(),
        records=evaluator.recorder.records(),
    )


def optimize(
    problem: Objective,
    algorithm: str | type[Algorithm],
    *,
    seed: int = 0,
    progress: Callable[[int, float], None] | None = None,
    **parameters: Any,
) -> Result:
    """Run `algorithm` on `problem`.

    `parameters` are the algorithm's, and the run's: budget, generations, target, mask, noise,
    encoding and record. `progress(evaluations, value)` is called some fifty times a second.
    """
    if not isinstance(problem, Objective):
        raise ParameterError(f"problem should come from herdlab.problem(...), not be {problem!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise ParameterError(f"seed={seed!r}: should be a whole number from 0", "seed")
    settings = {key: parameters.pop(key) for key in Settings.model_fields if key in parameters}
    model = algorithm_class(algorithm)
    refuse_unknown(parameters, [*model.model_fields, *Settings.model_fields, "seed"])
    definition = model.parse(**parameters)
    return run(problem, definition, Settings.parse(**settings), int(seed), progress)
