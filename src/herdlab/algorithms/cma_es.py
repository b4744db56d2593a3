from herdlab.algorithms.parts.blocks import Blocks
from herdlab.algorithms.parts.gaussian import Rates
from herdlab.algorithms.parts.quadratic_model import NoModel
from herdlab.algorithms.parts.samplers import Independent
from herdlab.algorithms.parts.strategy import Parts, Strategy
from herdlab.core.cost import SearchCost
from herdlab.core.evaluator import Evaluator


class CmaEs(Strategy):
    """Active CMA-ES, with restarts that double the population."""

    def parts(self, evaluator: Evaluator, blocks: Blocks, size: int) -> Parts:
        caution = round(max(3 * (1 - 0.5 ** (blocks.n / 10)), 1), 3)  # as in pycma 4
        return Parts(Rates(caution=caution), Independent(blocks, evaluator.random), NoModel())

    def estimated_cost(self, n: int) -> SearchCost:
        entries = n * self.block_size(n)
        return SearchCost(3e-7 + 1e-8 * n + 4e-10 * entries, 24 * entries + 2000 * n, generation=50)
