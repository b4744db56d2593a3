"""The end of a run: the reported value comes from evaluations that did not choose the point.

Under noise, the best of many samples is biased. A value from increments may have drifted.
"""

import math
import statistics
import warnings
from dataclasses import replace

import numpy as np

from herdlab.checking import ROUNDING, differ
from herdlab.core.objective import Objective
from herdlab.result import Result

# A noisy function's reported point gets this share of the evaluations, up to this many.
FRESH_SHARE, MOST_FRESH = 0.05, 1000


def fresh_samples(problem: Objective, evaluations: int) -> int:
    """How often the reported point is evaluated again, in a run of this size."""
    if problem.noisy:
        return min(max(int(FRESH_SHARE * evaluations), 2), MOST_FRESH)
    return int(problem.noisy is None)


def with_full_value(result: Result, value: float, problem: Objective) -> Result:
    """Replace a value that came from increments by the full evaluation, which must agree."""
    if value != result.value and differ(value, result.value, result.trace[:, 1]):
        raise ValueError(f"the problem's try_flip gave {result.value}, but evaluate {value}")
    return _rounded_to(value, result, problem)


def with_samples(result: Result, samples: list[float], problem: Objective) -> Result:
    """Report the mean of fresh samples, and warn if they show undeclared noise."""
    if not samples:
        return result
    if not problem.noisy:
        if math.isclose(samples[0], result.value, rel_tol=ROUNDING):
            return _rounded_to(samples[0], result, problem)
        warnings.warn(
            f"the function is noisy: its best point gave {result.value}, and then {samples[0]}, "
            "which is reported. With noisy=True, the search allows for that",
            stacklevel=1,
        )
    spread = len(samples) > 1 and all(map(math.isfinite, samples))
    value = statistics.mean(samples)
    return replace(
        result,
        value=value,
        trace=np.vstack([result.trace, [result.evaluations, value]]),
        standard_error=statistics.stdev(samples) / math.sqrt(len(samples)) if spread else None,
        noisy=True,
    )


def _rounded_to(value: float, result: Result, problem: Objective) -> Result:
    """Replace a value by one that differs by rounding, in the trace too."""
    if value == result.value:
        return result
    trace, sense = result.trace, 1 if problem.maximize else -1
    first = len(trace) - 1  # the first of the last rows that differ only by rounding
    while first and 0 <= sense * (trace[first - 1, 1] - value) <= abs(value - result.value):
        first -= 1
    return replace(result, value=value, trace=np.vstack([trace[:first], [trace[first, 0], value]]))
