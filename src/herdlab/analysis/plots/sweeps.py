"""The table's figures against a swept parameter, and the growth of running times with n."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from herdlab.analysis import notation
from herdlab.analysis.performance import sweeps
from herdlab.analysis.performance.measures import AXES, ERT
from herdlab.analysis.performance.scales import VALUE
from herdlab.analysis.plots import style
from herdlab.analysis.plots.axes import drawable, fit_scale, log_scale
from herdlab.experiments.storage.results import Results

ACROSS = 3  # panels in a row
MOST_TICKS = 7


class Panel(NamedTuple):
    title: str
    lines: dict[str, pd.DataFrame]  # rows of `measures.cells`, with the parameter's value in `x`


def panels(results: Results, cells: pd.DataFrame, side: str, parameter: str) -> list[Panel]:
    """A panel for each problem, with a line for each algorithm.

    The entries on `side` that differ only in `parameter` count as one.
    """
    groups = sweeps.series(getattr(results, side), parameter)
    if side == "algorithms":
        found = {
            problem: {name: [(v, (a, problem)) for v, a in along] for name, along in groups.items()}
            for problem in results.problems
        }
    else:
        found = {
            name: {a: [(v, (a, problem)) for v, problem in along] for a in results.algorithms}
            for name, along in groups.items()
        }
    made = []
    for title, lines in found.items():
        rows = {name: _line(cells, along) for name, along in lines.items()}
        # A sweep of the target may mix measures, which cannot share an axis.
        for measure in next(iter(rows.values())).measure.unique():
            made.append(Panel(title, {name: r[r.measure == measure] for name, r in rows.items()}))
    return made


def _line(cells: pd.DataFrame, along: list[tuple[Any, tuple[str, str]]]) -> pd.DataFrame:
    values, keys = zip(*along, strict=True)
    return cells.loc[list(keys)].reset_index().assign(x=pd.Series(values, dtype=object))


def _band(line: pd.DataFrame) -> np.ndarray:
    """The lower edge, the line and the upper edge, as three rows."""
    if line.measure.iloc[0] != ERT:
        return line[["q1", "median", "q3"]].to_numpy().T
    # One standard error on the log scale, which keeps the band above 0.
    factor = np.exp(line.spread / line.estimate)
    return np.array([line.estimate / factor, line.estimate, line.estimate * factor])


def _colours(results: Results, shown: list[Panel], side: str) -> dict[str, Any]:
    if side == "problems":
        return style.colours(results)
    lines = shown[0].lines.items()
    return style.shades({name: style.family(results, own.algorithm.iloc[0]) for name, own in lines})


def sweep(results: Results, shown: list[Panel], side: str, parameter: str) -> Figure:
    """Medians within quartile bands or, with a target, expected running times."""
    colours = _colours(results, shown, side)
    shapes, names = style.markers(colours), []
    figure, axes = style.panels(len(shown), ACROSS, 1.9, style.width_for(len(shown)))
    for ax, (title, lines) in zip(axes, shown, strict=True):
        values = [value for line in lines.values() for value in line.x]
        numeric = all(type(value) in (int, float) for value in values)
        choices, drawn = list(dict.fromkeys(map(str, values))), []
        for name, line in lines.items():
            x = np.array([value if numeric else choices.index(str(value)) for value in line.x])
            drawn.append(_band(line)[:, np.argsort(x)])
            style.band(ax, np.sort(x), drawn[-1], colours[name], marker=shapes[name], ms=3)
        if numeric:
            fit_scale(ax, "x", values, decades=1.5)
        else:
            ax.set_xticks(range(len(choices)), [style.wrapped(choice, 12) for choice in choices])
        fit_scale(ax, "y", np.hstack(drawn))
        problem, measure = line.problem.iloc[0], line.measure.iloc[0]
        if not np.isfinite(np.hstack(drawn)[1]).any():
            style.remark(ax, "No run succeeded" if measure == ERT else "No finite median")
        ax.set_title(style.title(results, problem, title, None if measure == VALUE else False))
        names.append(AXES[measure])
    style.name_axes(figure, "x", [notation.matplotlib(parameter)] * len(shown))
    style.name_axes(figure, "y", names)
    style.legend(figure, colours, shapes)
    return figure


def scaling(results: Results, shown: list[Panel], fits: pd.DataFrame) -> Figure:
    """Expected running time against n on log axes, with the power laws of `scaling.power_laws`."""
    colours, laws = style.colours(results), fits.set_index(["problem", "algorithm"])
    shapes = style.markers(colours)
    figure, axes = style.panels(len(shown), 2, 2.1, style.width_for(len(shown)))
    for ax, (title, lines) in zip(axes, shown, strict=True):
        for label, line in lines.items():
            sizes, (low, ert, high) = line.x.to_numpy(float), drawable(_band(line))
            colour, law = colours[label], laws.loc[title, label]
            ax.vlines(sizes, low, high, [colour], linewidth=0.8)
            sure = line.successes == line.runs
            for face, chosen in (colour, sure), ("white", ~sure):
                marks = {"color": colour, "mfc": face, "ms": 3.5, "mew": 0.8}
                ax.plot(sizes[chosen], ert[chosen], shapes[label], **marks)
            if not np.isnan(law.exponent):
                ends = np.array([law.smallest, law.largest])
                interval = f" [{law.low:.2f}, {law.high:.2f}]" * (not np.isnan(law.low))
                text = f"{law.exponent:.2f}{interval}".replace("-", "−")
                fitted = {"color": colour, "linewidth": 0.9, "zorder": 1}
                ax.plot(ends, law.factor * ends**law.exponent, **fitted)
                ax.plot([], [], marker=shapes[label], ms=3.5, label=text, **fitted)
        ax.set_xlim(sizes.min() / 1.15, sizes.max() * 1.15)
        log_scale(ax, "x")
        ax.xaxis.set(
            major_locator=ticker.FixedLocator(np.unique(sizes).tolist(), MOST_TICKS),
            major_formatter="{x:.0f}",
        )
        if any(line.successes.any() for line in lines.values()):
            log_scale(ax, "y")
            bottom, top = ax.get_ylim()
            if top < 100 * bottom:  # or the axis might have a single tick
                ax.yaxis.set(
                    major_locator=ticker.LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}"
                )
        else:
            style.remark(ax, "No run succeeded")
            ax.set_yticks([])
        if ax.get_legend_handles_labels()[0]:
            beside: dict[str, Any] = {
                "loc": "upper left",
                "bbox_to_anchor": (1, 1),
                "borderaxespad": 0,
            }
            small: dict[str, Any] = {
                "fontsize": 7,
                "title_fontsize": 7,
                "handlelength": 1,
                "handletextpad": 0.4,
            }
            ax.legend(title="Exponent", alignment="left", **beside, **small)
        ax.set_title(style.wrapped(title, 40))
    style.name_axes(figure, "x", ["$n$"] * len(shown))
    style.name_axes(figure, "y", ["Expected evaluations"] * len(shown))
    style.legend(figure, colours, shapes)
    return figure
