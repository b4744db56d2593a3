import cma

import herdlab


class CmaEs(herdlab.Algorithm):
    """CMA-ES, from the package cma."""

    kinds = ("reals",)

    def search(self, evaluator: herdlab.Evaluator) -> None:
        low, high = evaluator.bounds
        # It searches the unit cube, so that one step size suits variables of any scale.
        options = {"bounds": [0, 1], "seed": evaluator.seed + 1, "verbose": -9}
        strategy = cma.CMAEvolutionStrategy([0.5] * evaluator.n, 0.25, options)
        while evaluator.running and not strategy.stop():
            samples = strategy.ask()
            points = [(low + u * (high - low)).clip(low, high) for u in samples]
            strategy.tell(samples, list(-evaluator.score_all(points)))
            evaluator.end_generation()
