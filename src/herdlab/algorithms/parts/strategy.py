"""An evolution strategy with restarts: all that `cma_es` and `hea_real` share."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

from pydantic import Field

from herdlab.algorithms.parts.blocks import Blocks
from herdlab.algorithms.parts.box import Box
from herdlab.algorithms.parts.elementary import log
from herdlab.algorithms.parts.gaussian import Gaussian, Rates
from herdlab.algorithms.parts.generation import Generation
from herdlab.algorithms.parts.progress import Progress
from herdlab.algorithms.parts.quadratic_model import NoModel
from herdlab.algorithms.parts.samplers import Independent
from herdlab.core.component import Algorithm, Count
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally

FULL_UP_TO, SMALL_BLOCK = 200, 16
DOUBLINGS = 9
LARGEST_GENERATION = 2**23  # numbers, beyond which a population no longer doubles


class Parts(NamedTuple):
    """What sets one strategy apart from another."""

    rates: Rates
    sampler: Independent
    model: NoModel
    hopeless: float = 0  # see Progress


class Strategy(Algorithm):
    population: Count | None = Field(
        None, ge=4, description="Points in a generation, doubled at each restart; about 4 + 3 ln n."
    )
    step: float | None = Field(
        None,
        ge=1e-12,
        le=1,
        description="The first σ, in sides of the box; 0.2, or 0.05 from a given start.",
    )
    block: Count | None = Field(
        None,
        multiple_of=16,
        description="Variables in a block of the covariance; all up to n = 200, else 16.",
    )

    kinds: ClassVar = ("reals",)
    probes: ClassVar = {
        "mean": "the distribution's mean",
        "deviation": "its largest standard deviation along a variable, in sides of the box",
        "population": "the points in a generation",
    }

    @abstractmethod
    def parts(self, evaluator: Evaluator, blocks: Blocks, size: int) -> Parts: ...

    def first_size(self, n: int) -> int:
        return 4 + int(3 * log(float(n)))

    def block_size(self, n: int) -> int:
        return min(self.block or (n if n <= FULL_UP_TO else SMALL_BLOCK), n)

    def search(self, evaluator: Evaluator) -> None:
        assert evaluator.bounds is not None
        box = Box(*evaluator.bounds)
        n = len(box.free)
        blocks, first = Blocks(n, self.block_size(n)), self.population or self.first_size(n)
        size, start, record = first, evaluator.start, -math.inf
        stalled: Gaussian | None = None
        while evaluator.running:
            parts = self.parts(evaluator, blocks, size)
            sigma = self.step or (0.2 if start is None else 0.05)
            gaussian = Gaussian(blocks, sigma, size, parts.rates)
            if stalled:  # by noise, which more points average out
                gaussian.inherit(stalled)
            elif start is None:
                gaussian.mean[:n] = box.low + (0.1 + 0.8 * evaluator.random.uniforms(n)) * box.sides
            else:
                gaussian.mean[:n] = start[box.free]
            progress = Progress(n, size, evaluator.noisy, record, parts.hopeless)
            generation = Generation(evaluator, box, gaussian, size)
            evaluator.watch(**generation.probes())
            evolve(evaluator.tally, generation, parts.sampler, parts.model, progress)

            stalled = gaussian if evaluator.noisy and not progress.converged else None
            start, record = None, record if stalled else max(record, progress.standing())
            if size < first * 2**DOUBLINGS and size * evaluator.n < LARGEST_GENERATION:
                size *= 2
            elif not stalled:
                size = first


@kernel(allocates=False)
def evolve(
    tally: Tally, generation: Generation, sampler: Independent, model: NoModel, progress: Progress
) -> None:
    gaussian, size = generation.gaussian, generation.size
    samples, scores = generation.samples[:size], generation.population.scores
    generation.move()
    while tally.running and not progress.over:
        proposing = model.proposals and progress.generations > 0
        sampler.sample(samples[: size - proposing])
        if proposing:
            model.propose(samples[size - 1])
        generation.evaluate(tally, progress.steadiness)
        if tally.noisy and generation.median >= progress.record:
            tally.recommend()  # the mean, which was scored last

        gaussian.learn(samples, generation.order)
        model.learn(samples, scores, gaussian)
        gaussian.locate(gaussian.step)
        generation.move()
        if (progress.generations + 1) % gaussian.period == 0:
            model.advise(gaussian)
            gaussian.reshape()
            model.reshape(gaussian)
        progress.observe(generation.best, generation.median, generation.worst, generation.deviation)
        tally.end_generation()
