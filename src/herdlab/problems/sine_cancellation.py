from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.trigonometry import sin
from herdlab.problems.parts.chain import Chain, ChainProblem


class SineCancellation(ChainProblem):
    """Minimise Σ|y_k|, where y_k = v_k + sin y_{k−1} and each v_k is 9 bits, in hundredths."""

    def build(self) -> Objective:
        return self.objective(SineChain, unit=1)


class SineChain(Chain):
    @kernel(allocates=False)
    def step(self, y: float, hundredths: int) -> float:
        return hundredths / 100 + sin(y)
