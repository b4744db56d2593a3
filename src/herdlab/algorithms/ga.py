from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.variation import Mutation, RealMutation, cross
from herdlab.algorithms.parts.walls import Boundary, Walls
from herdlab.algorithms.parts.wheel import SELECTIONS, spin, weigh
from herdlab.core.arrays import zeros
from herdlab.core.component import Algorithm, Count, Probability
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import mean_gap
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally


class Ga(Algorithm):
    """A genetic algorithm, on bits or reals: the elite survives, and children fill the rest."""

    population: Count = Field(20, ge=2, description="Individuals in a generation.")
    elite: int | None = Field(
        None, ge=0, description="How many of the best survive; by default half."
    )
    parents: Count | None = Field(
        None,
        description="How many of the best may breed; by default all, or half if elitist.",
    )
    selection: Literal["roulette", "ranked", "elitist"] = Field(
        "ranked",
        description="A parent's chance goes by its lead over the worst parent (roulette), "
        "by its rank (ranked), or is the same for all (elitist).",
    )
    crossover: Literal["one_point", "two_point"] = Field(
        "two_point", description="Whether the parents' genes are cut at one point or at two."
    )
    crossover_probability: Probability = Field(
        0.6, description="Chance that a child has a second parent."
    )
    mutation_probability: Probability | None = Field(
        None, description="Chance that a gene mutates; by default 1/n, at most ½."
    )
    mutation_range: float | None = Field(
        None,
        gt=0,
        le=1e100,
        description="A mutation adds up to ± this to a real; by default 5% of the box.",
    )
    boundary: Boundary = "reflect"
    reevaluate: bool | None = Field(
        None,
        description="Evaluate each survivor again in every generation, and use the mean of "
        "its values. By default this is done only under noise.",
    )

    kinds: ClassVar = ("bits", "reals")
    small_steps: ClassVar = True
    scores_start: ClassVar = True
    probes: ClassVar = {"positions": "the population, with a row for each individual"}

    @model_validator(mode="after")
    def _counts_fit(self) -> Self:
        if (self.elite or 0) >= self.population:
            raise ValueError(f"elite={self.elite} should be below population={self.population}")
        if (self.parents or 0) > self.population:
            raise ValueError(f"parents={self.parents} exceeds population={self.population}")
        return self

    def mutation(self, evaluator: Evaluator) -> Mutation:
        chance = self.mutation_probability
        gap = mean_gap(min(1 / evaluator.n, 0.5) if chance is None else chance)
        if evaluator.bounds is None:
            return Mutation(gap=gap)
        low, high = evaluator.bounds
        reach = np.zeros(evaluator.n) + (self.mutation_range or 0.05 * (high - low))
        return RealMutation(gap=gap, reach=reach, walls=Walls(evaluator, self.boundary))

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population
        return SearchCost(7e-8 + 2e-10 * n, bytes=40 * size * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        size, half = self.population, self.population // 2
        population = Population(evaluator, size, random=True)
        evaluator.watch(positions=population.positions)
        breeding = Breeding(
            elite=half if self.elite is None else self.elite,
            selection=SELECTIONS.index(self.selection),
            wheel=zeros(self.parents or (half if self.selection == "elitist" else size), float),
            cuts=1 if self.crossover == "one_point" else 2,
            crossover_probability=self.crossover_probability,
            mutation=self.mutation(evaluator),
            reevaluate=evaluator.noisy if self.reevaluate is None else self.reevaluate,
        )
        evolve(evaluator.tally, population, Population(evaluator, size), breeding)


class Breeding(Struct):
    """The parameters by which one generation makes the next."""

    elite: int
    selection: int  # an index into SELECTIONS
    wheel: np.ndarray
    cuts: int
    crossover_probability: float
    mutation: Mutation
    reevaluate: bool


@kernel(allocates=False)
def evolve(tally: Tally, population: Population, parents: Population, breeding: Breeding) -> None:
    random, n, size = tally.random, population.n, population.size
    population.evaluate(tally, 0, size)
    tally.end_generation()
    while tally.running:
        population.rank(size)
        for k in range(size):
            parents.take(k, population, population.order[k])
        weigh(breeding.wheel, parents.scores, breeding.selection)
        for k in range(breeding.elite):
            population.take(k, parents, k)
        for k in range(breeding.elite, size):
            population.take(k, parents, spin(breeding.wheel, random.uniform()))
            child = population.points[k]
            if random.uniform() < breeding.crossover_probability:
                father = parents.points[spin(breeding.wheel, random.uniform())]
                cross(child, father, n, breeding.cuts, random)
            breeding.mutation.mutate(child, n, random)
        population.reevaluate(tally, breeding.elite * breeding.reevaluate)
        population.evaluate(tally, breeding.elite, size)
        tally.end_generation()
