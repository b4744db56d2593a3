"""A quadratic fitted to the latest values, which proposes one point a generation.

The model is c + g·z + ½·zᵀHz, of the loss (minus the score). It uses the coordinates of the samples
z, and so is transformed whenever the distribution changes. It is fitted by Kaczmarz's method, which
corrects it at one point at a time, in n² steps.
"""

import math

import numpy as np

from herdlab.algorithms.parts.elementary import exp, log
from herdlab.algorithms.parts.strategy.blocks import LANES, BlockAlgebra, clear, scale
from herdlab.algorithms.parts.strategy.gaussian import Gaussian
from herdlab.core.arrays import copy
from herdlab.core.kernel import kernel
from herdlab.core.random import Random
from herdlab.core.simd import load, splat, sqrt, store, total
from herdlab.core.struct import Struct

MEMORY = 6  # points kept, for each variable of a block
REPLAYS = 7  # corrections for each new point
RELAXATION = 1.3  # a correction overshoots by this factor, which speeds up the fit
LEVEL_SHARE, SLOPE_SHARE = 0.05, 0.75  # the weights of c and g in a correction, over n² and n
SHAPING = 0.3  # how much H changes the covariance, if the model predicts without error
REACH = 1.25  # a proposal lies within REACH·√n of the mean
ITERATIONS = 8  # of conjugate gradients
FAR = 1e6  # a point is ignored if its squared length or its error exceeds this


class NoModel(Struct):
    """What a strategy asks of a model. This one does nothing."""

    proposals: int  # points that it adds to a generation

    @kernel(allocates=False)
    def propose(self, z: np.ndarray) -> None:
        pass

    @kernel(allocates=False)
    def learn(self, samples: np.ndarray, scores: np.ndarray, gaussian: Gaussian) -> None:
        pass

    @kernel(allocates=False)
    def shape_covariance(self, gaussian: Gaussian) -> None:
        pass

    @kernel(allocates=False)
    def reshape(self, gaussian: Gaussian) -> None:
        pass


class QuadraticModel(NoModel):
    blocks: BlockAlgebra
    random: Random
    unit: float  # g and H are stored divided by this, since losses may exceed float32
    level: float  # c
    slope: np.ndarray  # g
    curvature: np.ndarray  # H
    error: float  # the share of new losses' variance that it fails to predict
    points: np.ndarray
    losses: np.ndarray
    count: int  # points so far
    image: np.ndarray  # this and the next two are working space
    residual: np.ndarray
    direction: np.ndarray

    def __init__(self, blocks: BlockAlgebra, random: Random, size: int) -> None:
        memory = max(MEMORY * min(blocks.width, blocks.n), size)
        super().__init__(
            proposals=1,
            blocks=blocks,
            random=random,
            error=1,
            slope=blocks.vector(),
            curvature=blocks.matrix(),
            points=blocks.vectors(memory),
            losses=np.zeros(memory),
            image=blocks.vector(),
            residual=blocks.vector(),
            direction=blocks.vector(),
        )

    @kernel(allocates=False)
    def predict(self, z: np.ndarray) -> float:
        """The model without c, divided by `unit`."""
        self.blocks.multiply(self.image, z, self.curvature, False)
        self.blocks.mix(self.image, 0.5, 1.0, self.slope)
        return self.blocks.dot(self.image, z)

    @kernel(allocates=False)
    def learn(self, samples: np.ndarray, scores: np.ndarray, gaussian: Gaussian) -> None:
        """Fit a generation, and move the model by the step that the distribution will take."""
        memory, size = len(self.losses), len(samples)
        for k in range(size):
            place = (self.count + k) % memory
            self.blocks.assign(self.points[place], 1.0, samples[k])
            self.losses[place] = -scores[k]
        self.count += size
        if self.calibrate(samples[: size - self.proposals], scores):
            known = min(self.count, memory)
            for replay in range(size * REPLAYS - 1, -1, -1):  # the new points last
                is_new = replay < size
                place = (self.count - 1 - replay) % memory if is_new else self.random.below(known)
                self.correct(self.points[place], self.losses[place])
        if self.proposal_won(scores[:size]):  # the optimum is about as near, so σ may shrink
            distance = sqrt(self.blocks.dot(samples[size - 1], samples[size - 1]) / self.blocks.n)
            gaussian.growth *= exp(0.4 * log(min(0.1 + 2 * distance / REACH, 1.0)))
        self.follow(gaussian.step, gaussian.growth)

    @kernel(allocates=False)
    def proposal_won(self, scores: np.ndarray) -> bool:
        """Whether the last score, the proposal's, is the best."""
        beaten = 0
        for score in scores:
            beaten += score < scores[-1]
        return beaten == len(scores) - 1

    @kernel(allocates=False)
    def calibrate(self, samples: np.ndarray, scores: np.ndarray) -> bool:
        """Update `error` on new samples, and make the range of their losses the unit.

        Return False if they have no range, and so nothing can be fitted.
        """
        low, high = math.inf, -math.inf
        for k in range(len(samples)):
            if abs(scores[k]) < 1e300:
                low, high = min(low, -scores[k]), max(high, -scores[k])
        unit = high - low
        if not unit > 1e-300:
            return False
        count = y = p = yy = py = pp = 0.0  # sums of losses y, predictions p and their products
        for k in range(len(samples)):
            if abs(scores[k]) < 1e300:
                loss, predicted = (-scores[k] - low) / unit, self.predict(samples[k])
                count, y, p = count + 1, y + loss, p + predicted
                yy, py, pp = yy + loss * loss, py + predicted * loss, pp + predicted * predicted
        yy, py, pp = yy - y * y / count, py - p * y / count, pp - p * p / count
        factor = self.unit / unit
        if not 0 < factor * factor * pp <= 2 * yy:  # the model is empty, or far too steep
            factor = sqrt(2 * yy / pp) if 1e-20 < pp < 1e30 else 0.0
            self.level = low + unit * (y - factor * p) / count
        if factor:
            scale(self.slope, factor)
            scale(self.curvature, factor)
        else:
            clear(self.slope)
            clear(self.curvature)
        error = 1 + factor * (factor * pp - 2 * py) / yy if factor else 1.0
        self.error, self.unit = sqrt(self.error * sqrt(self.error * max(error, 1e-9))), unit
        return True

    @kernel(allocates=False)
    def correct(self, z: np.ndarray, loss: float) -> None:
        """Make the least change that fits the loss at z, times RELAXATION."""
        n, squares = self.blocks.n, self.blocks.dot(z, z)
        error = (loss - self.level) * (1 / self.unit) - self.predict(z)
        if squares < FAR and abs(error) < FAR:
            level, slope = LEVEL_SHARE * n * n, SLOPE_SHARE * n
            change = error * (RELAXATION / (level + squares * (slope + squares / 2)))
            self.level += change * level * self.unit
            self.blocks.mix(self.slope, 1.0, change * slope, z)
            self.blocks.add_outer(self.curvature, change, z)

    @kernel(allocates=False)
    def follow(self, step: np.ndarray, growth: float) -> None:
        """Change to coordinates u, where z = step + growth·u."""
        self.level += self.unit * self.predict(step)
        self.blocks.mix(self.slope, -growth, 2 * growth, self.image)  # which holds g + ½·H·step
        scale(self.curvature, growth * growth)
        for k in range(min(self.count, len(self.losses))):
            self.blocks.mix(self.points[k], 1 / growth, -1 / growth, step)

    @kernel(allocates=False)
    def shape_covariance(self, gaussian: Gaussian) -> None:
        """Narrow the distribution where H is steep and widen it elsewhere, less so if H errs."""
        curvature, squares = self.curvature, splat(np.float32(0), LANES)
        for j in range(0, curvature.size, LANES):
            squares += load(curvature, j, LANES) * load(curvature, j, LANES)
        if 1e-30 < total(squares) < 1e30:
            rate = SHAPING / (1 + 2 * self.error) / sqrt(float(total(squares)))
            for j in range(0, curvature.size, LANES):
                narrowed = load(gaussian.covariance, j, LANES) - rate * load(curvature, j, LANES)
                store(gaussian.covariance, j, narrowed)
            mean = self.blocks.trace(curvature) / self.blocks.n
            self.blocks.add_identity(gaussian.covariance, rate * mean)

    @kernel(allocates=False)
    def reshape(self, gaussian: Gaussian) -> None:
        """Change to coordinates u, where z = u·factor."""
        blocks, factor, image = self.blocks, gaussian.factor, self.image
        blocks.compose(self.curvature, factor, self.curvature)
        blocks.transpose(self.curvature)
        blocks.compose(self.curvature, factor, self.curvature)
        for i in range(blocks.n):
            self.slope[i] = self.blocks.dot(factor[i], self.slope[blocks.first(i) :])
        for k in range(min(self.count, len(self.losses))):
            blocks.multiply(image, self.points[k], gaussian.inverse, True)
            blocks.assign(self.points[k], 1.0, image)

    @kernel(allocates=False)
    def propose(self, z: np.ndarray) -> None:
        """Write the model's minimum within reach into z, by Steihaug's conjugate gradients."""
        blocks, residual, direction, image = self.blocks, self.residual, self.direction, self.image
        clear(z)
        copy(residual, self.slope)
        clear(direction)
        squares = before = blocks.dot(residual, residual)
        for _ in range(min(ITERATIONS, blocks.n)):
            if not 1e-24 < squares < 1e24:
                break
            blocks.mix(direction, squares / before, -1.0, residual)
            blocks.multiply(image, direction, self.curvature, False)
            bending = blocks.dot(direction, image)
            along, length = blocks.dot(z, direction), blocks.dot(direction, direction)
            room = max(REACH * REACH * blocks.n - blocks.dot(z, z), 0.0)
            farthest = (sqrt(along * along + length * room) - along) / length
            if not squares < farthest * bending:
                blocks.mix(z, 1.0, farthest if farthest < 1e20 else 0.0, direction)
                break
            blocks.mix(z, 1.0, squares / bending, direction)
            blocks.mix(residual, 1.0, squares / bending, image)
            before, squares = squares, blocks.dot(residual, residual)
