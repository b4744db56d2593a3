from herdlab.algorithms.parts.strategy.blocks import BlockAlgebra
from herdlab.algorithms.parts.strategy.gaussian import Rates
from herdlab.algorithms.parts.strategy.quadratic_model import NoModel
from herdlab.algorithms.parts.strategy.restarts import Parts, Strategy
from herdlab.algorithms.parts.strategy.samplers import Independent
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator


class CmaEs(Strategy):
    """Active CMA-ES, with restarts that double the population."""

    def parts(self, evaluator: Evaluator, blocks: BlockAlgebra, size: int) -> Parts:
        # These are pycma 4's rates. Rounding hides how the C library computes the power.
        factor = round(max(3 * (1 - 0.5 ** (blocks.n / 9)), 1), 3)
        rates = Rates(large_population=factor, largest_step_rate=0.5)
        return Parts(rates, Independent(blocks, evaluator.random), NoModel())

    def estimated_cost(self, n: int) -> SearchCost:
        entries = n * self.block_size(n)
        return SearchCost(3e-7 + 1e-8 * n + 4e-10 * entries, 24 * entries + 2000 * n, generation=50)
