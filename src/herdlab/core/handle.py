"""`ProblemHandle`: how compiled code calls a problem without knowing its type."""

from typing import Any

import numpy as np
from numba import types

from herdlab.core.interpreted import callable_from_kernels
from herdlab.core.kernel import kernel
from herdlab.core.numba_internals.calls import call_kernel
from herdlab.core.struct import Struct

BITS_TYPE, REALS_TYPE = types.uint8[::1], types.float64[::1]


class ProblemHandle(Struct):
    """The addresses of a problem's state and of its compiled methods.

    All handles have the same numba type, so an algorithm is compiled once for all problems.
    """

    state_address: int
    evaluate_address: int
    start_address: int  # this and the next two are 0 until `compile_flips`
    try_flip_address: int
    commit_address: int

    def __init__(self, state: Any, point: np.ndarray) -> None:
        """`point` is an example of the points that the state will be given."""
        _check_methods(state)
        self.state: Any = callable_from_kernels(state, point)
        # A transform or a cache holds the handle of the problem that it wraps.
        self.inner: ProblemHandle | None = getattr(self.state, "inner", None)
        point_type = BITS_TYPE if point.dtype == np.uint8 else REALS_TYPE
        self._argument_types = self.state._numba_type_, point_type
        super().__init__(state_address=self.state._address)
        self.evaluate_address = self._compile("evaluate")

    def _compile(self, name: str, *more: Any) -> int:
        result = types.none if name == "commit" else types.float64
        return getattr(type(self.state), name).address(result, *self._argument_types, *more)

    def compile_flips(self) -> None:
        """Compile the problem's increments, which only searches by single flips need."""
        if self.inner:
            self.inner.compile_flips()
        if hasattr(self.state, "try_flip"):
            self.start_address = self._compile("start")
            self.try_flip_address = self._compile("try_flip", types.int64)
            self.commit_address = self._compile("commit", types.int64)

    def has_increments(self) -> bool:
        """Whether the innermost problem evaluates flips by other code than its `evaluate`."""
        return self.inner.has_increments() if self.inner else self.try_flip_address != 0

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return call_kernel(self.evaluate_address, (self.state_address, x))

    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        return call_kernel(self.start_address or self.evaluate_address, (self.state_address, x))

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        if self.try_flip_address:
            return call_kernel(self.try_flip_address, (self.state_address, x, i))
        x[i] ^= 1
        value = self.evaluate(x)
        x[i] ^= 1
        return value

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        """Make the flip just tried."""
        if self.commit_address:
            call_kernel(self.commit_address, (self.state_address, x, i))
        x[i] ^= 1


def _check_methods(state: Any) -> None:
    needed = ["evaluate", *["start", "commit"] * hasattr(state, "try_flip")]
    if missing := [name for name in needed if not hasattr(state, name)]:
        raise ValueError(f"the problem's state, a {type(state).__name__}, lacks {missing[0]}")
