"""Gray or plain binary coding, which turns a problem on reals into one on bits."""

from dataclasses import replace

import numpy as np

from herdlab.core.arrays import aligned
from herdlab.core.bits import big_endian, spelled, word_at
from herdlab.core.handle import ProblemHandle
from herdlab.core.kernel import kernel
from herdlab.core.limits import MAX_VARIABLES
from herdlab.core.objective import Objective
from herdlab.core.struct import Struct


def encoded(objective: Objective, gray: bool, bits: int) -> Objective:
    """The problem with each variable as `bits` bits, the most significant first."""
    assert objective.bounds is not None
    if objective.n * bits > MAX_VARIABLES:
        raise ValueError(f"the encoding would have more than {MAX_VARIABLES:,} bits")
    low, high = (np.array(side) for side in objective.bounds)
    step = (high - low) / (2**bits - 1)

    def new_state() -> Encoded:
        return Encoded(
            inner=objective.new_handle(),
            gray=gray,
            bits=bits,
            low=low,
            high=high,
            step=step,
            words=np.zeros(objective.n, np.int64),
            point=objective.new_point(),
            current=objective.new_point(),
        )

    def decode(x: np.ndarray) -> np.ndarray:
        reals = np.zeros((*x.shape[:-1], objective.n))
        new_state().decode_rows(aligned(np.atleast_2d(x), np.uint8), np.atleast_2d(reals))
        return objective.decode(reals)

    def encode(x: np.ndarray) -> np.ndarray:
        steps = (objective.encode(x) - low) / np.where(step > 0, step, 1)
        codes = np.minimum(np.rint(steps).astype(np.int64), 2**bits - 1)
        codes ^= codes >> 1 if gray else 0
        return (codes[:, None] >> np.arange(bits)[::-1] & 1).ravel()

    return replace(
        objective,
        n=objective.n * bits,
        new_state=new_state,
        bounds=None,
        optimum=None,
        decode=decode,
        encode=encode,
    )


class Encoded(Struct):
    inner: ProblemHandle
    gray: bool
    bits: int
    low: np.ndarray
    high: np.ndarray
    step: np.ndarray
    words: np.ndarray
    point: np.ndarray
    current: np.ndarray
    tried_variable: int
    tried_real: float

    @kernel(allocates=False)
    def real(self, k: int, code: int, gray: bool) -> float:
        if gray:
            for step in range(6):
                code ^= code >> (1 << step)
        return min(self.low[k] + code * self.step[k], self.high[k])

    @kernel(allocates=False)
    def decode(self, x: np.ndarray, reals: np.ndarray) -> None:
        words, bits, gray = self.words, self.bits, self.gray
        for k in range(len(reals)):
            words[k] = word_at(x, k * bits)
        for k in range(len(reals)):  # a loop of its own, which LLVM can vectorise
            reals[k] = self.real(k, spelled(words[k], bits), gray)

    @kernel(allocates=False)
    def decode_rows(self, points: np.ndarray, reals: np.ndarray) -> None:
        for k in range(len(points)):
            self.decode(points[k], reals[k])

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        self.decode(x, self.point)
        return self.inner.evaluate(self.point)

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        self.decode(x, self.current)
        return self.inner.evaluate(self.current)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        k, bits = i // self.bits, self.bits
        code = big_endian(x, k * bits, bits) ^ (1 << (k * bits + bits - 1 - i))
        self.tried_variable, self.tried_real = k, self.real(k, code, self.gray)
        kept, self.current[k] = self.current[k], self.tried_real
        value = self.inner.evaluate(self.current)
        self.current[k] = kept
        return value

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.current[self.tried_variable] = self.tried_real
