import math

from herdlab.algorithms.parts.strategy.blocks import BlockAlgebra
from herdlab.algorithms.parts.strategy.gaussian import Rates
from herdlab.algorithms.parts.strategy.quadratic_model import NoModel, QuadraticModel
from herdlab.algorithms.parts.strategy.restarts import Parts, Strategy
from herdlab.algorithms.parts.strategy.samplers import Herded
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator


class HeaReal(Strategy):
    """Herding on reals: CMA-ES with herded samples, helped by a quadratic fit to the values."""

    def parts(self, evaluator: Evaluator, blocks: BlockAlgebra, size: int) -> Parts:
        sampler = Herded(blocks, evaluator.random, pull=2, memory=0.8)
        if evaluator.noisy:
            return Parts(Rates(balanced=True), sampler, NoModel())
        model = QuadraticModel(blocks, evaluator.random, size)
        rates = Rates(covariance=1.2, damping=0.9, mean_rate=1.15)
        return Parts(rates, sampler, model, give_up_share=0.06)

    def affordable_size(self, evaluator: Evaluator, n: int, size: int, generations: int) -> int:
        """Shrink a population for which the rest of the budget has too few generations."""
        if self.population or evaluator.noisy:
            return size
        needed = generations or min(35 * math.sqrt(n), 200)
        affordable = int((evaluator.budget - evaluator.tally.evaluations) / needed)
        return max(min(size, affordable), round(0.6 * self.first_size(n)), 4)

    def estimated_cost(self, n: int) -> SearchCost:
        entries = n * self.block_size(n)
        return SearchCost(7e-7 + 3e-8 * n + 2e-9 * entries, 64 * entries + 2000 * n, generation=50)
