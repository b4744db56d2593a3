from herdlab.core.objective import Objective
from herdlab.problems.parts.chain import Chain, ChainProblem


class Cancellation(ChainProblem):
    """Minimise Σ|y_k|, where y_k = v_k + y_{k−1} and each v_k is 9 bits, in hundredths."""

    def build(self) -> Objective:
        return self.objective(Chain, unit=100)  # whole hundredths add up exactly
