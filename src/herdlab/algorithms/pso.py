from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.algorithms.parts.neighbourhoods import Neighbourhoods, Topology, neighbourhoods
from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.velocities import Velocities
from herdlab.algorithms.parts.walls import Boundary, Walls
from herdlab.core.arrays import copy
from herdlab.core.component import Algorithm, Count
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.random import new_pool
from herdlab.core.struct import Struct
from herdlab.core.tally import Tally

FASTEST = 1e100  # a limit on velocities, so that even a diverging swarm stays finite
Weight = Annotated[float, Field(ge=0, le=1000)]


class Pso(Algorithm):
    """Particle swarm optimisation, with synchronous updates."""

    population: Count = Field(20, description="Particles in the swarm.")
    inertia: Weight = Field(
        0.7298, description="w, the share of its velocity that a particle keeps."
    )
    personal_weight: Weight = Field(1.49618, description="The pull towards its own best position.")
    neighbourhood_weight: Weight = Field(
        1.49618, description="The pull towards the best position of its neighbours."
    )
    topology: Topology = Field(
        "ring",
        description="Who a particle's neighbours are: all particles (global), the next by index "
        "(ring), the nearest (geographical), those in `graph` (social), or new ones at each step "
        "(random).",
    )
    neighbours: Count | None = Field(
        None, description="Size of a neighbourhood, the particle itself counted; by default 3."
    )
    graph: tuple[tuple[int, ...], ...] | None = Field(
        None, description="For `social`: each particle's other neighbours, numbered from 0."
    )
    velocity_range: float | None = Field(
        None,
        ge=0,
        le=FASTEST,
        description="Velocities start within ± this; by default half the box.",
    )
    velocity_limit: float | None = Field(
        None, gt=0, le=FASTEST, description="Velocities stay within ± this; by default unlimited."
    )
    boundary: Boundary = "reflect"
    reevaluate: bool | None = Field(
        None,
        description="Evaluate each personal best again in every generation, and use the mean of "
        "its values. By default this is done only under noise.",
    )
    neighbourhood_best: Literal["fresh", "stale"] = Field(
        "fresh",
        description="If stale, as in the lecture's lab code, a particle that leads its "
        "neighbourhood keeps the neighbourhood best that it had before.",
    )

    kinds: ClassVar = ("reals",)
    scores_start: ClassVar = True
    probes: ClassVar = {"positions": "the swarm, with a row for each particle"}

    @model_validator(mode="after")
    def _neighbourhoods_fit(self) -> Self:
        size = self.population
        if (self.topology == "social") != (self.graph is not None):
            raise ValueError("topology: social needs a graph, and no other topology takes one")
        if self.neighbours and self.topology in ("global", "social"):
            raise ValueError(f"topology: {self.topology} takes no number of neighbours")
        if (self.neighbours or 0) > size:
            raise ValueError(f"neighbours={self.neighbours} exceeds population={size}")
        if self.graph is not None and (
            len(self.graph) != size or not all(0 <= k < size for row in self.graph for k in row)
        ):
            raise ValueError(f"graph should be {size} lists of particles from 0 to {size - 1}")
        return self

    def velocities(self, evaluator: Evaluator) -> Velocities:
        assert evaluator.bounds is not None
        (low, high), n, size = evaluator.bounds, evaluator.n, self.population
        reach = (high - low) / 2 if self.velocity_range is None else self.velocity_range
        rows = evaluator.new_points(size)
        rows[:, :n] = reach * (2 * evaluator.random.uniforms(size * n).reshape(size, n) - 1)
        return Velocities(
            inertia=self.inertia,
            personal_weight=self.personal_weight,
            neighbourhood_weight=self.neighbourhood_weight,
            limit=self.velocity_limit or FASTEST,
            walls=Walls(evaluator, self.boundary),
            rows=rows,
            pool=new_pool(2 * rows.shape[1], np.uint32),
        )

    def estimated_cost(self, n: int) -> SearchCost:
        size = self.population
        seconds = (3e-8 + 8e-10 * n) * (1 + size / 6 * (self.topology == "geographical"))
        return SearchCost(seconds, bytes=64 * size * n, generation=size)

    def search(self, evaluator: Evaluator) -> None:
        size = self.population
        swarm, bests = Population(evaluator, size, random=True), Population(evaluator, size)
        evaluator.watch(positions=swarm.positions)
        count = self.neighbours or min(3, size)
        neighbours = neighbourhoods(self.topology, size, count, self.graph)
        reevaluate = evaluator.noisy if self.reevaluate is None else self.reevaluate
        stale = self.neighbourhood_best == "stale"
        guides = StaleGuides(points=swarm.points.copy()) if stale else Guides(points=bests.points)
        velocities = self.velocities(evaluator)
        evolve(evaluator.tally, swarm, bests, neighbours, guides, velocities, reevaluate)


class Guides(Struct):
    """The neighbourhood bests, towards which the particles are pulled."""

    points: np.ndarray  # here the personal bests, so that a neighbour's number is already its row

    @kernel(allocates=False)
    def choose(self, leaders: np.ndarray, bests: Population) -> None:
        """Replace each particle's best neighbour by the row of `points` that is to guide it."""


class StaleGuides(Guides):
    """Each particle keeps its own guide, which changes only when a neighbour is better than it."""

    @kernel(allocates=False)
    def choose(self, leaders: np.ndarray, bests: Population) -> None:
        for k in range(bests.size):
            if bests.scores[leaders[k]] > bests.scores[k]:
                copy(self.points[k], bests.points[leaders[k]])
            leaders[k] = k


@kernel(allocates=False)
def evolve(
    tally: Tally,
    swarm: Population,
    bests: Population,
    neighbours: Neighbourhoods,
    guides: Guides,
    velocities: Velocities,
    reevaluate: bool,
) -> None:
    while tally.running:
        started = tally.generations > 0
        if started:
            neighbours.rewire(swarm, tally.random)
            neighbours.find_leaders(bests)
            guides.choose(neighbours.leaders, bests)
            velocities.move(swarm, bests, guides.points, neighbours.leaders, tally.random)
        swarm.evaluate(tally, 0, swarm.size)
        if started and reevaluate:
            bests.reevaluate(tally, bests.size)
        for k in range(swarm.size):
            if not started or swarm.scores[k] > bests.scores[k]:
                bests.take(k, swarm, k)
        tally.end_generation()
