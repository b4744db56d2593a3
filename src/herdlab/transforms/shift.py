"""A random shift, which moves the optimum of a problem on reals."""

from dataclasses import replace

import numpy as np

from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.core.struct import Struct

LARGEST_SHIFT = 0.2  # in either direction, as a share of the box's width


def shifted(objective: Objective, seed: int) -> Objective:
    """The function at x + shift, clipped to the box, outside which it may be undefined."""
    assert objective.bounds is not None
    low, high = (np.array(side) for side in objective.bounds)
    shift = (2 * Random(seed, "mask").uniforms(objective.n) - 1) * LARGEST_SHIFT * (high - low)
    return replace(
        objective,
        new_state=lambda: Shifted(
            inner=objective.new_handle(),
            shift=shift,
            low=low,
            high=high,
            point=objective.new_point(),
        ),
        decode=lambda x: objective.decode(np.clip(x + shift, low, high)),
        encode=lambda x: np.clip(objective.encode(x) - shift, low, high),
    )


class Shifted(Struct):
    inner: ProblemHandle
    shift: np.ndarray
    low: np.ndarray
    high: np.ndarray
    point: np.ndarray

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        point, shift, low, high = self.point, self.shift, self.low, self.high
        for i in range(len(x)):
            point[i] = min(max(x[i] + shift[i], low[i]), high[i])
        return self.inner.evaluate(point)
