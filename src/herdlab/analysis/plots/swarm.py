"""A swarm on a landscape of two variables."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

import herdlab
from herdlab.analysis.plots import style
from herdlab.experiments.storage.results import Results

if TYPE_CHECKING:
    from herdlab.core.objective import Objective

RESOLUTION, SNAPSHOTS = 160, 4
SHADES = LinearSegmentedColormap.from_list("landscape", ["#ffffff", "#66727f"])


@dataclass(frozen=True)
class SwarmPaths:
    """Where the particles of one run were, and the function that they searched."""

    problem: str
    generations: np.ndarray
    positions: np.ndarray  # by snapshot, particle and coordinate
    box: tuple[float, float]
    heights: np.ndarray  # the function's values on a grid over the box, by (x₂, x₁)


def first_recorded(results: Results) -> SwarmPaths | None:
    """The first run that recorded its positions in two dimensions."""
    for (_, label, *_), record in results.records.items():
        entry = results.problems[label]
        if "positions" in record and entry["n"] == 2 and not entry["instances"]:
            function = herdlab.problem(entry["name"], **entry["parameters"])
            box = np.min(function.bounds), np.max(function.bounds)
            heights = _heights(function, np.linspace(*box, RESOLUTION))
            return SwarmPaths(label, record["generation"], record["positions"], box, heights)
    return None


def _heights(function: "Objective", axis: np.ndarray) -> np.ndarray:
    # Calling `function` would check each point, which takes far longer than evaluating it.
    handle, point = function.new_handle(), function.new_point()
    heights = np.empty((len(axis), len(axis)))
    for row, column in np.ndindex(heights.shape):
        point[:] = axis[column], axis[row]
        heights[row, column] = handle.evaluate(point)
    return heights


def snapshots(paths: SwarmPaths) -> Figure:
    """The particles at a few generations, over the landscape (darker is higher)."""
    last = len(paths.generations) - 1
    figure, axes = style.panels(SNAPSHOTS, height=1.4, sharey=True)
    for ax, share in zip(axes, np.linspace(0, 1, SNAPSHOTS) ** 2, strict=True):
        at = round(share * last)
        ax.imshow(paths.heights, SHADES, origin="lower", extent=(*paths.box, *paths.box))
        x, y = paths.positions[at].T
        ax.scatter(x, y, 16, style.COLOURS["PSO"], edgecolors="white")
        ax.set(title=f"Generation {paths.generations[at]:.0f}", xlabel="$x_1$")
        ax.set(xlim=paths.box, ylim=paths.box)
    axes[0].set_ylabel("$x_2$")
    return figure
