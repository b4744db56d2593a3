"""Final values against a swept parameter."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from herdlab.analysis import notation, summary
from herdlab.analysis.plots import style
from herdlab.experiments.storage.results import Results

Series = dict[str, list[tuple[Any, str]]]  # name -> (value of the parameter, label) along it


def swept(results: Results) -> list[tuple[str, str]]:
    """Each sweep, as ("algorithms" or "problems", parameter)."""
    found = (
        (side, parameter)
        for side in ("algorithms", "problems")
        for entry in getattr(results, side).values()
        for parameter in (entry["sweep"] or {}).get("values", ())
    )
    return list(dict.fromkeys(found))


def series(entries: dict[str, dict[str, Any]], parameter: str) -> Series:
    """Group the entries that differ only in `parameter`."""
    groups = defaultdict(list)
    for label, entry in entries.items():
        values = dict((entry["sweep"] or {}).get("values", {}))
        if parameter in values:
            value = values.pop(parameter)
            others = ", ".join(f"{key}={other}" for key, other in values.items())
            groups[entry["sweep"]["label"] + (f" ({others})" if others else "")].append(
                (value, label)
            )
    return groups


def sweep(results: Results, side: str, parameter: str) -> Figure:
    """Medians within quartile bands: a line for each algorithm, a panel for each problem."""
    groups = series(getattr(results, side), parameter)
    # panel -> line -> (value, cell) along it
    if side == "algorithms":
        colours = style.shades({name: style.family(results, groups[name][0][1]) for name in groups})
        lines = {
            problem: {name: [(v, (a, problem)) for v, a in along] for name, along in groups.items()}
            for problem in results.problems
        }
    else:
        colours = style.colours(results)
        lines = {
            name: {a: [(v, (a, problem)) for v, problem in along] for a in colours}
            for name, along in groups.items()
        }
    values = [value for along in groups.values() for value, _ in along]
    numeric = all(type(value) in (int, float) for value in values)
    names = list(dict.fromkeys(map(str, values)))

    samples = summary.samples(results)
    figure, axes = style.panels(len(lines), columns=3, height=2.5)
    for ax, (panel, by_name) in zip(axes, lines.items(), strict=True):
        drawn = []
        for name, along in by_name.items():
            points = sorted((v if numeric else names.index(str(v)), cell) for v, cell in along)
            quartiles = np.transpose([summary.quartiles(samples[cell]) for _, cell in points])
            style.band(ax, [x for x, _ in points], quartiles, colours[name], marker="o", ms=4)
            drawn.append(quartiles)
        if numeric:
            style.fit_scale(ax, "x", values, decades=1.5)
        else:
            ax.set_xticks(range(len(names)), map(notation.matplotlib, names))
        style.fit_scale(ax, "y", np.hstack(drawn))
        _, (_, problem) = points[0]
        ax.set_title(style.title(results, problem, panel))
    figure.supxlabel(notation.matplotlib(parameter))
    figure.supylabel("Final value")
    style.legend(figure, colours)
    return figure
