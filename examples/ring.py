import numpy as np
from pydantic import Field

import herdlab


class Ring(herdlab.Problem):
    """Minimise the energy of a ring of spins, whose couplings are whole numbers from -9 to 9."""

    n: int = Field(200, ge=3, description="Number of spins.")
    seed: int = Field(0, ge=0, description="Seed of the couplings.")

    def build(self) -> herdlab.Objective:
        couplings = np.random.default_rng(self.seed).integers(-9, 10, self.n)
        return herdlab.Objective(
            self.n, maximize=False, new_state=lambda: Energy(couplings=couplings)
        )


class Energy(herdlab.Struct):
    couplings: np.ndarray  # between each spin and the next
    current: float  # the energy of the point from which flips are tried

    @herdlab.kernel
    def bond(self, x: np.ndarray, i: int) -> int:
        return self.couplings[i] if x[i] == x[(i + 1) % len(x)] else -self.couplings[i]

    @herdlab.kernel
    def evaluate(self, x: np.ndarray) -> float:
        energy = 0
        for i in range(len(x)):
            energy += self.bond(x, i)
        return energy

    @herdlab.kernel
    def start(self, x: np.ndarray) -> float:
        self.current = self.evaluate(x)
        return self.current

    @herdlab.kernel
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.current - 2 * (self.bond(x, i - 1) + self.bond(x, i))

    @herdlab.kernel
    def commit(self, x: np.ndarray, i: int) -> None:
        self.current = self.try_flip(x, i)
