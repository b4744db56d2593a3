"""All that herdlab knows about the problem objects of the ioh package, without importing it."""

import math
import sys
from typing import Any

from herdlab.core import pickling


def is_ioh_problem(function: Any) -> bool:
    """Whether it describes itself as ioh's problems do. A user's subclass counts too."""
    return hasattr(function, "meta_data") and hasattr(function, "bounds")


def is_native(function: Any) -> bool:
    """Whether it is a problem that is written in ioh's C++, and not a user's subclass."""
    return type(function).__module__.startswith("ioh.") and is_ioh_problem(function)


def stated_parameters(function: Any) -> dict[str, Any]:
    """The parameters of `herdlab.problem` that one of ioh's problems states itself."""
    if not is_ioh_problem(function):
        return {}
    about, low, high = function.meta_data, function.bounds.lb, function.bounds.ub
    if low.dtype.kind != "f" and (set(low), set(high)) != ({0}, {1}):
        raise ValueError(f"{about.name} is on integers other than 0 and 1")
    return {
        "n": about.n_variables,
        "maximize": about.optimization_type.name == "MAX",
        "bounds": {"low": low, "high": high} if low.dtype.kind == "f" else None,
        "noisy": False,
    }


def stated_optimum(function: Any) -> float | None:
    """The optimum that it states, except where brute force shows that to be wrong."""
    if not is_ioh_problem(function) or not math.isfinite(function.optimum.y):
        return None
    about = function.meta_data
    wrong = {
        "MIS": about.instance > 1,
        "NQueens": about.n_variables in (4, 9),
        "ConcatenatedTrap": about.n_variables % 5 != 0,
    }
    return None if wrong.get(about.name) else function.optimum.y


def _reduce(problem: Any) -> Any:
    """ioh's problems cannot be pickled, but those of its suites can be made again."""
    for suite in ("BBOB", "PBO") if is_native(problem) else ():
        if isinstance(problem, getattr(sys.modules["ioh"].problem, suite)):
            about = problem.meta_data
            return _from_suite, (suite, about.problem_id, about.instance, about.n_variables)
    return None


def _from_suite(suite: str, *numbers: Any) -> Any:
    import ioh

    return ioh.get_problem(*numbers, problem_class=getattr(ioh.ProblemClass, suite))  # type: ignore[misc]


pickling.reducers.append(_reduce)
