"""What all figures share: sizes, colours, panels and files."""

import math
import textwrap
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from herdlab.analysis import notation
from herdlab.analysis.plots import fonts
from herdlab.analysis.plots.axes import drawable
from herdlab.experiments.storage.output import atomic
from herdlab.experiments.storage.results import Results

# Figures are made at the size at which a two-column paper prints them. In inches:
COLUMN, WIDTH, HEIGHT = 3.33, 7.0, 8.5
DPI = 220  # of the PNG files, and of the images in a PDF
PANELS_ACROSS = 4
ROW_LETTERS = 40  # the most in the label of a row
MARKERS = "osD^vP<>X*"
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

fonts.prefer_lean_copies()
mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8,
        "axes.titlelocation": "left",
        "axes.titley": 1,  # placing titles automatically takes a tenth of the time to draw
        "axes.edgecolor": FAINT,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-3, 5),
        "xtick.color": FAINT,
        "ytick.color": FAINT,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "figure.labelsize": 8,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }
)


def palette(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label. An unknown label's follows from its hash, unless that is taken."""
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
    count: int,
    columns: int = PANELS_ACROSS,
    height: float = 1.7,
    width: float = WIDTH,
    **shared: Any,
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each `height` inches high."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(width, rows * height + 0.6), layout="constrained")
    axes: list[Axes] = []
    for index in range(count):
        links = {key: axes[0] for key, on in shared.items() if on and axes}
        axes.append(figure.add_subplot(rows, columns, index + 1, **links))
        # An axis's factor, such as 1e7, goes to the left of the title.
        axes[-1].yaxis.get_offset_text().set(x=-0.02, horizontalalignment="right")
    return figure, axes


def width_for(count: int) -> float:
    """One panel takes a column, and more take the page."""
    return COLUMN if count == 1 else WIDTH


def wrapped(label: str, letters: int, lines: int = 3) -> str:
    """A label in matplotlib's notation. One that is too long even so loses its middle."""
    if len(label) > letters * lines:
        kept = letters * lines // 2 - 1
        label = f"{label[:kept]}…{label[-kept:]}"
    return "\n".join(map(notation.matplotlib, textwrap.wrap(label, letters)))


def title(results: Results, problem: str, label: str = "", maximize: bool | None = None) -> str:
    """A panel's title, which says whether higher or lower is better."""
    higher = results.problems[problem]["maximize"] if maximize is None else maximize
    crowded = max(map(len, results.problems)) > 5  # one line would run into the next panel
    separator = "\n" if crowded else " · "
    return f"{wrapped(label or problem, 22)}{separator}{'higher' if higher else 'lower'} is better"


def name_axes(figure: Figure, axis: str, names: Sequence[str]) -> None:
    """One name for each panel's axis, written once if they agree."""
    if len(set(names)) == 1 < len(names):
        getattr(figure, f"sup{axis}label")(names[0])
    else:
        for ax, name in zip(figure.axes, names, strict=True):
            ax.set(**{f"{axis}label": name})


def band(ax: Axes, x: Any, quartiles: np.ndarray, colour: Any, **line: Any) -> None:
    """A median line within its interquartile band."""
    low, median, high = drawable(quartiles)
    ax.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
    ax.plot(x, median, color=colour, **line)


def remark(ax: Axes, text: str) -> None:
    """Say why a panel is empty."""
    ax.text(0.5, 0.5, text, transform=ax.transAxes, ha="center", va="center", color=FAINT)


def markers(labels: Iterable[str]) -> dict[str, str]:
    """Shapes that tell lines apart in grey print too."""
    return {label: MARKERS[place % len(MARKERS)] for place, label in enumerate(labels)}


def legend(figure: Figure, colours: dict[str, Any], shapes: dict[str, str] | None = None) -> None:
    """A legend above all the panels, in as many rows as its labels need."""
    handles = [
        mpl.lines.Line2D([], [], color=colour, marker=shapes[label], markersize=4)
        if shapes
        else mpl.lines.Line2D([], [], color=colour, linewidth=3)
        for label, colour in colours.items()
    ]
    letters = int(13 * figure.get_figwidth())
    longest = min(letters, max(len(label) for label in colours))
    rows = math.ceil(len(colours) / max(1, figure.get_figwidth() // (0.38 + 0.064 * longest)))
    names = [wrapped(label, letters) for label in colours]
    figure.legend(
        handles,
        names,
        loc="outside upper center",
        ncols=math.ceil(len(colours) / rows),
        handlelength=1.2,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    lines = rows + sum(name.count("\n") for name in names)
    figure.set_figheight(figure.get_figheight() + 0.17 * (lines - 1))


def label_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name the rows 0, 1, … from the top down; in a grid, only in the first column."""
    named = labels if ax.get_subplotspec().is_first_col() else []  # type: ignore[union-attr]
    ax.set_yticks(range(len(named)), [wrapped(label, ROW_LETTERS, 1) for label in named])
    ax.set_ylim(len(labels) - 0.5, -0.5)


def save(figure: Figure, stem: Path) -> None:
    """Write STEM.png and STEM.pdf."""
    _fix_layout(figure)
    with atomic(stem.with_suffix(".png")) as path:
        figure.savefig(path, dpi=DPI, metadata={"Software": None})
    with atomic(stem.with_suffix(".pdf")) as path:
        figure.savefig(path, dpi=DPI, metadata={"CreationDate": None})


def _fix_layout(figure: Figure) -> None:
    """Lay the figure out once, which `savefig` would do for each file, with a trial drawing."""
    for ax in figure.axes:
        for axis in ax.xaxis, ax.yaxis:
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)  # or every drawing would look for a place for it
    if engine := figure.get_layout_engine():
        FigureCanvasAgg(figure)
        screen_dpi = figure.get_dpi()
        figure.set_dpi(DPI)  # so that the PNG can reuse the sizes of the texts
        engine.execute(figure)
        figure.set_dpi(screen_dpi)
        figure.set_layout_engine(None)
