"""An evolution strategy: its parameters, its restarts, and the loop over generations."""

import math
from abc import abstractmethod
from typing import ClassVar, NamedTuple

from pydantic import Field

from herdlab.algorithms.parts.elementary import log
from herdlab.algorithms.parts.strategy.blocks import BlockAlgebra
from herdlab.algorithms.parts.strategy.box import BoxHandler
from herdlab.algorithms.parts.strategy.gaussian import Gaussian, Rates
from herdlab.algorithms.parts.strategy.generation import Generation
from herdlab.algorithms.parts.strategy.quadratic_model import NoModel
from herdlab.algorithms.parts.strategy.samplers import Independent
from herdlab.algorithms.parts.strategy.stopping import Stopping
from herdlab.core.component import Algorithm, Count
from herdlab.core.evaluator import Evaluator
from herdlab.core.kernel import kernel
from herdlab.core.tally import Tally

FULL_UP_TO, SMALL_BLOCK = 200, 16  # variables; see `block`
# A population returns to its first size after this many doublings, or past this many numbers.
DOUBLINGS, LARGEST_GENERATION = 9, 2**23


class Parts(NamedTuple):
    """What sets one strategy apart from another."""

    rates: Rates
    sampler: Independent
    model: NoModel
    give_up_share: float = 0  # see Stopping


class Strategy(Algorithm):
    population: Count | None = Field(
        None,
        ge=4,
        description=(
            "Points in a generation, doubled at each restart. By default about 4 + 3 ln n, "
            "which `hea_real` lowers for a small budget."
        ),
    )
    step: float | None = Field(
        None,
        ge=1e-12,
        le=1,
        description="The first σ, in sides of the box. By default 0.2, or 0.05 from a `start`.",
    )
    block: Count | None = Field(
        None,
        multiple_of=16,
        description=(
            "Correlations are learned within blocks of this many neighbouring variables. "
            "By default there is one block up to n = 200, and blocks have 16 beyond that."
        ),
    )

    kinds: ClassVar = ("reals",)
    probes: ClassVar = {
        "mean": "the distribution's mean",
        "deviation": "its largest standard deviation along a variable, in sides of the box",
        "population": "the points in a generation",
    }

    @abstractmethod
    def parts(self, evaluator: Evaluator, blocks: BlockAlgebra, size: int) -> Parts: ...

    def first_size(self, n: int) -> int:
        return 4 + int(3 * log(float(n)))

    def affordable_size(self, evaluator: Evaluator, n: int, size: int, generations: int) -> int:
        """The population to use instead of `size`, after a start of so many generations."""
        return size

    def block_size(self, n: int) -> int:
        return min(self.block or (n if n <= FULL_UP_TO else SMALL_BLOCK), n)

    def search(self, evaluator: Evaluator) -> None:
        assert evaluator.bounds is not None
        box = BoxHandler(*evaluator.bounds)
        n = len(box.free)
        blocks, first = BlockAlgebra(n, self.block_size(n)), self.population or self.first_size(n)
        size, start, record, generations = first, evaluator.start, -math.inf, 0
        stalled: Gaussian | None = None
        while evaluator.running:
            size = self.affordable_size(evaluator, n, size, generations)
            parts = self.parts(evaluator, blocks, size)
            sigma = self.step or (0.2 if start is None else 0.05)
            gaussian = Gaussian(blocks, sigma, size, parts.rates)
            if stalled:  # noise stalled the last start, and a larger population averages it out
                gaussian.inherit(stalled)
            elif start is None:
                gaussian.mean[:n] = box.low + (0.1 + 0.8 * evaluator.random.uniforms(n)) * box.sides
            else:
                gaussian.mean[:n] = start[box.free]
            stopping = Stopping(n, size, evaluator.noisy, record, parts.give_up_share)
            generation = Generation(evaluator, box, gaussian, size)
            evaluator.watch(**generation.probes())
            evolve(evaluator.tally, generation, parts.sampler, parts.model, stopping)

            stalled = gaussian if evaluator.noisy and not stopping.converged else None
            start, generations = None, stopping.generations
            if not stalled:
                record = max(record, stopping.result())
            if size < first * 2**DOUBLINGS and size * evaluator.n < LARGEST_GENERATION:
                size *= 2
            elif not stalled:
                size = first


@kernel(allocates=False)
def evolve(
    tally: Tally, generation: Generation, sampler: Independent, model: NoModel, stopping: Stopping
) -> None:
    gaussian, size = generation.gaussian, generation.size
    samples, scores = generation.samples[:size], generation.population.scores
    generation.move()
    while tally.running and not stopping.over:
        proposing = model.proposals and stopping.generations > 0
        sampler.sample(samples[: size - proposing])
        if proposing:
            model.propose(samples[size - 1])
        generation.evaluate(tally, stopping.averaging)
        generation.rank()
        if tally.noisy and generation.median >= stopping.record:
            tally.recommend()  # the average of recent means, which was scored last

        gaussian.learn(samples, generation.order)
        model.learn(samples, scores, gaussian)
        gaussian.locate(gaussian.step)
        generation.move()
        if (stopping.generations + 1) % gaussian.period == 0:
            model.shape_covariance(gaussian)
            gaussian.reshape()
            model.reshape(gaussian)
        stopping.observe(
            generation.best, generation.median, generation.lower_quartile, generation.deviation
        )
        tally.end_generation()
