"""Named variables. Algorithms search a box of reals, with one coordinate for each variable."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Number:
    """A real or whole number within a range, on a linear or logarithmic scale."""

    low: float
    high: float
    log: bool
    integer: bool

    def interval(self) -> tuple[float, float]:
        margin = 0.5 * self.integer  # so that the ends are as likely as their neighbours
        low, high = self.low - margin, self.high + margin
        return (math.log(low), math.log(high)) if self.log else (low, high)

    def value(self, coordinate: float) -> float:
        # Rounding to 12 digits undoes the errors of log and exp, so a start of 0.001 stays 0.001.
        value = float(f"{math.exp(min(coordinate, 700)):.12g}") if self.log else coordinate
        value = min(max(value, self.low), self.high)
        return round(value) if self.integer else value

    def coordinate(self, value: Any) -> float:
        fits = isinstance(value, Real) and self.low <= float(value) <= self.high
        if not fits or (self.integer and value % 1):
            kind = "a whole number" if self.integer else "a number"
            raise ValueError(f"{kind} from {self.low:g} to {self.high:g}")
        return math.log(value) if self.log else float(value)


@dataclass(frozen=True)
class Choice:
    """One of several options. Option k takes the coordinates from k to k + 1."""

    options: tuple[Any, ...]

    def interval(self) -> tuple[float, float]:
        return 0, len(self.options)

    def value(self, coordinate: float) -> Any:
        return self.options[min(max(int(coordinate), 0), len(self.options) - 1)]

    def coordinate(self, value: Any) -> float:
        if value not in self.options:
            raise ValueError(f"one of {list(self.options)}")
        return self.options.index(value) + 0.5


@dataclass(frozen=True)
class Variables:
    scales: dict[str, Number | Choice]

    def named(self, x: np.ndarray) -> dict[str, Any]:
        pairs = zip(self.scales.items(), x.tolist(), strict=True)
        return {name: scale.value(coordinate) for (name, scale), coordinate in pairs}

    def columns(self, points: np.ndarray) -> dict[str, np.ndarray]:
        """Each variable's values at many points."""
        rows = list(map(self.named, points))
        return {name: _column([row[name] for row in rows]) for name in self.scales}

    def point(self, values: Mapping[str, Any]) -> list[float]:
        if set(values) != set(self.scales):
            raise ValueError(f"x should name {', '.join(self.scales)}, but names {list(values)}")
        coordinates = []
        for name, scale in self.scales.items():
            try:
                coordinates.append(scale.coordinate(values[name]))
            except ValueError as wanted:
                raise ValueError(f"{name} is {values[name]!r}; it should be {wanted}") from None
        return coordinates


def _column(values: list[Any]) -> np.ndarray:
    alike = any(all(isinstance(value, kind) for value in values) for kind in (Real, str))
    return np.array(values) if alike else np.fromiter(values, object)
