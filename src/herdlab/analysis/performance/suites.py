"""The names and scaling of IOHexperimenter's problems. Its package `ioh` is imported on demand."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

PBO_DECIMALS = 10  # as ioh logs them; undoing an instance's scaling leaves rounding noise beyond


class Instance(NamedTuple):
    """An instance of a PBO or BBOB function. Its values are `factor` × raw value + `offset`."""

    function_name: str
    number: int
    factor: float
    offset: float


def instance(facts: dict[str, Any]) -> Instance:
    given = facts["parameters"]
    return _instance(given["suite"], given["function"], given["instance"], facts["n"])


@cache
def _instance(suite: str, function: int, number: int, n: int) -> Instance:
    import ioh

    def problem(function: int, n: int) -> Any:
        return ioh.get_problem(function, number, n, getattr(ioh.ProblemClass, suite.upper()))

    own = problem(function, n)
    if suite == "bbob":
        return Instance(own.meta_data.name, number, 1.0, own.optimum.y)
    # Instance k of every PBO function has the same factor and offset. ioh does not tell them, so
    # they are read from OneMax on one bit, whose raw values are 0 and 1.
    one_bit = problem(1, 1)
    at_0, at_1 = np.sort([one_bit([0]), one_bit([1])]).tolist()
    return Instance(own.meta_data.name, number, at_1 - at_0, at_0)
