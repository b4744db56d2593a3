"""The search distribution of an active CMA-ES, and its update (Hansen's tutorial of 2016).

A point is m + σ·zU, in units of the box's sides, so the covariance matrix is σ²·UᵀU. The update is
made in the coordinates of the samples z, in which that matrix starts as the identity. About every n
samples, U is multiplied by its Cholesky factor, which makes it the identity again. So there is no
eigendecomposition, and a sample takes n² steps.
"""

import math
from dataclasses import dataclass

import numpy as np

from herdlab.algorithms.parts.elementary import exp, log
from herdlab.algorithms.parts.strategy.blocks import LANES, BlockAlgebra, clear, scale
from herdlab.core.arrays import aligned, copy
from herdlab.core.kernel import kernel
from herdlab.core.simd import load, sqrt, store
from herdlab.core.struct import Struct


@dataclass(frozen=True)
class Rates:
    """How a strategy departs from the standard rates. The first four are factors on them."""

    covariance: float = 1  # on c_1 and c_μ
    damping: float = 1  # on d_σ
    mean_rate: float = 1  # on the step of the mean
    large_population: float = 1  # on the term of d_σ that grows with the population
    largest_step_rate: float = 1  # a limit on c_σ
    balanced: bool = False  # allow for samples that sum to about 0 in each generation


@kernel(allocates=False)
def _fill_logarithms(weights: np.ndarray) -> None:
    for k in range(len(weights)):
        weights[k] = log((len(weights) + 1) / (2 * k + 2))


class Gaussian(Struct):
    blocks: BlockAlgebra
    weights: np.ndarray  # by rank; those of the worse half are negative
    parents: int
    variance: float  # of a coordinate of `step`, under a random ranking
    step_rate: float  # c_σ
    damping: float  # d_σ
    path_rate: float  # c_c
    rank_one_rate: float  # c_1
    rank_mu_rate: float  # c_μ
    mean_rate: float  # c_m
    weight_sum: float
    period: int  # generations between two changes of U

    mean: np.ndarray
    sigma: float
    shape: np.ndarray  # U
    deviations: np.ndarray  # the standard deviation of each variable, divided by σ
    covariance: np.ndarray  # of z
    factor: np.ndarray  # its latest Cholesky factor
    inverse: np.ndarray  # of `factor`
    step_path: np.ndarray  # p_σ
    path: np.ndarray  # p_c
    path_variance: float  # the share of its final variance that `step_path` has reached
    step: np.ndarray  # of the mean, as a z
    growth: float  # the latest factor on σ
    ranked: np.ndarray  # the samples by rank, and then `path`
    weighted: np.ndarray  # the same, each times its share of the covariance
    offset: np.ndarray  # the result of `locate`

    def __init__(self, blocks: BlockAlgebra, sigma: float, size: int, rates: Rates) -> None:
        n, block, weights = blocks.n, min(blocks.width, blocks.n), np.zeros(size)
        _fill_logarithms(weights)
        parents = size // 2
        good, bad = weights[:parents], weights[parents:]
        good /= math.fsum(good)
        bad /= -math.fsum(bad)
        mu, bad_mu = 1 / math.fsum(good * good), 1 / math.fsum(bad * bad)
        c_1 = rates.covariance * 2 / ((n + 1.3) * (block + 1.3) + mu)
        c_mu = rates.covariance * 2 * (mu + 1 / mu - 1.75) / ((n + 2) * (block + 2) + mu)
        c_mu = min(c_mu, 1 - c_1)
        bad *= min(1 + c_1 / c_mu, 1 + 2 * bad_mu / (mu + 2), (1 - c_1 - c_mu) / (block * c_mu))
        c_sigma = min((mu + 2) / (n + mu + 3), rates.largest_step_rate)
        crowding = rates.large_population * math.sqrt((mu - 1) / (n + 1))
        damping = 1 + c_sigma + 2 * max(crowding - 1, 0)
        super().__init__(
            blocks=blocks,
            weights=aligned(weights, np.float32),
            parents=parents,
            variance=1 / mu - rates.balanced * (1 - 1 / mu) / (size - 1),
            step_rate=c_sigma,
            damping=rates.damping * damping,
            path_rate=(4 + mu / n) / (n + 4 + 2 * mu / n),
            rank_one_rate=c_1,
            rank_mu_rate=c_mu,
            mean_rate=rates.mean_rate,
            weight_sum=math.fsum(weights),
            period=max(block // size, 1),
            mean=blocks.vector(float),
            sigma=sigma,
            growth=1,
            shape=blocks.matrix(1, float),
            deviations=blocks.vector(float),
            covariance=blocks.matrix(1),
            factor=blocks.matrix(),
            inverse=blocks.matrix(),
            step_path=blocks.vector(),
            path=blocks.vector(),
            step=blocks.vector(),
            ranked=blocks.vectors(size + 1),
            weighted=blocks.vectors(size + 1),
            offset=blocks.vector(float),
        )
        self.deviations[:n] = 1

    def inherit(self, other: "Gaussian") -> None:
        """Continue a distribution that noise has stalled, but wider, so that differences show."""
        self.mean[:], self.shape[:], self.deviations[:] = other.mean, other.shape, other.deviations
        self.sigma = min(4 * other.sigma, 0.2 / other.deviations.max())

    @kernel(allocates=False)
    def locate(self, z: np.ndarray) -> None:
        """Leave z·U in `offset`."""
        self.blocks.multiply(self.offset, z, self.shape, True)

    @kernel(allocates=False)
    def learn(self, samples: np.ndarray, order: np.ndarray) -> None:
        """Adapt the paths and the covariance, and find the `step` and `growth` to move by."""
        blocks, ranked, step = self.blocks, self.ranked, self.step
        n, size = blocks.n, len(self.weights)
        for k in range(size):
            blocks.assign(ranked[k], 1.0, samples[order[k]])
        for j in range(0, blocks.span(), LANES):
            store(step, j, blocks.combined(self.weights, 0, 1, ranked, j, self.parents))

        c_sigma, c_c = self.step_rate, self.path_rate
        blocks.mix(self.step_path, 1 - c_sigma, sqrt(c_sigma * (2 - c_sigma) / self.variance), step)
        self.path_variance += c_sigma * (2 - c_sigma) * (1 - self.path_variance)
        expected = sqrt(float(n)) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        length = sqrt(blocks.dot(self.step_path, self.step_path)) / expected
        self.growth = exp(max(min(c_sigma / self.damping * (length - 1), 1.0), -1.0))
        # This is h_σ. A very long path means that σ is far too small, and p_c then pauses.
        steady = length < (1.4 + 2 / (n + 1)) * sqrt(self.path_variance)
        blocks.mix(self.path, 1 - c_c, steady * sqrt(c_c * (2 - c_c) / self.variance), step)
        scale(step, self.mean_rate)

        blocks.assign(ranked[size], 1.0, self.path)
        blocks.assign(self.weighted[size], self.rank_one_rate, self.path)
        for k in range(size):
            share = self.rank_mu_rate * self.weights[k]
            if share < 0:
                share *= n / (blocks.dot(ranked[k], ranked[k]) + 1e-20)
            blocks.assign(self.weighted[k], share, ranked[k])
        lost = self.rank_one_rate * (1 - (not steady) * c_c * (2 - c_c))
        self.renew_covariance(1 - lost - self.rank_mu_rate * self.weight_sum)

    @kernel(allocates=False)
    def renew_covariance(self, kept: float) -> None:
        """covariance ← kept·covariance + weightedᵀ·ranked, from the diagonal on."""
        blocks, ranked, covariance = self.blocks, self.ranked, self.covariance
        width = blocks.columns()
        for i in range(blocks.n):
            first = blocks.first(i)
            for j in range((i - first) // LANES * LANES, width, LANES):
                at, span = i * width + j, blocks.span()
                update = blocks.combined(self.weighted, i, span, ranked, first + j, len(ranked))
                store(covariance, at, kept * load(covariance, at, LANES) + update)

    @kernel(allocates=False)
    def reshape(self) -> None:
        """Move what the covariance of z has learned into U, so that it is the identity again."""
        blocks, shape, deviations = self.blocks, self.shape, self.deviations
        blocks.factor(self.factor, self.covariance)
        blocks.invert(self.inverse, self.factor)
        blocks.compose(shape, self.factor, shape)
        clear(self.covariance)
        blocks.add_identity(self.covariance, 1.0)
        copy(self.ranked[0], self.path)
        blocks.multiply(self.path, self.ranked[0], self.inverse, True)

        scale(shape, self.sigma)  # kept apart, σ could overflow while U underflows
        self.sigma = 1.0
        clear(deviations)
        for i in range(blocks.n):
            for j in range(0, blocks.columns(), LANES):
                part, at = load(shape, i * blocks.columns() + j, LANES), blocks.first(i) + j
                store(deviations, at, load(deviations, at, LANES) + part * part)
        for j in range(0, len(deviations), LANES):
            store(deviations, j, sqrt(load(deviations, j, LANES)))
