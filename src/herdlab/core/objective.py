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
from numba import types

from herdlab.core.arrays import aligned, zeros
from herdlab.core.calls import call_kernel
from herdlab.core.function import UserFunction
from herdlab.core.interpreted import compiled
from herdlab.core.kernel import kernel
from herdlab.core.struct import Struct
from herdlab.core.variables import Variables

Kind = Literal["bits", "reals"]
POINT_TYPES = {"bits": np.uint8, "reals": np.float64}
KERNEL_TYPES = {"bits": types.uint8[::1], "reals": types.float64[::1]}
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
    decode: Callable[[np.ndarray], np.ndarray] = np.copy  # points or rows, back through transforms
    cheap_flips: int = 0  # how many flips, tried and committed, cost less than one `evaluate`
    built_in: bool = False  # none of a user's code takes part
    noisy: bool | None = None  # None: unknown, so a run evaluates its best point once more
    encode: Callable[[np.ndarray], np.ndarray] = np.copy  # the point that decodes nearest to x
    interactions: Callable[[], Iterable[Iterable[int]]] | None = None  # the bits of each term
    _links: threading.local = field(default_factory=threading.local, init=False)

    def __post_init__(self) -> None:
        if self.bounds is not None and not isinstance(self.bounds, Box):
            sides = (np.broadcast_to(np.asarray(side, float), self.n) for side in self.bounds)
            object.__setattr__(self, "bounds", Box(*sides))

    @property
    def function(self) -> UserFunction | None:
        """The user's function, if it is one, and not behind a transform."""
        return getattr(self.new_state, "function", None)

    @property
    def variables(self) -> Variables | None:
        return self.function.variables if self.function else None

    @property
    def kind(self) -> Kind:
        return "bits" if self.bounds is None else "reals"

    def new_point(self) -> np.ndarray:
        return zeros(self.n, POINT_TYPES[self.kind])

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
        if not hasattr(self._links, "link"):  # a state serves one call at a time
            self._links.link = Link(self)
        return self._links.link.problem.evaluate(self.checked(x))

    def __deepcopy__(self, _: Any) -> "Objective":
        return replace(self)  # nothing in it changes, and each copy makes its own states

    def __reduce__(self) -> Any:
        from herdlab.core.pickling import dumps  # here, as cloudpickle is slow to import

        return _unpickled, (dumps([getattr(self, f.name) for f in fields(self) if f.init]),)

    def __repr__(self) -> str:
        return f"<problem: {'maximise' if self.maximize else 'minimise'} over {self.n} {self.kind}>"


def shown(x: Any) -> str:
    """With all its digits, so that it can be pasted, unless it is very long."""
    if isinstance(x, np.ndarray):
        return f"x = {x.tolist()}" if len(x) <= 200 else f"x = {str(x[:200].tolist())[:-1]}, ...]"
    return f"x = {x}"


def _check_methods(state: Any) -> None:
    needed = ["evaluate", *["start", "commit"] * hasattr(state, "try_flip")]
    if missing := [name for name in needed if not hasattr(state, name)]:
        raise ValueError(f"the problem's state, a {type(state).__name__}, lacks {missing[0]}")


def _unpickled(data: bytes) -> Objective:
    return Objective(*pickle.loads(data))


class Link(Struct):
    """A fresh state of a problem, behind addresses: every Link has the same numba type."""

    state_address: int
    evaluate_address: int
    start_address: int
    try_flip_address: int
    commit_address: int

    def __init__(self, objective: Objective) -> None:
        state = objective.new_state()
        _check_methods(state)
        self.problem: Any = compiled(state, objective.new_point())
        self.inner: Link | None = getattr(self.problem, "inner", None)  # of a transform
        self.arguments = (self.problem._numba_type_, KERNEL_TYPES[objective.kind])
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
