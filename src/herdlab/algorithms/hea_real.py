from herdlab.algorithms.parts.blocks import Blocks
from herdlab.algorithms.parts.gaussian import Rates
from herdlab.algorithms.parts.quadratic_model import NoModel, QuadraticModel
from herdlab.algorithms.parts.samplers import Herded
from herdlab.algorithms.parts.strategy import Parts, Strategy
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator


class HeaReal(Strategy):
    """Herding on reals: CMA-ES's distribution with herded samples, and one from a quadratic fit."""

    def parts(self, evaluator: Evaluator, blocks: Blocks, size: int) -> Parts:
        sampler = Herded(blocks, evaluator.random, pull=2, memory=0.8)
        if evaluator.noisy:
            return Parts(Rates(balanced=True), sampler, NoModel())
        model = QuadraticModel(blocks, evaluator.random, size)
        return Parts(Rates(covariance=1.2, damping=0.9, stride=1.15), sampler, model, hopeless=0.06)

    def estimated_cost(self, n: int) -> SearchCost:
        entries = n * self.block_size(n)
        return SearchCost(7e-7 + 3e-8 * n + 2e-9 * entries, 64 * entries + 2000 * n, generation=50)
