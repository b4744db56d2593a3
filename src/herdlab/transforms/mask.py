"""A random XOR mask and permutation, which move the optimum of a problem on bits."""

from dataclasses import replace

import numpy as np

from herdlab.core.kernel import kernel
from herdlab.core.objective import Link, Objective
from herdlab.core.random import Random
from herdlab.core.simd import element, load, store
from herdlab.core.struct import Struct


def masked(objective: Objective, seed: int) -> Objective:
    random = Random(seed, "mask")
    mask = objective.new_point()
    mask[:] = random.uniforms(objective.n) < 0.5
    source = np.argsort(random.uniforms(objective.n), kind="stable").astype(np.uint32)
    declared = objective.interactions
    return replace(
        objective,
        new_state=lambda: Masked(
            inner=Link(objective),
            mask=mask,
            source=source,
            destination=np.argsort(source),
            point=objective.new_point(),
            current=objective.new_point(),
        ),
        decode=lambda x: objective.decode(x[..., source] ^ mask),
        encode=lambda x: (objective.encode(x) ^ mask)[np.argsort(source)],
        interactions=declared and (lambda: (source[list(term)] for term in declared())),
    )


class Masked(Struct):
    inner: Link
    mask: np.ndarray
    source: np.ndarray  # the inner bit i is the outer bit source[i]
    destination: np.ndarray
    point: np.ndarray
    current: np.ndarray

    @kernel
    def unmask(self, x: np.ndarray, y: np.ndarray) -> None:
        source, mask = self.source, self.mask
        for i in range(len(x)):
            store(y, i, element(x, element(source, i)))
        for i in range(0, len(x), 64):
            store(y, i, load(y, i, 64) ^ load(mask, i, 64))

    @kernel
    def evaluate(self, x: np.ndarray) -> float:
        self.unmask(x, self.point)
        return self.inner.evaluate(self.point)

    @kernel
    def start(self, x: np.ndarray) -> float:
        self.unmask(x, self.current)
        return self.inner.start(self.current)

    @kernel
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.inner.try_flip(self.current, self.destination[i])

    @kernel
    def commit(self, x: np.ndarray, i: int) -> None:
        self.inner.commit(self.current, self.destination[i])
