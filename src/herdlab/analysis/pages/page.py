"""The folder of a page: the results behind it, and the files that it shows."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import pandas as pd
from matplotlib.figure import Figure

from herdlab.analysis.pages import blocks
from herdlab.analysis.plots import style
from herdlab.analysis.reproduction import agreement, published
from herdlab.analysis.statistics import significance
from herdlab.experiments.storage.output import write_csv
from herdlab.experiments.storage.results import Results, load

PIXELS_PER_INCH = 140
PANELS_PER_FIGURE, MOST_PANELS = 12, 120

T = TypeVar("T")


class Page:
    """What a notebook works with. `folder` is results/NAME, and `publications` config/published.

    Results are read when they are first needed, so the report, which has none, is a page too.
    """

    def __init__(self, folder: str | Path, publications: str | Path) -> None:
        self.folder, self.publications = Path(folder), Path(publications)

    def beside(self, experiment: str) -> "Page":
        """The page of another experiment, to read its results."""
        return Page(self.folder.parent / experiment, self.publications)

    @cached_property
    def results(self) -> Results:
        return load(self.folder)

    @cached_property
    def publication(self) -> published.Publication:
        return published.publication_of(self.results.name, self.publications)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The verdict on each cell of the published table, if there is one."""
        return agreement.compare(self.results, self.publication)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return significance.pairwise(self.results)

    def figure(self, name: str, figure: Figure, caption: str) -> blocks.Html:
        """Save a figure as figures/NAME.png and .pdf, and show it."""
        style.save(figure, self.folder / "figures" / name)
        inches = figure.get_figwidth()
        return blocks.macro("figure", name, caption, inches, round(PIXELS_PER_INCH * inches))

    def figures(
        self,
        name: str,
        panels: Sequence[tuple[str, T]],
        draw: Callable[[list[tuple[str, T]]], Figure],
        caption: str,
        each: int = PANELS_PER_FIGURE,
    ) -> blocks.Html:
        """Share (title, content) panels out among figures NAME, NAME_2 and so on, `each` to one.

        `draw` makes a figure of some panels. All figures but the first are folded away.
        """
        shown, drawn = [], list(panels[:MOST_PANELS])
        for number, start in enumerate(range(0, len(drawn), each), 1):
            own = drawn[start : start + each]
            figure = self.figure(name + f"_{number}" * (number > 1), draw(own), caption)
            span = " to ".join(dict.fromkeys([own[0][0], own[-1][0]]))
            shown.append(blocks.fold(span, figure) if number > 1 else figure)
        if len(shown) > 2:
            shown[1:] = [blocks.fold(f"{len(drawn) - each} more panels", blocks.stack(*shown[1:]))]
        if len(panels) > len(drawn):
            shown.append(blocks.note(f"Only the first {len(drawn)} of {len(panels)} are drawn."))
        return blocks.stack(*shown)

    def data(self, name: str, table: pd.DataFrame) -> blocks.Html:
        """Save a table as statistics/NAME.csv, and link to it."""
        write_csv(table, self.folder / "statistics" / f"{name}.csv")
        return blocks.links([f"statistics/{name}.csv"])
