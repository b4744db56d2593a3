"""The contract between problems and algorithms.

A problem's state is a Struct with the kernel `evaluate(x)`. On bits it may add all three of:

- `start(x)`: evaluate `x`, and make it the point from which flips are tried;
- `try_flip(x, i)`: the value that `x` would have with bit i flipped, exactly as `evaluate` has it;
- `commit(x, i)`: the flip just tried is about to be made.

`x` is uint8 or float64. Vector loads may run 64 elements past its end. Zeros follow bits up to the
next multiple of 64, with at least one, and follow reals up to a multiple of 16.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numba
import numpy as np
from numba import types

from herdlab.core.arrays import aligned, zeros
from herdlab.core.calls import call_kernel
from herdlab.core.interpreted import compiled
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct

Kind = Literal["bits", "reals"]
POINT_TYPES = {"bits": np.uint8, "reals": np.float64}


@dataclass(frozen=True, eq=False)
class Objective:
    """A problem instance. Call it on a point for the value."""

    n: int
    maximize: bool
    new_state: Callable[[], Struct]
    bounds: tuple[np.ndarray, np.ndarray] | None = None
    optimum: float | None = None
    decode: Callable[[np.ndarray], np.ndarray] = np.copy  # back through the transforms
    cheap_flips: int = 0  # how many flips, tried and committed, cost less than one `evaluate`
    built_in: bool = False  # none of a user's code takes part

    @property
    def kind(self) -> Kind:
        return "bits" if self.bounds is None else "reals"

    def new_point(self) -> np.ndarray:
        return zeros(self.n, POINT_TYPES[self.kind])

    def checked(self, x: Any) -> np.ndarray:
        """`x` as kernels take it. Bits may also be a string of 0 and 1."""
        if isinstance(x, str) and self.kind == "bits" and set(x) <= {"0", "1"}:
            x = np.frombuffer(x.encode(), np.uint8) - ord("0")
        x = np.asarray(x)
        if x.dtype.kind not in "biuf":
            raise ValueError(f"x should be {self.n} numbers, not {x.dtype.name} data")
        if x.shape != (self.n,):
            raise ValueError(f"x should have length {self.n}, but has shape {x.shape}")
        valid = (x == 0) | (x == 1) if self.kind == "bits" else np.isfinite(x)
        if not valid.all():
            wanted = "0 or 1" if self.kind == "bits" else "finite"
            raise ValueError(f"x[{valid.argmin()}] is {x[valid.argmin()]}; it should be {wanted}")
        return aligned(x, POINT_TYPES[self.kind])

    def __call__(self, x: Any) -> float:
        return self._link.problem.evaluate(self.checked(x))

    @cached_property
    def _link(self) -> "Link":
        return Link(self)

    def __repr__(self) -> str:
        return f"<problem: {'maximise' if self.maximize else 'minimise'} over {self.n} {self.kind}>"


class Link(Struct):
    """A fresh state of a problem, behind addresses: every Link has the same numba type."""

    state_address: int
    evaluate_address: int
    start_address: int
    try_flip_address: int
    commit_address: int

    def __init__(self, objective: Objective) -> None:
        self.problem: Any = compiled(objective.new_state(), objective.new_point())
        self.inner: Link | None = getattr(self.problem, "inner", None)  # of a transform
        point = numba.from_dtype(np.dtype(POINT_TYPES[objective.kind]))[::1]
        self.arguments = (self.problem._numba_type_, point)
        super().__init__(state_address=self.problem._address)
        self.evaluate_address = self._compile("evaluate")

    def _compile(self, name: str, *more: Any) -> int:
        result = types.none if name == "commit" else types.float64
        return getattr(type(self.problem), name).address(result(*self.arguments, *more))

    def link_flips(self) -> None:
        """Compile the problem's increments, which only single-flip searches need."""
        if self.inner:
            self.inner.link_flips()
        if hasattr(self.problem, "try_flip"):
            self.start_address = self._compile("start")
            self.try_flip_address = self._compile("try_flip", types.int64)
            self.commit_address = self._compile("commit", types.int64)

    def has_increments(self) -> bool:
        """Whether flips are evaluated by other code than `evaluate`, behind all transforms."""
        return self.inner.has_increments() if self.inner else self.try_flip_address != 0

    @kernel
    def evaluate(self, x: np.ndarray) -> float:
        return call_kernel(self.evaluate_address, (self.state_address, x))

    @kernel
    def start(self, x: np.ndarray) -> float:
        return call_kernel(self.start_address or self.evaluate_address, (self.state_address, x))

    @kernel
    def try_flip(self, x: np.ndarray, i: int) -> float:
        if self.try_flip_address:
            return call_kernel(self.try_flip_address, (self.state_address, x, i))
        x[i] ^= 1
        value = self.evaluate(x)
        x[i] ^= 1
        return value

    @kernel
    def commit(self, x: np.ndarray, i: int) -> None:
        """Make the flip just tried."""
        if self.commit_address:
            call_kernel(self.commit_address, (self.state_address, x, i))
        x[i] ^= 1
