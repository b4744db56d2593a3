"""The contract between problems and algorithms.

A problem's state is a Struct with the kernel `evaluate(x)`. On bits it may add all three of:

- `start(x)`: evaluate `x`, and make it the point from which flips are tried;
- `try_flip(x, i)`: the value that `x` would have with bit i flipped, as `evaluate` has it up to
  rounding;
- `commit(x, i)`: the flip just tried is about to be made.

`x` is uint8 or float64. Vector loads may run 64 elements past its end. Zeros follow bits up to the
next multiple of 64, with at least one, and follow reals up to a multiple of 16.
"""

import pickle
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from herdlab.core.arrays import aligned, zeros
from herdlab.core.function import UserFunction
from herdlab.core.handle import ProblemHandle
from herdlab.core.pickling import dumps
from herdlab.core.struct import Struct
from herdlab.core.variables import Variables

Kind = Literal["bits", "reals"]
POINT_TYPES = {"bits": np.uint8, "reals": np.float64}
# Users get bits as wide integers: as uint8, 2*x - 1 and -x.sum() would wrap around unnoticed.
ARGUMENT_TYPES = {"bits": np.int64, "reals": np.float64}


class Box(NamedTuple):
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True, eq=False)
class Objective:
    """A problem instance. Call it on a point for the value."""

    n: int
    maximize: bool
    new_state: Callable[[], Struct]
    bounds: tuple[np.ndarray, np.ndarray] | None = None
    optimum: float | None = None
    decode: Callable[[np.ndarray], np.ndarray] = np.copy  # to the problem within all transforms
    cheap_flips: int = 0  # how many flips, tried and committed, cost less than one `evaluate`
    built_in: bool = False  # whether evaluating it runs none of a user's code
    noisy: bool | None = None  # None means unknown, and a run then evaluates its best point again
    encode: Callable[[np.ndarray], np.ndarray] = np.copy  # the point that decodes nearest to x
    interactions: Callable[[], Iterable[Iterable[int]]] | None = None  # the bits of each term
    _per_thread: threading.local = field(default_factory=threading.local, init=False)

    def __post_init__(self) -> None:
        if self.bounds is not None and not isinstance(self.bounds, Box):
            sides = (np.broadcast_to(np.asarray(side, float), self.n) for side in self.bounds)
            object.__setattr__(self, "bounds", Box(*sides))

    @property
    def function(self) -> UserFunction | None:
        """The user's function, if the problem is one and no transform wraps it."""
        return getattr(self.new_state, "function", None)

    @property
    def variables(self) -> Variables | None:
        return self.function.variables if self.function else None

    @property
    def kind(self) -> Kind:
        return "bits" if self.bounds is None else "reals"

    def new_point(self) -> np.ndarray:
        return zeros(self.n, POINT_TYPES[self.kind])

    def new_handle(self) -> ProblemHandle:
        """A fresh state of the problem, compiled so that kernels can call it."""
        return ProblemHandle(self.new_state(), self.new_point())

    def checked(self, x: Any) -> np.ndarray:
        """`x` as kernels take it. Bits may be a string of 0 and 1, and variables a mapping."""
        if self.variables and isinstance(x, Mapping):
            x = self.variables.point(x)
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

    def presented(self, point: np.ndarray) -> Any:
        """The point as a user's function gets it."""
        if self.variables:
            return self.variables.named(point)
        return point.astype(self.function.dtype if self.function else ARGUMENT_TYPES[self.kind])

    def shown(self, point: np.ndarray) -> str:
        """The point for a message."""
        return shown(self.presented(point))

    def __call__(self, x: Any) -> float:
        if not hasattr(self._per_thread, "handle"):  # a state serves one call at a time
            self._per_thread.handle = self.new_handle()
        return self._per_thread.handle.evaluate(self.checked(x))

    def __deepcopy__(self, _: Any) -> "Objective":
        return replace(self)  # nothing in it changes, and each copy makes its own states

    def __reduce__(self) -> Any:
        return _unpickled, (dumps([getattr(self, f.name) for f in fields(self) if f.init]),)

    def __repr__(self) -> str:
        return f"<problem: {'maximise' if self.maximize else 'minimise'} over {self.n} {self.kind}>"


def shown(x: Any) -> str:
    """A point for a message. It has all its digits, so that it can be pasted, unless very long."""
    if isinstance(x, np.ndarray):
        return f"x = {x.tolist()}" if len(x) <= 200 else f"x = {str(x[:200].tolist())[:-1]}, ...]"
    return f"x = {x}"


def _unpickled(data: bytes) -> Objective:
    return Objective(*pickle.loads(data))
