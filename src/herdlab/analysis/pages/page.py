"""The folder of a page: the results behind it, and the files that it shows."""

from functools import cached_property
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from herdlab.analysis import agreement, published, statistics
from herdlab.analysis.pages import blocks
from herdlab.analysis.plots import style
from herdlab.experiments.storage.output import write_csv
from herdlab.experiments.storage.results import Results, load


class Page:
    """Results are read when first needed, so the report, which has none, is a page too."""

    def __init__(self, folder: str | Path, sources: str | Path) -> None:
        self.folder, self.sources = Path(folder), Path(sources)

    def beside(self, experiment: str) -> "Page":
        return Page(self.folder.parent / experiment, self.sources)

    @cached_property
    def results(self) -> Results:
        return load(self.folder)

    @cached_property
    def source(self) -> published.Source:
        return published.source_of(self.results.name, self.sources)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Published against reproduced; empty if nothing is published."""
        return agreement.compare(self.results, self.source)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return statistics.pairwise(self.results)

    def figure(self, name: str, figure: Figure, caption: str) -> blocks.Html:
        """Save a figure as figures/NAME.png and .pdf, and show it."""
        style.save(figure, self.folder / "figures" / name)
        return blocks.macro(
            "figure", name, caption, round(100 * figure.get_figwidth() / style.WIDTH)
        )

    def data(self, name: str, table: pd.DataFrame) -> blocks.Html:
        """Save a table as statistics/NAME.csv, and link to it."""
        write_csv(table, self.folder / "statistics" / f"{name}.csv")
        return blocks.links([f"statistics/{name}.csv"])
