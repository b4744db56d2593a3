"""The figures of any experiment."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from herdlab.analysis.performance import anytime, summary
from herdlab.analysis.performance.measures import AXES, ERT, Measure
from herdlab.analysis.performance.scales import RELATIVE_GAP, VALUE, Scale
from herdlab.analysis.plots import style
from herdlab.analysis.plots.axes import drawable, fit_scale, log_scale
from herdlab.analysis.statistics.ranking import Ranking
from herdlab.experiments.storage.results import Results

ROW = 0.15  # the height of an algorithm's row, in inches
MOST_VECTOR_DOTS = 5000  # more would make a PDF slow to open
SHORT_LABEL = 20  # letters; beside a longer label, a panel does not fit into a paper's column


def rows_height(results: Results) -> float:
    """The height of a panel with a row for each algorithm."""
    return 0.55 + ROW * len(results.algorithms)


def _rows_width(results: Results, panels: int = 1) -> float:
    short = max(map(len, results.algorithms)) <= SHORT_LABEL
    return style.width_for(panels) if short else style.WIDTH


def distributions(results: Results, runs: pd.DataFrame, shown: dict[str, Measure]) -> Figure:
    """A dot for each run, with the median and quartiles, in a panel for each problem `shown`."""
    labels, colours = list(results.algorithms), style.colours(results)
    width = _rows_width(results, len(shown))
    figure, axes = style.panels(len(shown), height=rows_height(results), width=width)
    for ax, (problem, measure) in zip(axes, shown.items(), strict=True):
        own = runs[runs.problem == problem]
        values = own.hit if measure.name == ERT else own.scaled
        by_algorithm = {label: dots.to_numpy() for label, dots in values.groupby(own.algorithm)}
        _strips(ax, [by_algorithm[label] for label in labels], list(colours.values()))
        fit_scale(ax, "x", values, {ERT: 1.5, RELATIVE_GAP: 4}.get(measure.name, 2))
        if not np.isfinite(values).any():
            style.remark(ax, "No success" if measure.name == ERT else "No finite value")
        ax.set_title(style.title(results, problem, maximize=measure.maximize))
        style.label_rows(ax, labels)
    style.name_axes(figure, "x", [AXES[measure.name] for measure in shown.values()])
    return figure


def _strips(ax: Axes, rows: list[np.ndarray], colours: list[Any]) -> None:
    """A row of dots for each array, over a bar between its quartiles, with a stroke at its median.

    Infinite values are counted at the right edge.
    """
    many = sum(map(len, rows)) > MOST_VECTOR_DOTS
    quartiles = np.array([summary.quartiles(dots) for dots in rows])
    bars = []
    for row, (dots, colour) in enumerate(zip(rows, colours, strict=True)):
        finite = np.isfinite(dots)
        # Runs are spread in their order, not at random, so the same runs give the same figure.
        heights = row + 0.5 * (np.arange(len(dots)) + 0.5) / len(dots) - 0.25
        ax.plot(dots[finite], heights[finite], "o", color=colour, ms=2.2, mew=0, rasterized=many)
        if finite.any():
            bars.append((row, *quartiles[row, [0, 2]].clip(dots[finite].min(), dots[finite].max())))
        if not finite.all():
            edge = ax.get_yaxis_transform()
            ax.text(1.01, row, f"×{(~finite).sum()}", transform=edge, va="center", size=7)
    if bars:
        at, low, high = np.transpose(bars)
        ax.hlines(at, low, high, "#dde1e6", linewidth=8, zorder=0)
    ax.plot(drawable(quartiles[:, 1]), range(len(rows)), "|", color=style.INK, markersize=8)


def _curves(results: Results, curves: anytime.Curves, decades: dict[str, float]) -> Figure:
    """Medians within quartile bands against evaluations.

    Each problem of `decades` gets a panel, which is logarithmic if its values span that many.
    """
    drawn = {a for a, problem in curves if problem in decades}
    colours = {a: colour for a, colour in style.colours(results).items() if a in drawn}
    figure, axes = style.panels(len(decades), width=style.width_for(len(decades)))
    for ax, problem in zip(axes, decades, strict=True):
        own = {a: curves[a, problem] for a in colours if (a, problem) in curves}
        for algorithm, curve in own.items():
            style.band(ax, *curve, colours[algorithm])
        counts, values = (np.hstack(parts) for parts in zip(*own.values(), strict=True))
        ax.set_xlim(10 ** np.floor(np.log10(counts.min())), 1.1 * counts.max())
        log_scale(ax, "x")
        fit_scale(ax, "y", values, decades[problem])
        if not np.isfinite(values[1]).any():
            style.remark(ax, "No finite median")
    style.name_axes(figure, "x", ["Evaluations"] * len(axes))
    style.legend(figure, colours)
    return figure


def convergence(results: Results, curves: anytime.Curves, shown: dict[str, Scale]) -> Figure:
    """The value reached against evaluations."""
    # A log scale flattens the high values, which are the ones that matter in a maximisation.
    figure = _curves(results, curves, {p: 4 if s.maximize else 2 for p, s in shown.items()})
    for ax, (problem, scale) in zip(figure.axes, shown.items(), strict=True):
        ax.set_title(style.title(results, problem, maximize=scale.maximize))
    names = [AXES[s.name] if s.name != VALUE else "Value reached" for s in shown.values()]
    style.name_axes(figure, "y", names)
    return figure


def probe(results: Results, name: str, curves: anytime.Curves, problems: list[str]) -> Figure:
    figure = _curves(results, curves, dict.fromkeys(problems, 2))
    for ax, problem in zip(figure.axes, problems, strict=True):
        ax.set_title(style.wrapped(problem, 22))
    style.name_axes(figure, "y", [style.wrapped(name, 28)] * len(problems))
    return figure


def ecdf(results: Results, hits: pd.DataFrame) -> Figure:
    """The share of targets reached against evaluations, over all problems."""
    figure, _ = style.panels(1, height=1.9, width=_rows_width(results))
    return _draw_ecdfs(figure, results, [hits])


def ecdf_by_group(results: Results, groups: dict[str, pd.DataFrame]) -> Figure:
    """As `ecdf`, with a panel for each named group of first hits."""
    figure, axes = style.panels(len(groups), width=style.width_for(len(groups)))
    for ax, name in zip(axes, groups, strict=True):
        ax.set_title(style.wrapped(name, 18))
    return _draw_ecdfs(figure, results, list(groups.values()))


def _draw_ecdfs(figure: Figure, results: Results, groups: list[pd.DataFrame]) -> Figure:
    colours, at = style.colours(results), anytime.checkpoints(results.runs.evaluations.max())
    for ax, hits in zip(figure.axes, groups, strict=True):
        for algorithm, own in hits.groupby("algorithm", sort=False):
            ax.plot(at, anytime.ecdf(own, at), color=colours[algorithm], drawstyle="steps-post")
        log_scale(ax, "x")
        ax.set_ylim(-0.02, 1.02)
    style.name_axes(figure, "x", ["Evaluations"] * len(groups))
    style.name_axes(figure, "y", ["Share of targets reached"] * len(groups))
    style.legend(figure, colours)
    return figure


def mean_ranks(results: Results, ranking: Ranking) -> Figure:
    """Mean ranks, with bars over the algorithms that the tests do not tell apart."""
    ranks, cliques, colours = ranking.mean_ranks, ranking.cliques(), style.colours(results)
    count, left = len(ranks), (len(ranks) + 1) // 2
    depth = 0.5 * len(cliques) + left + 0.8
    narrow = count <= 5 and max(map(len, ranks.index)) <= SHORT_LABEL / 2
    figure, (ax,) = style.panels(1, height=0.17 * depth, width=style.width_for(1 if narrow else 2))
    for place, (label, rank) in enumerate(ranks.items()):
        side, row = (-1, place) if place < left else (1, count - 1 - place)
        edge, y = 1 if side < 0 else count, 0.5 * len(cliques) + 1.2 + row
        ax.plot([rank, rank, edge], [0, y, y], color=colours[label], clip_on=False)
        text = f"{style.wrapped(label, style.ROW_LETTERS, 1)}  {rank:.2f}"
        align = "right" if side < 0 else "left"
        ax.annotate(
            text, (edge, y), (side / 2, 0), "data", "offset fontsize", ha=align, va="center", size=7
        )
    for row, clique in enumerate(cliques, 1):
        ax.plot(clique, [0.5 * row] * 2, color=style.INK, linewidth=2, marker="|", clip_on=False)
    ax.set(xlim=(1, count), ylim=(depth, 0), yticks=[], xticks=range(1, count + 1, 1 + count // 12))
    ax.set_xlabel("Mean rank (lower is better)")
    ax.xaxis.set(ticks_position="top", label_position="top")
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    return figure


def times(results: Results) -> Figure:
    """CPU time of a run: a dot for each problem's median."""
    medians = results.timings.groupby(summary.CELL).seconds.median()
    colours, height = style.colours(results), rows_height(results) - 0.5
    figure, (ax,) = style.panels(1, height=height, width=_rows_width(results))
    for row, (label, colour) in enumerate(colours.items()):
        ax.scatter(medians[label], [row] * len(medians[label]), 14, color=colour, alpha=0.8, lw=0)
    fit_scale(ax, "x", medians)
    style.label_rows(ax, list(colours))
    ax.set_xlabel("CPU seconds per run")
    return figure
