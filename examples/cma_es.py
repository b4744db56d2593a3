import cma

import herdlab


class CmaEs(herdlab.Algorithm):
    """CMA-ES, from the package cma."""

    kinds = ("reals",)

    def search(self, evaluator: herdlab.Evaluator) -> None:
        low, high = evaluator.bounds
        options = {"bounds": [low, high], "seed": evaluator.seed + 1, "verbose": -9}
        strategy = cma.CMAEvolutionStrategy((low + high) / 2, min(high - low) / 4, options)
        while evaluator.running and not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, [-evaluator.score(x) for x in points])
            evaluator.end_generation()
