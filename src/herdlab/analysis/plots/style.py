"""What all figures share: colours, panels, axes and files."""

import math
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from herdlab.analysis import notation
from herdlab.experiments.storage.output import atomic
from herdlab.experiments.storage.results import Results

WIDTH = 10  # inches
INK, FAINT = "#1d2733", "#8a94a0"
# From Paul Tol's muted and vibrant schemes and Okabe and Ito's, all made for colour-blind readers.
COLOURS = {
    "SA": "#332288",
    "LS": "#AA4499",
    "PBIL": "#88CCEE",
    "HEA-max": "#CC6677",
    "HEA-max-p": "#882255",
    "HEA-min": "#44AA99",
    "HEA-min-p": "#117733",
    "HEA-spin": "#DDCC77",
    "HEA-spin-p": "#999933",
    "GA": "#D55E00",
    "GA-printed": "#E69F00",
    "PSO": "#0072B2",
    "PSO-printed": "#56B4E9",
    "HEA+": "#EE7733",
    "GOMEA": "#009E73",
    "UMDA": "#0077BB",
    "(1+1) EA": "#CCBB44",
    "Fast EA": "#CC79A7",
    "RS": "#777777",
}
SPARE_COLOURS = ["#000000", *list(COLOURS.values())[:9]]

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.edgecolor": FAINT,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 6),
        "xtick.color": FAINT,
        "ytick.color": FAINT,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "figure.labelsize": 10,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }
)


def palette(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label. A new label keeps its own unless another one here has taken it."""
    labels = list(dict.fromkeys(labels))
    chosen = {label: COLOURS[label] for label in labels if label in COLOURS}
    for label in sorted(set(labels) - set(COLOURS)):
        start = zlib.crc32(label.encode()) % len(SPARE_COLOURS)
        candidates = SPARE_COLOURS[start:] + SPARE_COLOURS[:start] + list(COLOURS.values())
        chosen[label] = min(candidates, key=list(chosen.values()).count)
    return {label: chosen[label] for label in labels}


def shades(families: dict[str, str]) -> dict[str, Any]:
    """A colour for each label: those of one family are shades of its colour, light to dark."""
    found = {}
    for name, colour in palette(families.values()).items():
        members = [label for label in families if families[label] == name]
        whites = np.linspace(0, 0.7 * (1 - 1 / len(members)), len(members))
        for label, white in zip(members[::-1], whites, strict=True):
            found[label] = tuple(white + (1 - white) * np.array(mpl.colors.to_rgb(colour)))
    return {label: found[label] for label in families}


def family(results: Results, algorithm: str) -> str:
    """The label that an algorithm had before any sweep."""
    sweep = results.algorithms[algorithm]["sweep"]
    return sweep["label"] if sweep else algorithm


def colours(results: Results) -> dict[str, Any]:
    return shades({label: family(results, label) for label in results.algorithms})


def panels(
    count: int, columns: int = 4, height: float = 2.2, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each `height` inches high."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    size = WIDTH if count > 1 else 0.7 * WIDTH, rows * height + 0.8
    figure = Figure(figsize=size, layout="constrained")
    axes: list[Axes] = []
    for index in range(count):
        links = {key: axes[0] for key, on in shared.items() if on and axes}
        axes.append(figure.add_subplot(rows, columns, index + 1, **links))
    return figure, axes


def title(results: Results, problem: str, label: str = "") -> str:
    better = "higher" if results.problems[problem]["maximize"] else "lower"
    crowded = max(map(len, results.problems)) > 10  # it would run into the next panel
    separator = "\n" if crowded else " · "
    return f"{notation.matplotlib(label or problem)}{separator}{better} is better"


def log_scale(ax: Axes, axis: str) -> None:
    ax.set(**{f"{axis}scale": "log"})
    getattr(ax, f"{axis}axis").set_minor_locator(ticker.NullLocator())  # slow to draw


def fit_scale(ax: Axes, axis: str, values: Any, decades: float = 2) -> None:
    """Make an axis logarithmic if its values are not negative and span `decades`."""
    finite = np.asarray(values, float)[np.isfinite(values)]
    positive = finite[finite > 0]
    if not len(positive) or finite.min() < 0 or positive.max() < 10**decades * positive.min():
        getattr(ax, f"{axis}axis").set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    elif finite.min() > 0:
        log_scale(ax, axis)
    else:  # linear near 0, so that an exact 0 stays in sight
        threshold = 10 ** math.floor(math.log10(positive.min()))
        gap = math.log10(positive.max() / threshold) / 8
        getattr(ax, f"set_{axis}scale")("symlog", linthresh=threshold, linscale=gap)
        getattr(ax, f"{axis}axis").get_major_locator().set_params(numticks=5)


def band(ax: Axes, x: Any, quartiles: np.ndarray, colour: Any, **line: Any) -> None:
    """A median line within its interquartile band."""
    low, median, high = np.where(np.isfinite(quartiles), quartiles, np.nan)
    ax.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
    ax.plot(x, median, color=colour, **line)


def legend(figure: Figure, colours: dict[str, Any]) -> None:
    handles = [mpl.lines.Line2D([], [], color=colour, linewidth=3) for colour in colours.values()]
    longest = max(len(label) for label in colours)
    rows = math.ceil(len(colours) / max(1, figure.get_figwidth() // (0.45 + 0.065 * longest)))
    columns = math.ceil(len(colours) / rows)
    names = [notation.matplotlib(label) for label in colours]
    figure.legend(
        handles,
        names,
        loc="outside upper center",
        ncols=columns,
        handlelength=1.2,
        columnspacing=1.2,
    )
    figure.set_figheight(figure.get_figheight() + 0.2 * (rows - 1))


def label_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name the rows 0, 1, … from the top down; in a grid, only in the first column."""
    named = labels if ax.get_subplotspec().is_first_col() else []  # type: ignore[union-attr]
    ax.set_yticks(range(len(named)), [notation.matplotlib(label) for label in named])
    ax.set_ylim(len(labels) - 0.5, -0.5)


def save(figure: Figure, stem: Path) -> None:
    """Write STEM.png and STEM.pdf."""
    with atomic(stem.with_suffix(".png")) as path:
        figure.savefig(path, dpi=150, metadata={"Software": None})
    figure.set_layout_engine("none")  # laying out costs as much as drawing: keep the first
    with atomic(stem.with_suffix(".pdf")) as path:
        figure.savefig(path, metadata={"CreationDate": None})
