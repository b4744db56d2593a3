"""A generation of an evolution strategy: from its samples z to points, scores and a ranking."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from herdlab.algorithms.parts.box import Box
from herdlab.algorithms.parts.gaussian import Gaussian
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.core.arrays import copy, zeros
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class Generation(Struct):
    box: Box
    gaussian: Gaussian
    size: int
    samples: np.ndarray  # under noise, one more row stays 0, so that the mean is scored too
    population: Population
    average: np.ndarray  # of the recent means
    penalties: np.ndarray
    keys: np.ndarray
    order: np.ndarray
    best: float  # scores, free of penalties
    median: float
    worst: float
    deviation: float  # the largest, in sides of the box

    def __init__(self, evaluator: Evaluator, box: Box, gaussian: Gaussian, size: int) -> None:
        population = Population(evaluator, size + evaluator.noisy)
        population.positions()[:] = box.corner
        super().__init__(
            box=box,
            gaussian=gaussian,
            size=size,
            samples=gaussian.blocks.vectors(population.size),
            population=population,
            average=np.zeros(evaluator.n),
            penalties=zeros(population.size, float),
            keys=zeros(size, float),
            order=zeros(size, np.uint32),
        )

    def probes(self) -> dict[str, Callable[[], Any]]:
        def mean() -> np.ndarray:
            box, x = self.box, self.box.corner.copy()
            x[box.free] = self.gaussian.mean[: len(box.free)].clip(box.low, box.high)
            return x

        return {"mean": mean, "deviation": lambda: self.deviation, "population": lambda: self.size}

    @kernel(allocates=False)
    def move(self) -> None:
        self.deviation = self.box.move(self.gaussian)

    @kernel(allocates=False)
    def evaluate(self, tally: Tally, steadiness: float) -> None:
        """Under noise, the mean is averaged over about `steadiness` generations."""
        population, keys, order, size = self.population, self.keys, self.order, self.size
        outside = False
        for k in range(population.size):
            self.gaussian.locate(self.samples[k])
            self.penalties[k] = self.box.place(population.points[k], self.gaussian)
            outside |= self.penalties[k] > 0
        if tally.noisy:
            mean, average = population.points[size], self.average
            for i in range(population.n):
                average[i] = mean[i] = mean[i] + (average[i] - mean[i]) * steadiness / (
                    1 + steadiness
                )
        population.evaluate(tally, 0, population.size)
        copy(keys, population.scores)
        for penalised in range(1 + outside):
            sort_descending(keys, order, population.scratch)
            if penalised:
                break
            self.best, self.worst = keys[order[0]], keys[order[size - 1]]
            self.median = keys[order[size // 2]]
            spread = keys[order[size // 4]] - keys[order[3 * size // 4]]
            for k in range(size if outside and spread < math.inf else 0):
                keys[k] -= min(spread * self.penalties[k], 1e300)
