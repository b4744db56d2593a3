"""How the expected running time grows with the size n: a power law, with an interval."""

import numpy as np
import pandas as pd

from herdlab.analysis.performance import measures
from herdlab.analysis.performance.sweeps import SIZE, series
from herdlab.analysis.statistics import welch
from herdlab.analysis.statistics.significance import ALPHA
from herdlab.experiments.storage.results import Results


def fit(sizes: np.ndarray, cells: pd.DataFrame) -> tuple[float, float, float, float]:
    """Fit ERT = factor × n^exponent by least squares on the logarithms.

    Returns the factor, the exponent, and the ends of its interval. The exponent is a weighted sum
    of independent estimates, so the interval is Welch's.
    """
    x, y = np.log(sizes), np.log(cells.estimate.to_numpy())
    if len(set(sizes)) < 2:
        return np.nan, np.nan, np.nan, np.nan
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    exponent = weights @ y
    variances = (weights * (cells.spread / cells.estimate).to_numpy()) ** 2
    margin = welch.margin(variances, cells.units.to_numpy(), ALPHA)
    return np.exp(y.mean() - exponent * x.mean()), exponent, exponent - margin, exponent + margin


def power_laws(results: Results) -> pd.DataFrame:
    """A power law for each algorithm along each sweep of n that has a target.

    It is fitted to the `sizes`, from `smallest` to `largest`, at which some run succeeded.
    """
    cells, rows = measures.cells(results), []
    for name, along in series(results.problems, SIZE).items():
        labels = [label for _, label in along]
        if not all(measures.has_target(results, label) for label in labels):
            continue
        for algorithm in results.algorithms:
            own = cells.loc[algorithm].loc[labels].assign(n=[float(n) for n, _ in along])
            own = own[own.successes > 0]
            law = fit(own.n.to_numpy(), own)
            rows.append((algorithm, name, len(own), own.n.min(), own.n.max(), *law))
    columns = ["sizes", "smallest", "largest", "factor", "exponent", "low", "high"]
    return pd.DataFrame(rows, columns=["algorithm", "problem", *columns])
