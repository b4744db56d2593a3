"""A user's function: what it is given, and what counts as its answer.

It imports neither numba nor pydantic, so that a process which only evaluates starts quickly.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from herdlab.core.variables import Variables

USUAL_NUMBERS = {float, int, np.float64, np.int64}


class NotANumber(ValueError):
    pass


@dataclass(frozen=True, eq=False)
class UserFunction:
    code: Callable[..., Any]
    dtype: type  # the type of the arrays that it is given
    positional: tuple[Any, ...] = ()
    keywords: dict[str, Any] = field(default_factory=dict)
    variables: Variables | None = None
    vectorized: bool = False
    takes_rng: bool = False

    @property
    def is_plain(self) -> bool:
        """Whether it needs nothing but a point and its fixed arguments."""
        return not (self.variables or self.vectorized or self.takes_rng)

    @property
    def with_arguments(self) -> Callable[..., Any]:
        """The code and its fixed arguments as one object, for inspecting what they hold."""
        alone = not (self.positional or self.keywords)
        return self.code if alone else partial(self.code, *self.positional, **self.keywords)

    def values(self, points: np.ndarray, entropy: tuple[int, int] | None = None) -> list[float]:
        """Call it once: on one row, or on any number if it is vectorised.

        `entropy` seeds the `rng` of a function that takes one.
        """
        keywords = self.keywords
        if self.takes_rng:
            keywords = keywords | {"rng": np.random.default_rng(entropy)}
        try:
            answer = self._call(self.code, points, keywords)
        except Exception:
            self._raise_with_traceback(points, keywords)
            raise
        return _numbers(answer, len(points)) if self.vectorized else [number(answer)]

    def _raise_with_traceback(self, points: np.ndarray, keywords: dict[str, Any]) -> None:
        """Run a compiled function that failed as Python, so that its error gets a traceback."""
        if hasattr(self.code, "py_func"):
            self._call(self.code.py_func, points, keywords)

    def _call(self, code: Callable[..., Any], points: np.ndarray, keywords: dict[str, Any]) -> Any:
        x = points if self.vectorized else points[0]
        if not self.variables:
            return code(x.astype(self.dtype), *self.positional, **keywords)
        named = self.variables.columns(x) if self.vectorized else self.variables.named(x)
        return code(**named, **keywords)


def number(answer: Any) -> float:
    """The number in `answer`, which may be any container or array that holds exactly one."""
    if type(answer) in USUAL_NUMBERS:
        return float(answer)
    value = answer
    while isinstance(value, tuple | list) and len(value) == 1:
        value = value[0]
    with suppress(TypeError, ValueError, RuntimeError):  # how libraries refuse several numbers
        if hasattr(value, "filled"):  # the `item` of a masked value is 0
            value = value.astype(float).filled(np.nan)
        if hasattr(value, "item") or hasattr(value, "__array__"):
            value = (value if hasattr(value, "item") else np.asarray(value)).item()
        if not isinstance(value, str | bytes):
            return float(value)
    raise NotANumber(f"the function returned {_brief(answer)}, which is not a number")


def _numbers(answer: Any, count: int) -> list[float]:
    if type(answer) is np.ndarray and answer.shape == (count,) and answer.dtype == float:
        return list(answer.tolist())
    values = answer.tolist() if hasattr(answer, "tolist") else answer
    if not isinstance(values, tuple | list) or len(values) != count:
        raise NotANumber(
            f"the vectorized function returned {_brief(answer)}, which is not a number "
            f"for each of the {count} rows that it got"
        )
    return list(map(number, values))


def _brief(answer: Any) -> str:
    return " ".join(repr(answer).split())[:60]
