"""A generation of an evolution strategy: from its samples z to points, scores and a ranking."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.algorithms.parts.strategy.box import BoxHandler
from herdlab.algorithms.parts.strategy.gaussian import Gaussian
from herdlab.core.arrays import copy, zeros
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class Generation(Struct):
    box: BoxHandler
    gaussian: Gaussian
    size: int
    samples: np.ndarray  # under noise, one more row stays 0, so that the mean is scored too
    population: Population
    average: np.ndarray  # of the recent means, under noise
    penalties: np.ndarray  # for leaving the box
    outside: bool  # whether any sample left it
    keys: np.ndarray  # the scores less the penalties
    order: np.ndarray  # the samples by their keys, the best first
    best: float  # these three are scores without penalties
    median: float
    lower_quartile: float
    deviation: float  # the largest standard deviation along a variable, in sides of the box

    def __init__(
        self, evaluator: Evaluator, box: BoxHandler, gaussian: Gaussian, size: int
    ) -> None:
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
    def evaluate(self, tally: Tally, averaging: float) -> None:
        """Score the samples. Under noise, score the average of recent means too."""
        population, self.outside = self.population, False
        for k in range(population.size):
            self.gaussian.locate(self.samples[k])
            self.penalties[k] = self.box.place(population.points[k], self.gaussian)
            self.outside |= self.penalties[k] > 0
        if tally.noisy:
            mean, average = population.points[self.size], self.average
            kept = averaging / (1 + averaging)
            for i in range(population.n):
                average[i] = mean[i] = mean[i] + kept * (average[i] - mean[i])
        population.evaluate(tally, 0, population.size)

    @kernel(allocates=False)
    def rank(self) -> None:
        """Penalties count in interquartile ranges of the scores, so they need a sort of those."""
        keys, order, size = self.keys, self.order, self.size
        copy(keys, self.population.scores)
        for penalised in range(1 + self.outside):  # a loop, so that the sort is compiled only once
            sort_descending(keys, order, self.population.scratch)
            if penalised:
                break
            self.best, self.median = keys[order[0]], keys[order[size // 2]]
            self.lower_quartile = keys[order[3 * size // 4]]
            spread = keys[order[size // 4]] - self.lower_quartile
            if self.outside and spread < math.inf:
                for k in range(size):
                    keys[k] -= min(spread * self.penalties[k], 1e300)
