"""The figures of any experiment."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from herdlab.analysis import anytime, notation, summary
from herdlab.analysis.plots import style
from herdlab.analysis.statistics import Ranking
from herdlab.experiments.storage.results import Results


def distributions(results: Results) -> Figure:
    """Every run's final value, with the median and quartiles; a panel for each problem."""
    labels, colours = list(results.algorithms), style.colours(results)
    figure, axes = style.panels(len(results.problems), height=0.7 + 0.19 * len(labels))
    runs = results.runs.assign(row=results.runs.algorithm.map(labels.index))
    # Runs are spread by seed, not at random, so that the same runs give the same figure.
    runs["offset"] = runs.row + 0.5 * (runs.seed + 0.5) / (runs.seed.max() + 1) - 0.25
    described = summary.describe(results).replace([np.inf, -np.inf], np.nan)
    for ax, problem in zip(axes, results.problems, strict=True):
        shown = runs[(runs.problem == problem) & np.isfinite(runs.value)]
        cells = described[described.problem == problem]
        rows = cells.algorithm.map(labels.index)
        ax.hlines(rows, cells.q1, cells.q3, "#dde1e6", linewidth=11, zorder=0)
        if len(shown):
            dots = {"palette": colours, "s": 11, "linewidth": 0, "legend": False}
            sns.scatterplot(shown, x="value", y="offset", hue="algorithm", ax=ax, **dots)
        ax.plot(cells["median"], rows, "|", color=style.INK, markersize=10)
        style.fit_scale(ax, "x", shown.value)
        ax.set(title=style.title(results, problem), xlabel="", ylabel="")
        style.label_rows(ax, labels)
    figure.supxlabel("Final value")
    return figure


def convergence(results: Results) -> Figure:
    """The value reached against evaluations: medians within quartile bands."""
    curves, colours = anytime.convergence(results), style.colours(results)
    figure, axes = style.panels(len(results.problems))
    for ax, problem in zip(axes, results.problems, strict=True):
        for algorithm, colour in colours.items():
            style.band(ax, *curves[algorithm, problem], colour)
        ax.set_xlim(1, 1.1 * max(curves[a, problem][0][-1] for a in colours))
        style.log_scale(ax, "x")
        # A log scale flattens the high values, which are the ones that matter in a maximisation.
        decades = 4 if results.problems[problem]["maximize"] else 2
        style.fit_scale(ax, "y", np.hstack([curves[a, problem][1] for a in colours]), decades)
        ax.set_title(style.title(results, problem))
    figure.supxlabel("Evaluations")
    figure.supylabel("Value reached")
    style.legend(figure, colours)
    return figure


def ecdf(results: Results, hits: pd.DataFrame) -> Figure:
    """The share of targets reached against evaluations, over all problems."""
    colours, at = style.colours(results), anytime.checkpoints(results.runs.evaluations.max())
    figure, (ax,) = style.panels(1, height=3.2)
    for algorithm, own in hits.groupby("algorithm", sort=False):
        ax.plot(at, anytime.ecdf(own, at), color=colours[algorithm], drawstyle="steps-post")
    style.log_scale(ax, "x")
    ax.set(xlabel="Evaluations", ylabel="Share of targets reached (higher is better)")
    ax.set_ylim(-0.02, 1.02)
    style.legend(figure, colours)
    return figure


def critical_difference(results: Results, ranking: Ranking) -> Figure:
    """Mean ranks, with a bar over each group that Nemenyi's test cannot tell apart."""
    ranks, cliques, colours = ranking.mean_ranks, ranking.cliques(), style.colours(results)
    count, left = len(ranks), (len(ranks) + 1) // 2
    depth = 0.5 * len(cliques) + left + 0.8
    figure, (ax,) = style.panels(1, height=0.24 * depth + 0.2)
    for place, (label, rank) in enumerate(ranks.items()):
        side, row = (-1, place) if place < left else (1, count - 1 - place)
        edge, y = 1 if side < 0 else count, 0.5 * len(cliques) + 1.2 + row
        ax.plot([rank, rank, edge], [0, y, y], color=colours[label], clip_on=False)
        text = f"{notation.matplotlib(label)}  {rank:.2f}"
        align = "right" if side < 0 else "left"
        ax.annotate(
            text, (edge, y), (side / 2, 0), "data", "offset fontsize", ha=align, va="center"
        )
    for row, clique in enumerate(cliques, 1):
        ax.plot(clique, [0.5 * row] * 2, color=style.INK, linewidth=3, marker="|", clip_on=False)
    ax.set(xlim=(1, count), ylim=(depth, 0), yticks=[], xticks=range(1, count + 1, 1 + count // 20))
    ax.set_xlabel(
        f"Mean rank (lower is better); critical difference {ranking.critical_difference:.2f}"
    )
    ax.xaxis.set(ticks_position="top", label_position="top")
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set_visible(True)
    return figure


def times(results: Results) -> Figure:
    """CPU time of a run: a dot for each problem's median."""
    labels = list(results.algorithms)
    medians = results.timings.groupby(summary.CELL).seconds.median().reset_index()
    medians["row"] = medians.algorithm.map(labels.index)
    figure, (ax,) = style.panels(1, height=0.24 * len(labels))
    dots = {"palette": style.colours(results), "alpha": 0.8, "legend": False}
    sns.scatterplot(medians, x="seconds", y="row", hue="algorithm", ax=ax, **dots)
    style.fit_scale(ax, "x", medians.seconds)
    style.label_rows(ax, labels)
    ax.set(xlabel="CPU seconds a run (lower is better)", ylabel="")
    return figure
