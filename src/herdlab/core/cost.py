"""What components say that they cost, so that jobs can be planned without running anything.

Times are typical ones on a current core, without a margin: the planner adds that.
"""

from typing import NamedTuple


class SearchCost(NamedTuple):
    """An algorithm's own share of a run."""

    seconds: float  # for an evaluation, apart from the function
    bytes: float = 0
    flips: float = 0  # the share of its evaluations that are single flips
    generation: float = 1  # evaluations in a generation


class FunctionCost(NamedTuple):
    """A problem's share of a run."""

    n: int  # a guess, where only the instance's file could tell
    seconds: float  # for a full evaluation
    flip_seconds: float | None = None  # for a flip, if it has increments
    bytes: float = 0
