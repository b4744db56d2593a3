import math
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.component import Count, InstanceSeed, Problem, Size
from herdlab.core.cost import FunctionCost
from herdlab.core.limits import check_size
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.formats.dimacs import Clauses, read_clauses
from herdlab.problems.parts.clauses import clause_states


class MaxSat(Problem):
    """Maximise the satisfied clauses, or their weight: random ones, or from a file."""

    n: Size = 80
    clauses: Count = Field(1000, description="Number of random clauses.")
    k: int = Field(3, ge=1, le=100, description="Distinct variables in each.")
    seed: InstanceSeed = 0
    path: Path | None = Field(None, description="A DIMACS CNF or WCNF file, instead of the above.")

    generator_parameters = ("n", "clauses", "k", "seed")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.k > self.n:
            raise ValueError(f"k={self.k} should be at most n={self.n}")
        check_size("generating the clauses", 48 * self.clauses * self.k)
        return self

    def formula(self) -> Clauses:
        if self.path:
            return read_clauses(self.path)
        random, m = Random(self.seed, "instance"), self.clauses
        variables = random.distinct(m, self.k, self.n).ravel() + 1
        literals = np.where(random.uniforms(m * self.k) < 0.5, variables, -variables)
        return Clauses(self.n, np.arange(m + 1) * self.k, literals, np.ones(m), np.zeros(m, bool))

    def estimated_cost(self) -> FunctionCost:
        size = self.file_bytes()
        literals = size // 5 if self.path else self.clauses * self.k
        n = max(literals // 12, 100) if self.path else self.n
        return FunctionCost(n, 4e-10 * literals, 2e-8 + 1e-9 * literals / n, 200 * literals)

    def build(self) -> Objective:
        n, starts, literals, weights, hard = self.formula()
        costs = np.where(hard, math.fsum(weights) + 1, weights)
        states = clause_states(n, starts, literals, costs, hard)
        return Objective(
            n,
            True,
            states,
            cheap_flips=n // 32,
            interactions=lambda: np.split(abs(literals) - 1, starts[1:-1]),
        )
