"""A random XOR mask and permutation, which move the optimum of a problem on bits."""

from dataclasses import replace

import numpy as np

from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.objective import Objective
from herdlab.core.random import Random
from herdlab.core.simd import element, load, store
from herdlab.core.struct import Struct


def masked(objective: Objective, seed: int) -> Objective:
    random = Random(seed, "mask")
    mask = objective.new_point()
    mask[:] = random.uniforms(objective.n) < 0.5
    permutation = np.argsort(random.uniforms(objective.n), kind="stable").astype(np.uint32)
    declared = objective.interactions
    return replace(
        objective,
        new_state=lambda: Masked(
            inner=objective.new_handle(),
            mask=mask,
            permutation=permutation,
            inverse=np.argsort(permutation),
            point=objective.new_point(),
            current=objective.new_point(),
        ),
        decode=lambda x: objective.decode(x[..., permutation] ^ mask),
        encode=lambda x: (objective.encode(x) ^ mask)[np.argsort(permutation)],
        interactions=declared and (lambda: (permutation[list(term)] for term in declared())),
    )


class Masked(Struct):
    inner: ProblemHandle
    mask: np.ndarray
    permutation: np.ndarray  # the inner bit i is the outer bit permutation[i]
    inverse: np.ndarray
    point: np.ndarray
    current: np.ndarray

    @kernel(allocates=False)
    def unmask(self, x: np.ndarray, y: np.ndarray) -> None:
        permutation, mask = self.permutation, self.mask
        for i in range(len(x)):
            store(y, i, element(x, element(permutation, i)))
        for i in range(0, len(x), 64):
            store(y, i, load(y, i, 64) ^ load(mask, i, 64))

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        self.unmask(x, self.point)
        return self.inner.evaluate(self.point)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.unmask(x, self.current)
        return self.inner.start(self.current)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.inner.try_flip(self.current, self.inverse[i])

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.inner.commit(self.current, self.inverse[i])
