"""How users describe named variables."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from herdlab.core.parameters import ParameterError, Parameters
from herdlab.core.variables import Choice, Number, Variables
from herdlab.problems.parts.box import LARGEST


class Range(Parameters):
    low: float = Field(ge=-LARGEST)
    high: float = Field(le=LARGEST)
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"low={self.low:g} exceeds high={self.high:g}")
        if self.log and self.low <= 0:
            raise ValueError("a log scale needs low above 0")
        if self.integer and (self.low % 1 or self.high % 1):
            raise ValueError("an integer's low and high should be whole numbers")
        return self


def described(name: Any, given: Any) -> dict[str, Any] | list[Any]:
    """A variable's description in full: a range as a mapping, or its choices as a list."""
    if isinstance(given, Mapping):
        try:
            return dict(Range.parse(**given))
        except ParameterError as error:
            raise ParameterError(f"variables: {name}: {error}", "variables") from None
    pair = isinstance(given, tuple) and len(given) == 2 and all(isinstance(v, Real) for v in given)
    if pair or not isinstance(given, list | tuple | range | np.ndarray) or not len(given):
        raise ParameterError(
            f"variables: {name}={given!r:.40} should be a range, as in {{'low': 0, 'high': 1}}, "
            "or a list of choices",
            "variables",
        )
    return given.tolist() if isinstance(given, np.ndarray) else list(given)


def variables_of(descriptions: dict[str, Any]) -> Variables:
    return Variables(
        {
            name: Number(**about) if isinstance(about, dict) else Choice(tuple(about))
            for name, about in descriptions.items()
        }
    )
