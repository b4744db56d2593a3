import numpy as np
from pydantic import Field

from herdlab.core.component import InstanceSeed, Problem
from herdlab.core.cost import FunctionCost
from herdlab.core.objective import Objective
from herdlab.core.random import GRID, Random
from herdlab.problems.parts.quadratic import dense


class Bqp(Problem):
    """Maximise Σ a_i s_i + Σ_{i<j} b_ij s_i s_j over spins, with standard normal coefficients."""

    n: int = Field(100, ge=1, le=8000, description="Number of spins.")
    seed: InstanceSeed = 0

    def coefficients(self) -> np.ndarray:
        """An upper triangular matrix of the b_ij, with the a_i on its diagonal."""
        random, upper = Random(self.seed, "instance"), np.zeros((self.n, self.n))
        for i in range(self.n):
            upper[i, i:] = random.normals(self.n - i)
        return upper

    def estimated_cost(self) -> FunctionCost:
        return FunctionCost(
            self.n, 1.5e-11 * self.n**2, flip_seconds=1e-11 * self.n, bytes=32 * self.n**2
        )

    def build(self) -> Objective:
        # The same function of the bits x = (s + 1)/2, in whole steps of the coefficients' grid.
        b = (self.coefficients() / GRID).astype(np.int64)
        a = b.diagonal().copy()
        b += b.T
        np.fill_diagonal(b, 0)
        sums = b.sum(axis=1)
        np.fill_diagonal(b, a - sums)
        b *= 4
        states = dense(b, sums.sum() // 2 - a.sum(), GRID)
        n = self.n
        return Objective(n, True, states, cheap_flips=n // 16, interactions=lambda: [range(n)])
