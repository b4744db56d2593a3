"""The topologies of a swarm: which particles are neighbours. Each particle is its own neighbour."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from herdlab.algorithms.parts.population import Population
from herdlab.algorithms.parts.sorting import sort_descending
from herdlab.core.arrays import copy, zeros
from herdlab.core.kernel import kernel
from herdlab.core.limits import check_size
from herdlab.core.random import Random
from herdlab.core.simd import element, load, splat, total
from herdlab.core.struct import Struct

Topology = Literal["global", "ring", "geographical", "social", "random"]


def neighbourhoods(
    topology: Topology, size: int, neighbours: int, graph: Sequence[Sequence[int]] | None
) -> "Neighbourhoods":
    """The neighbourhoods of a swarm of `size` particles."""
    leaders = zeros(size, np.uint32)
    if graph:
        rows = [[k, *others] for k, others in enumerate(graph)]
        starts, members = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    elif topology == "global" or neighbours == size:
        return GlobalNeighbourhoods(leaders=leaders, starts=leaders, members=leaders)
    else:
        check_size("the neighbourhoods", 16 * size * neighbours)
        steps = np.arange(1, neighbours + 1)
        offsets = steps // 2 * (1 - steps % 2 * 2)  # 0, 1, −1, 2, −2, …
        starts = np.arange(size + 1) * neighbours
        members = (np.arange(size)[:, None] + offsets).ravel() % size
    lists = {"starts": starts.astype(np.uint32), "members": members.astype(np.uint32)}
    if topology == "geographical":
        order, scratch = zeros(size, np.uint32), zeros(size, np.uint32)
        return NearestNeighbourhoods(
            leaders=leaders, **lists, closeness=zeros(size, float), order=order, scratch=scratch
        )
    if topology == "random":
        return RandomNeighbourhoods(leaders=leaders, **lists, offsets=np.arange(1, size))
    return Neighbourhoods(leaders=leaders, **lists)


class Neighbourhoods(Struct):
    """Neighbourhoods that never change, as in a ring or a given graph."""

    leaders: np.ndarray  # each particle's neighbour with the best personal best
    starts: np.ndarray  # where each particle's neighbours start in `members`
    members: np.ndarray  # the neighbours of each particle in turn, with itself first

    @kernel(allocates=False)
    def rewire(self, swarm: Population, random: Random) -> None:
        """Choose the neighbours for the next step."""

    @kernel(allocates=False)
    def find_leaders(self, bests: Population) -> None:
        scores, starts, members = bests.scores, self.starts, self.members
        for k in range(bests.size):
            leader, best = k, scores[k]
            for place in range(element(starts, k) + 1, element(starts, k + 1)):
                member = element(members, place)
                score = element(scores, member)
                # Arithmetic is quicker than a branch here, which the CPU could not predict.
                leader += (member - leader) * (score > best)
                best = max(best, score)
            self.leaders[k] = leader


class GlobalNeighbourhoods(Neighbourhoods):
    """The global topology, in which all particles are neighbours."""

    @kernel(allocates=False)
    def find_leaders(self, bests: Population) -> None:
        bests.rank(1)
        for k in range(bests.size):
            self.leaders[k] = bests.order[0]


class NearestNeighbourhoods(Neighbourhoods):
    """The geographical topology: the neighbours are the particles that are nearest at each step."""

    closeness: np.ndarray  # the negated squared distances from one particle
    order: np.ndarray
    scratch: np.ndarray

    @kernel(allocates=False)
    def rewire(self, swarm: Population, random: Random) -> None:
        for k in range(swarm.size):
            for other in range(swarm.size):
                squares = splat(0.0, 8)
                for i in range(0, swarm.n, 8):
                    apart = load(swarm.points[k], i, 8) - load(swarm.points[other], i, 8)
                    squares += apart * apart
                self.closeness[other] = 1.0 if other == k else -total(squares)
            sort_descending(self.closeness, self.order, self.scratch)
            copy(self.members[self.starts[k] : self.starts[k + 1]], self.order)


class RandomNeighbourhoods(Neighbourhoods):
    """The random topology: the neighbours are drawn anew at each step."""

    offsets: np.ndarray  # 1 to size − 1, from which a partial shuffle picks

    @kernel(allocates=False)
    def rewire(self, swarm: Population, random: Random) -> None:
        offsets, others = self.offsets, self.starts[1] - 1
        for k in range(swarm.size):
            for j in range(others):
                pick = j + random.below(len(offsets) - j)
                offsets[j], offsets[pick] = offsets[pick], offsets[j]
                self.members[self.starts[k] + 1 + j] = (k + offsets[j]) % swarm.size
