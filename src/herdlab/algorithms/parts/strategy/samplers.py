"""The samples z of a generation, with the mean 0 and the covariance I: drawn, or herded."""

import math

import numpy as np

from herdlab.algorithms.parts.elementary import Normals
from herdlab.algorithms.parts.strategy.blocks import LANES, BlockAlgebra, clear, scale
from herdlab.core.arrays import copy
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import element, load, sqrt, store
from herdlab.core.struct import Struct

# Herded samples are scaled to the length √n, with two exceptions. With few variables, they would be
# too much alike. And a large population can only narrow quickly by selecting short samples.
FEWEST_VARIABLES, MOST_SAMPLES_A_VARIABLE = 4, 5


class Independent(Struct):
    """Independent draws from the standard normal distribution."""

    blocks: BlockAlgebra
    normals: Normals

    def __init__(self, blocks: BlockAlgebra, random: Random, **more: object) -> None:
        super().__init__(blocks=blocks, normals=Normals(random, blocks.n), **more)

    @kernel(allocates=False)
    def draw(self, z: np.ndarray) -> None:
        copy(z[: self.blocks.n], self.normals.draws[self.normals.take(self.blocks.n) :])

    @kernel(allocates=False)
    def sample(self, samples: np.ndarray) -> None:
        for k in range(len(samples)):
            self.draw(samples[k])


class Herded(Independent):
    """The paper's greedy pass, on the signs of a normal draw, in a fresh random order.

    Variable i takes the sign of pull·δ_i + Σ Δ_ij·z_j, over the j already decided. δ and Δ are the
    target moments less those of the samples so far: δ = −Σ z, and Δ = −Σ zzᵀ off its diagonal.
    """

    pull: float
    memory: float  # the share of Δ that a generation inherits; δ starts from 0
    singles: np.ndarray  # δ
    pairs: np.ndarray  # Δ
    field: np.ndarray  # pull·δ_i + Σ Δ_ij·z_j, for each i
    order: np.ndarray

    def __init__(self, blocks: BlockAlgebra, random: Random, pull: float, memory: float) -> None:
        super().__init__(
            blocks,
            random,
            pull=pull,
            memory=memory,
            singles=blocks.vector(),
            pairs=blocks.matrix(),
            field=blocks.vector(),
            order=np.arange(blocks.n),
        )

    @kernel(allocates=False)
    def sample(self, samples: np.ndarray) -> None:
        n = self.blocks.n
        clear(self.singles)
        scale(self.pairs, self.memory)
        for k in range(len(samples)):
            z = samples[k]
            self.draw(z)
            if n >= FEWEST_VARIABLES and len(samples) <= MOST_SAMPLES_A_VARIABLE * n:
                self.blocks.assign(z, sqrt(n / self.blocks.dot(z, z)), z)
            self.decide(z)
            self.blocks.mix(self.singles, 1.0, -1.0, z)
            self.blocks.add_outer(self.pairs, -1.0, z)

    @kernel(allocates=False)
    def decide(self, z: np.ndarray) -> None:
        field, pairs, order, width = self.field, self.pairs, self.order, self.blocks.columns()
        self.blocks.assign(field, 1.0, z)
        self.blocks.mix(field, 1e-20, self.pull, self.singles)  # the draw's own sign settles ties
        for turn in range(len(order)):
            pick = turn + self.normals.random.below(len(order) - turn)
            i = element(order, pick)
            store(order, pick, element(order, turn))
            store(order, turn, i)
            value = math.copysign(element(z, i), element(field, i))
            first = self.blocks.first(i)
            store(z, i, value)
            for j in range(0, width, LANES):
                pulled = load(field, first + j, LANES) + value * load(pairs, i * width + j, LANES)
                store(field, first + j, pulled)
