from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.variation import Addition, Mutation, cross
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
    elite: int | None = Field(None, ge=0, description="The best that survive; by default half.")
    parents: Count | None = Field(
        None, description="The best that may breed; by default all, or half for elitist selection."
    )
    selection: Literal["roulette", "ranked", "elitist"] = Field(
        "ranked", description="Their chances: by lead over the worst of them, by rank, or equal."
    )
    crossover: Literal["one_point", "two_point"] = Field("two_point", description="The cuts.")
    crossover_probability: Probability = Field(0.6, description="Chance of a second parent.")
    mutation_probability: Probability | None = Field(
        None, description="Chance that a gene is flipped, or added to; by default 1/n, at most ½."
    )
    mutation_range: float | None = Field(
        None, gt=0, le=1e100, description="Reals gain up to ± this; by default 5% of the box."
    )
    boundary: Boundary = "reflect"
    reevaluate: bool | None = Field(
        None, description="Average in a new sample of each survivor; by default under noise."
    )

    kinds: ClassVar = ("bits", "reals")
    small_steps: ClassVar = True
    scores_start: ClassVar = True
    probes: ClassVar = {"positions": "the population, a row an individual"}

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
        return Addition(gap=gap, reach=reach, walls=Walls(evaluator, self.boundary))

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population
        return SearchCost(7e-8 + 2e-10 * n, bytes=40 * size * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        size, half = self.population, self.population // 2
        population = Population(evaluator, size, random=True)
        evaluator.watch(positions=population.positions)
        rules = Rules(
            elite=half if self.elite is None else self.elite,
            selection=SELECTIONS.index(self.selection),
            wheel=zeros(self.parents or (half if self.selection == "elitist" else size), float),
            cuts=1 if self.crossover == "one_point" else 2,
            crossover_probability=self.crossover_probability,
            mutation=self.mutation(evaluator),
            reevaluate=evaluator.noisy if self.reevaluate is None else self.reevaluate,
        )
        evolve(evaluator.tally, population, Population(evaluator, size), rules)


class Rules(Struct):
    elite: int
    selection: int
    wheel: np.ndarray
    cuts: int
    crossover_probability: float
    mutation: Mutation
    reevaluate: bool


@kernel(allocates=False)
def evolve(tally: Tally, population: Population, parents: Population, rules: Rules) -> None:
    random, n, size = tally.random, population.n, population.size
    population.evaluate(tally, 0, size)
    tally.end_generation()
    while tally.running:
        population.rank(size)
        for k in range(size):
            parents.take(k, population, population.order[k])
        weigh(rules.wheel, parents.scores, rules.selection)
        for k in range(rules.elite):
            population.take(k, parents, k)
        for k in range(rules.elite, size):
            population.take(k, parents, spin(rules.wheel, random.uniform()))
            child = population.points[k]
            if random.uniform() < rules.crossover_probability:
                father = parents.points[spin(rules.wheel, random.uniform())]
                cross(child, father, n, rules.cuts, random)
            rules.mutation.mutate(child, n, random)
        population.reevaluate(tally, rules.elite * rules.reevaluate)
        population.evaluate(tally, rules.elite, size)
        tally.end_generation()
