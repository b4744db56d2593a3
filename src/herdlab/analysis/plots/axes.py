"""Axes that stay readable for values of any sign and size."""

import math
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from herdlab.analysis.performance.summary import saturated

ORDINARY = 1e100  # matplotlib's own log scale is safe from overflow between 1/ORDINARY and this
TINIEST = -300  # a value below this power of ten is drawn almost at 0
MARGIN = 0.05
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def log_scale(ax: Axes, axis: str) -> None:
    ax.set(**{f"{axis}scale": "log"})
    # Minor ticks and mathematical text are both slow to draw.
    getattr(ax, f"{axis}axis").set(minor_locator=ticker.NullLocator(), major_formatter=tick_label)


def tick_label(value: float, _position: int | None = None) -> str:
    """A tick of a logarithmic axis, such as 10⁴ or −2×10⁻³."""
    if value == 0:
        return "0"
    factor, exponent = f"{abs(value):e}".split("e")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return "−" * bool(value < 0) + (power if float(factor) == 1 else f"{float(factor):g}×{power}")


def drawable(values: Any) -> np.ndarray:
    """The values, with NaN for the infinite ones, which matplotlib then leaves out."""
    values = saturated(values)
    return np.where(np.isfinite(values), values, np.nan)


def fit_scale(ax: Axes, axis: str, values: Any, decades: float = 2) -> None:
    """Make an axis logarithmic if the sizes of its values span `decades`."""
    values = drawable(values).ravel()
    values = values[~np.isnan(values)]
    powers = np.log10(abs(values[values != 0]))
    if not len(values):
        getattr(ax, f"{axis}axis").set_major_locator(ticker.NullLocator())
        return
    if len(powers) and values.min() < 0 < values.max():
        # Values that cross 0 come near it by chance, which is no reason for a logarithmic axis.
        powers, decades = powers.clip(np.quantile(powers, 0.25)), max(decades, 3)
    if not len(powers) or (np.ptp(powers) < decades and powers.max() > -math.log10(ORDINARY)):
        getattr(ax, f"{axis}axis").set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    elif values.min() > 1 / ORDINARY and values.max() < ORDINARY:
        log_scale(ax, axis)
    else:
        _signed_log_scale(ax, axis, values.min(), values.max(), powers)


def _signed_log_scale(ax: Axes, axis: str, low: float, high: float, powers: np.ndarray) -> None:
    """Logarithmic on both sides, and linear near 0, so that an exact 0 stays in sight.

    Unlike matplotlib's "symlog", it works on exponents throughout, and so cannot overflow.
    """
    first = max(math.floor(powers.min()), TINIEST)
    last = max(math.ceil(powers.max()), first + 1)
    near, gap = 10.0**first, (last - first) / 4

    def forward(values: np.ndarray) -> np.ndarray:
        sizes = np.abs(values)
        return np.sign(values) * (
            np.log10(sizes.clip(near)) - first + sizes.clip(0, near) / near * gap
        )

    def inverse(places: np.ndarray) -> np.ndarray:
        sizes = np.abs(places)
        power = (first + (sizes - gap).clip(0)).clip(max=306)
        return np.sign(places) * 10.0**power * (sizes / gap).clip(max=1)

    if high - low < near or max(abs(low), abs(high)) < 1e-280:  # too narrow for matplotlib
        low, high = min(low, 0), max(high, 0)
    ends = forward(np.array([low, high]))
    limits = inverse(ends + np.array([-1, 1]) * MARGIN * max(np.ptp(ends), gap))
    step = math.ceil((last - first) / (2 if low < 0 < high else 3))
    ticks = [0.0, *(sign * 10.0**p for p in range(first, last + 1, step) for sign in (-1, 1))]
    getattr(ax, f"set_{axis}lim")(*limits)
    getattr(ax, f"set_{axis}scale")("function", functions=(forward, inverse))
    shown = [tick for tick in ticks if limits[0] <= tick <= limits[1]]
    getattr(ax, f"set_{axis}ticks")(shown, list(map(tick_label, shown)))
