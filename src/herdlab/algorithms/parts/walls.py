"""Boundary handling: what becomes of a variable that leaves the box."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from herdlab.core.arrays import aligned
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct

Rule = Literal["reflect", "clamp", "none"]
Boundary = Annotated[
    Rule,
    Field(description="What a real does at a wall of the box: bounce back, stop there, or pass."),
]


class Walls(Struct):
    """The walls of the box. Under the rule `none`, they are infinitely far away."""

    reflect: bool
    low: np.ndarray
    high: np.ndarray

    def __init__(self, evaluator: Evaluator, rule: Rule) -> None:
        assert evaluator.bounds is not None
        low, high = (aligned(side, float) for side in evaluator.bounds)
        if rule == "none":
            low[:], high[:] = -math.inf, math.inf
        super().__init__(reflect=rule == "reflect", low=low, high=high)

    @kernel(allocates=False)
    def confine(self, i: int, value: float) -> float:
        """Bring a value of variable i back into the box, by as many reflections as it needs."""
        low, high = self.low[i], self.high[i]
        if self.reflect and not low <= value <= high and low < high:
            period = 2 * (high - low)
            value = low + abs(value - low - period * np.rint((value - low) / period))
        return min(max(value, low), high)
