"""The time and memory that problems and algorithms expect to take, for planning ahead.

Times are typical ones on a current core, without any safety margin.
"""

from typing import NamedTuple


class SearchCost(NamedTuple):
    """An algorithm's own share of a run."""

    seconds: float  # for each evaluation, without the function's own time
    bytes: float = 0
    flips: float = 0  # the share of its evaluations that are single flips
    generation: float = 1  # evaluations in a generation


class FunctionCost(NamedTuple):
    """A problem's share of a run."""

    n: int  # the number of variables; a guess if only the instance file can tell
    seconds: float  # for a full evaluation
    flip_seconds: float | None = None  # for a flip, if it has increments
    bytes: float = 0
