"""A population: points with their scores, and their ranking."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.core.arrays import copy, zeros
from herdlab.core.component import Count
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.parameters import Parameters
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


def chances_near(start: np.ndarray) -> np.ndarray:
    """Each bit's chance of being 1, for samples that differ from `start` in about two bits."""
    flip_chance = min(2 / len(start), 0.25)
    return np.where(start, 1 - flip_chance, flip_chance)


class Selecting(Parameters):
    """The parameters of an algorithm that learns from the best of each generation."""

    population: Count = Field(10, description="Points sampled in a generation.")
    selection: Count = Field(1, description="How many of the best of them are learned from.")

    @model_validator(mode="after")
    def _selection_fits(self) -> Self:
        if self.selection > self.population:
            raise ValueError(f"selection={self.selection} exceeds population={self.population}")
        return self


class Population(Struct):
    """`size` points of length `n`. A higher score is better."""

    n: int
    size: int
    points: np.ndarray  # padded rows
    scores: np.ndarray
    repeats: np.ndarray  # how often each point has been evaluated again
    order: np.ndarray  # the points' numbers after `rank`: best first, and ties in their own order
    scratch: np.ndarray  # for sorting

    def __init__(self, evaluator: Evaluator, size: int, random: bool = False) -> None:
        """Zeros, or uniformly random points of which the run's `start` replaces the first."""
        n, points = evaluator.n, evaluator.new_points(size)
        if random and evaluator.bounds:
            low, high = evaluator.bounds
            draws = evaluator.random.uniforms(size * n).reshape(size, n)
            points[:, :n] = np.minimum(low + draws * (high - low), high)
        elif random:
            points[:, :n] = evaluator.random.coins(size * n).reshape(size, n)
        if random and evaluator.start is not None:
            points[0, :n] = evaluator.start
        order, scratch = zeros(size, np.uint32), zeros(size, np.uint32)
        super().__init__(
            n=n,
            size=size,
            points=points,
            scores=zeros(size, float),
            repeats=zeros(size, float),
            order=order,
            scratch=scratch,
        )

    def positions(self) -> np.ndarray:
        return self.points[:, : self.n]

    @kernel(allocates=False)
    def evaluate(self, tally: Tally, first: int, end: int) -> None:
        """Evaluate the points from `first` to before `end`, as new ones."""
        tally.announce(self.points[first:end])
        for k in range(first, end):
            self.scores[k] = tally.score_in_place(self.points[k][: self.n])
            self.repeats[k] = 0

    @kernel(allocates=False)
    def reevaluate(self, tally: Tally, count: int) -> None:
        """Evaluate the first points again. Each one's score becomes the mean of its samples."""
        tally.announce(self.points[:count])
        for k in range(count):
            sample, earlier = tally.score_in_place(self.points[k][: self.n]), self.repeats[k] + 1
            self.scores[k] = (earlier * self.scores[k] + sample) / (earlier + 1)
            self.repeats[k] = earlier

    @kernel(allocates=False)
    def take(self, k: int, other: "Population", row: int) -> None:
        """Replace point k by a point of another population, with its score."""
        copy(self.points[k], other.points[row])
        self.scores[k], self.repeats[k] = other.scores[row], other.repeats[row]

    @kernel(allocates=False)
    def rank(self, count: int) -> None:
        """Fill at least the first `count` places of `order`."""
        if count == 1:
            best = 0
            for k in range(1, self.size):
                best = k if self.scores[k] > self.scores[best] else best
            self.order[0] = best
        else:
            sort_descending(self.scores, self.order, self.scratch)
