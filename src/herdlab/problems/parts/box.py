"""Problems on reals, and the ways in which users may write the box that they are searched in."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Box, Kind, Objective
from herdlab.core.parameters import ParameterError
from herdlab.core.struct import Struct

LARGEST = 1e100
FORMS = "(low, high), a pair for each variable, or {low, high}"

Side = float | tuple[float, ...]
Bounds = Annotated[
    dict[str, Side] | tuple[Side, Side],
    Field(description="(low, high), a pair for each variable, or `{low, high}`."),
]


def corners(bounds: Any, n: int) -> Box:
    """The lowest and the highest corner of the box."""
    return Box(*(np.broadcast_to(side, n) for side in _sides(bounds, n)))


def with_box(values: dict[str, Any], default: Any = None) -> dict[str, Any]:
    """The parameters, with `bounds` written as `{low, high}`. A missing `n` is taken from it."""
    if (bounds := values.get("bounds", default)) is None:
        return values
    try:
        n = int(float(values["n"]))
    except (KeyError, TypeError, ValueError, OverflowError):  # validation will name a bad n
        n = None
    low, high = _sides(bounds, n)
    counted = {"n": max(low.size, high.size)} if low.ndim or high.ndim else {}
    return counted | values | {"bounds": {"low": low.tolist(), "high": high.tolist()}}


def _sides(bounds: Any, n: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Low and high, each one number or n numbers."""
    sound = [sides for sides in _readings(bounds) if _fits(*sides, n)]
    if not sound:
        count = "one for each variable" if n is None else f"n={n} numbers"
        raise _refusal(f"should be {FORMS}, where low and high are each one number or {count}")
    if not all(np.isfinite(side).all() for side in sound[0]):
        raise _refusal(
            "should be finite, as a search starts from points all over the box: "
            "write the widest range in which the optimum may lie, such as (-1000, 1000)"
        )
    if len(sound) > 1:
        sound = [(low, high) for low, high in sound if (low < high).any()]
    sound = [(low, high) for low, high in sound if (low <= high).all()]
    if not sound or (sound[0][0] < -LARGEST).any() or (sound[0][1] > LARGEST).any():
        raise _refusal(f"should be {FORMS}, with low ≤ high, within ±{LARGEST}")
    if len(sound) > 1 and not np.array_equal(sound[0], sound[1]):
        as_sides, as_pairs = (f'{{"low": {a.tolist()}, "high": {b.tolist()}}}' for a, b in sound)
        raise _refusal(
            f"can be read in two ways at n=2: write {as_pairs} for a pair for each variable, "
            f"or {as_sides} for (low, high)"
        )
    return sound[0]


def _readings(bounds: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each (low, high) that the bounds might mean."""
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):  # SciPy's Bounds, which has only arrays
        return [(_numbers(np.squeeze(bounds.lb)), _numbers(np.squeeze(bounds.ub)))]
    if isinstance(bounds, Box):
        bounds = bounds._asdict()
    if isinstance(bounds, Mapping):
        named = set(bounds) == {"low", "high"}
        return [(_numbers(bounds["low"]), _numbers(bounds["high"]))] if named else []
    items = list(bounds) if np.iterable(bounds) and not isinstance(bounds, str) else []
    readings = [(_numbers(items[0]), _numbers(items[1]))] if len(items) == 2 else []
    if (pairs := _numbers(items)).shape == (len(items), 2):
        readings.append((pairs[:, 0], pairs[:, 1]))
    return readings


def _numbers(given: Any) -> np.ndarray:
    """Floats, with NaN for SciPy's None. Anything else gives a shape that `_fits` refuses."""
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        return np.zeros((0, 0))


def _fits(low: np.ndarray, high: np.ndarray, n: int | None) -> bool:
    n = max(low.size, high.size, 1) if n is None else n
    return all(side.shape in ((), (n,)) for side in (low, high))


def _refusal(cause: str) -> ParameterError:
    return ParameterError(f"bounds {cause}", "bounds")


class BoxProblem(Problem):
    """The parameters that the built-in problems on reals share."""

    n: Size = 30
    bounds: Bounds = (-5.12, 5.12)

    @property
    def kind(self) -> Kind:
        return "reals"

    @model_validator(mode="before")
    @classmethod
    def _read_bounds(cls, values: dict[str, Any]) -> dict[str, Any]:
        return with_box(values, cls.model_fields["bounds"].default)

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1.5e-9 * self.n, bytes=32 * self.n)

    def objective(self, new_state: Callable[[], Struct], zero_at: float) -> Objective:
        """The objective of minimising a function whose least value is 0, at all x = `zero_at`."""
        box = corners(self.bounds, self.n)
        inside = np.all((box.low <= zero_at) & (zero_at <= box.high))
        return Objective(self.n, False, new_state, box, optimum=0 if inside else None)
