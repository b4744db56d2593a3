"""Whom each particle of a swarm listens to. A particle counts as its own neighbour."""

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
) -> "Fixed":
    guides = zeros(size, np.uint32)
    if graph:
        rows = [[k, *others] for k, others in enumerate(graph)]
        starts, members = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    elif topology == "global" or neighbours == size:
        return Everyone(guides=guides, starts=guides, members=guides)
    else:
        check_size("the neighbourhoods", 16 * size * neighbours)
        steps = np.arange(1, neighbours + 1)
        offsets = steps // 2 * (1 - steps % 2 * 2)  # 0, 1, −1, 2, −2, …
        starts = np.arange(size + 1) * neighbours
        members = (np.arange(size)[:, None] + offsets).ravel() % size
    lists = {"starts": starts.astype(np.uint32), "members": members.astype(np.uint32)}
    if topology == "geographical":
        order, scratch = zeros(size, np.uint32), zeros(size, np.uint32)
        return Nearest(
            guides=guides, **lists, closeness=zeros(size, float), order=order, scratch=scratch
        )
    if topology == "random":
        return Drawn(guides=guides, **lists, offsets=np.arange(1, size))
    return Fixed(guides=guides, **lists)


class Fixed(Struct):
    guides: np.ndarray  # each particle's neighbour with the best personal best
    starts: np.ndarray  # of each particle's members, itself first
    members: np.ndarray

    @kernel(allocates=False)
    def rewire(self, swarm: Population, random: Random) -> None:
        pass

    @kernel(allocates=False)
    def choose_guides(self, bests: Population) -> None:
        scores, starts, members = bests.scores, self.starts, self.members
        for k in range(bests.size):
            guide, best = k, scores[k]
            for place in range(element(starts, k) + 1, element(starts, k + 1)):
                member = element(members, place)
                score = element(scores, member)
                guide += (member - guide) * (score > best)  # a branch here is unpredictable
                best = max(best, score)
            self.guides[k] = guide


class Everyone(Fixed):
    @kernel(allocates=False)
    def choose_guides(self, bests: Population) -> None:
        bests.rank(1)
        for k in range(bests.size):
            self.guides[k] = bests.order[0]


class Nearest(Fixed):
    closeness: np.ndarray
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


class Drawn(Fixed):
    offsets: np.ndarray

    @kernel(allocates=False)
    def rewire(self, swarm: Population, random: Random) -> None:
        offsets, others = self.offsets, self.starts[1] - 1
        for k in range(swarm.size):
            for j in range(others):
                pick = j + random.below(len(offsets) - j)
                offsets[j], offsets[pick] = offsets[pick], offsets[j]
                self.members[self.starts[k] + 1 + j] = (k + offsets[j]) % swarm.size
