"""The entries that a sweep made, and how the running time grows along a sweep of n."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from herdlab.analysis.performance import measures
from herdlab.experiments.storage.results import Results

SIZE = "n"
CONFIDENCE = 0.95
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


def power_law(sizes: np.ndarray, cells: pd.DataFrame) -> tuple[float, float, float, float]:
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
    margin = np.sqrt(variances.sum())
    if margin > 0:
        freedom = variances.sum() ** 2 / (variances**2 / (cells.units.to_numpy() - 1)).sum()
        margin *= stats.t.ppf((1 + CONFIDENCE) / 2, freedom)
    return np.exp(y.mean() - exponent * x.mean()), exponent, exponent - margin, exponent + margin


def scaling(results: Results) -> pd.DataFrame:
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
            fit = power_law(own.n.to_numpy(), own)
            rows.append((algorithm, name, len(own), own.n.min(), own.n.max(), *fit))
    columns = ["sizes", "smallest", "largest", "factor", "exponent", "low", "high"]
    return pd.DataFrame(rows, columns=["algorithm", "problem", *columns])
