"""A published column whose instance is unknown, beside the columns that our instances give.

Random instances differ most in how high all their values lie, which we call a column's *level*.
Scaling every column to the same level leaves the differences between the algorithms.
"""

import numpy as np
import pandas as pd
import scipy

from herdlab.analysis.performance import summary
from herdlab.analysis.reproduction.published import OTHER_INSTANCE, Publication
from herdlab.experiments.storage.results import Results

LEVEL, PUBLISHED = "(level)", "(published)"  # the last row, and the last column
FEWEST_FOR_A_LEVEL = 3  # algorithms


def class_columns(results: Results, publication: Publication, problem: str) -> pd.DataFrame:
    """A column like the published one for each instance of a class, and then the published one.

    The last row is the level: the geometric mean of the algorithms whose published value is a
    median. The table is empty if too few of them ran with the publication's settings.
    """
    obstacles = publication.obstacles(results).items()
    alike = [a for (a, p), (why, _) in obstacles if p == problem and why == OTHER_INSTANCE]
    repeats = pd.Series(
        {label: publication.algorithms[label]["runs"] for label in alike}, dtype=int
    )
    if (repeats > 1).sum() < FEWEST_FOR_A_LEVEL:
        return pd.DataFrame()
    runs = results.runs[results.runs.problem == problem]
    place = runs.groupby(["algorithm", "instance"]).cumcount()
    runs = runs[place < runs.algorithm.map(repeats)]  # at most as many as the publication made
    table = runs.groupby(["algorithm", "instance"], sort=False).value.median().unstack().loc[alike]
    table[PUBLISHED] = [float(publication.cell(label, problem)["value"]) for label in alike]
    table.loc[LEVEL] = scipy.stats.gmean(table[repeats > 1])
    return table


def at_published_level(
    results: Results, publication: Publication
) -> dict[tuple[str, str], np.ndarray]:
    """For the cells of classes, each instance's value once its column has the published level."""
    scaled: dict[tuple[str, str], np.ndarray] = {}
    for problem in classes(results, publication):
        if not (table := class_columns(results, publication, problem)).empty:
            table *= table.loc[LEVEL, PUBLISHED] / table.loc[LEVEL]
            rows = table.drop(index=LEVEL, columns=PUBLISHED).iterrows()
            scaled |= {(str(label), problem): row.to_numpy() for label, row in rows}
    return scaled


def classes(results: Results, publication: Publication) -> list[str]:
    """The published problems that we ran on several instances."""
    return [
        p for p in results.problems if p in publication.problems and summary.is_class(results, p)
    ]
