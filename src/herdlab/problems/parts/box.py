"""Problems on reals, which are searched in a box."""

from collections.abc import Callable
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.component import Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Kind, Objective
from herdlab.core.struct import Struct

LARGEST = 1e100

Side = float | tuple[float, ...]
Bounds = Annotated[
    tuple[Side, Side], Field(description="(low, high): each one number, or one for each variable.")
]


def corners(bounds: Bounds, n: int) -> tuple[np.ndarray, np.ndarray]:
    if any(np.shape(side) not in ((), (n,)) for side in bounds):
        raise ValueError(f"bounds should be (low, high), each one number or n={n} numbers")
    low, high = (np.array(side, float) for side in bounds)
    if not np.all((low >= -LARGEST) & (low < high) & (high <= LARGEST)):
        raise ValueError(f"bounds should be (low, high) with low < high, within ±{LARGEST}")
    return np.broadcast_to(low, n), np.broadcast_to(high, n)


class BoxProblem(Problem):
    n: Size = 30
    bounds: Bounds = (-5.12, 5.12)

    @property
    def kind(self) -> Kind:
        return "reals"

    @model_validator(mode="after")
    def _box_is_sound(self) -> Self:
        corners(self.bounds, self.n)
        return self

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(self.n, 1.5e-9 * self.n, bytes=32 * self.n)

    def objective(self, new_state: Callable[[], Struct], zero_at: float) -> Objective:
        """To minimise a function whose least value is 0, where every variable is `zero_at`."""
        low, high = corners(self.bounds, self.n)
        inside = np.all((low <= zero_at) & (zero_at <= high))
        return Objective(self.n, False, new_state, (low, high), optimum=0 if inside else None)
