"""The figures that compare our runs with the publications' tables and claims."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from herdlab.analysis import notation
from herdlab.analysis.plots import style
from herdlab.analysis.plots.axes import fit_scale, log_scale
from herdlab.analysis.reproduction import agreement
from herdlab.analysis.reproduction.herding_law import INDEPENDENT
from herdlab.analysis.reproduction.scores import COUNTS
from herdlab.experiments.storage.results import Results

GUIDE: dict[str, Any] = {"color": style.FAINT, "linestyle": ":", "linewidth": 1.2}
MARKERS = {agreement.MATCHES: "|", agreement.DIFFERS: "x", agreement.CANNOT_TELL: "s"}
EARLIEST = 1 / 16  # an earlier last improvement is drawn here
OUTCOMES = {1: ("win", "#0072B2"), 0: ("draw", "#c9ced6"), -1: ("loss", "#D55E00")}


def published_against_ours(results: Results, cells: pd.DataFrame) -> Figure:
    """Our estimates and intervals, and the published values, in the cells that compare."""
    if cells.empty:
        figure = Figure(figsize=(style.WIDTH, 0.5))
        figure.suptitle("No cell can be compared with a published value.")
        return figure
    labels, colours = list(cells.algorithm.unique()), style.colours(results)
    figure, axes = style.panels(cells.problem.nunique(), height=0.5 + 0.15 * len(labels))
    for ax, (problem, column) in zip(axes, cells.groupby("problem", sort=False), strict=True):
        rows, shades = column.algorithm.map(labels.index), column.algorithm.map(colours).tolist()
        published = column.published.astype(float)
        ax.hlines(rows, column.low, column.high, shades, linewidth=4, alpha=0.4)
        ax.scatter(column.estimate, rows, 16, shades)
        for verdict, marker in MARKERS.items():
            chosen = column.verdict == verdict
            marks: dict[str, Any] = {
                "color": style.INK,
                "markersize": 7 if marker == "|" else 4.5,
                "fillstyle": "none",
                "mew": 1.1,
            }
            ax.plot(published[chosen], rows[chosen], marker, label=f"published: {verdict}", **marks)
        fit_scale(ax, "x", np.r_[column.low, column.high, published])
        ax.set_title(style.title(results, problem))
        style.label_rows(ax, labels)
    figure.supxlabel("Final value: our estimate (dot) and prediction interval (bar)")
    figure.legend(handles=axes[0].lines, loc="outside upper center", ncols=3)
    return figure


def herding_law(law: pd.DataFrame) -> Figure:
    """Discrepancy against the number of samples, a panel for each target."""
    colours = style.palette(law.variant) | {INDEPENDENT: style.INK}
    figure, axes = style.panels(law.target.nunique(), height=2.2, sharey=True)
    for ax, (target, curves) in zip(axes, law.groupby("target", sort=False), strict=True):
        medians = curves.pivot_table("discrepancy", "samples", "variant", "median")
        for sampler, colour in colours.items():
            ax.plot(medians[sampler], color=colour)
        ends = medians.index[[0, -1]].to_numpy()
        for power, name in {0.5: r"$1/\sqrt{t}$", 1: "$1/t$"}.items():
            guide = medians[INDEPENDENT].iloc[0] / 2 / ends**power
            ax.plot(ends, guide, **GUIDE)
            ax.annotate(name, (ends[1], guide[1]), (3, -3), textcoords="offset points")
        log_scale(ax, "x")
        log_scale(ax, "y")
        ax.set(title=f"{target.capitalize()} target · lower is better", xlabel="Samples $t$")
    axes[0].set_ylabel(r"Moment discrepancy $\|\mu - \tilde\mu^t\|$")
    style.legend(figure, colours)
    return figure


def discrepancy(results: Results, runs: pd.DataFrame, decaying: bool) -> Figure:
    """Each run's discrepancy against scaled time, a panel for each variant; dots mark onsets."""
    colours = style.palette(runs.variant)
    figure, axes = style.panels(len(colours), columns=3, height=1.4, sharex=True, sharey=True)
    for ax, (variant, own) in zip(axes, runs.groupby("variant", sort=False), strict=True):
        for run in own.itertuples():
            record = results.records[run.algorithm, run.problem, run.seed]
            scale = 1 / run.decay if decaying else run.rate
            time, values = scale * record["generation"][1:], record["discrepancy"][1:]
            ax.plot(time, values, color=colours[variant], linewidth=0.7, alpha=0.7)
            at = time == scale * run.onset
            ax.plot(time[at], values[at], "o", color=style.INK, markersize=3, zorder=3)
        if not decaying:
            ax.axvline(own.claimed.iloc[0], **GUIDE)
        log_scale(ax, "x")
        log_scale(ax, "y")
        ax.set_title(notation.matplotlib(variant))
    figure.supxlabel(r"Generation $k\,/\,\tau$" if decaying else r"Generation $k \times \alpha$")
    figure.supylabel("Moment discrepancy (lower is better)")
    return figure


def last_improvements(runs: pd.DataFrame) -> Figure:
    """When each diverging run last improved, in units of the time at which it diverged."""
    colours = style.palette(runs.variant)
    figure, (ax,) = style.panels(1, height=0.24 * len(colours))
    for row, (variant, own) in enumerate(runs.groupby("variant", sort=False)):
        spread = row + np.linspace(-0.2, 0.2, len(own))
        ax.scatter(
            (own.last_improvement / own.diverged).clip(EARLIEST), spread, 16, colours[variant]
        )
    ax.axvline(1, **GUIDE)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_xlabel(f"Last improvement ÷ time of divergence (claimed below 1; clipped at {EARLIEST})")
    style.label_rows(ax, list(colours))
    return figure


def scores(outcomes: pd.DataFrame) -> Figure:
    """Wins, draws and losses as stacked bars, a panel for each opponent."""
    pairs = outcomes.groupby(["algorithm", "opponent"], sort=False)
    figure, axes = style.panels(len(pairs), height=0.9)
    for ax, (pair, own) in zip(axes, pairs, strict=True):
        start = np.zeros(len(COUNTS))
        for outcome, (name, colour) in OUTCOMES.items():
            counts = (own[COUNTS] == outcome).sum().to_numpy()
            bars = ax.barh(range(len(COUNTS)), counts, left=start, color=colour, label=name)
            ink = style.INK if name == "draw" else "white"
            ax.bar_label(bars, [count or "" for count in counts], label_type="center", color=ink)
            start += counts
        ax.set(title=" against ".join(map(notation.matplotlib, pair)), xlabel="Functions")
        style.label_rows(ax, [way.replace("_", " ") for way in COUNTS])
    figure.legend(handles=axes[0].containers, loc="outside upper center", ncols=3)
    return figure
