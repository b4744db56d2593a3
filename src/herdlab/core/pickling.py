"""Pickles that hold lambdas and closures, and arrays that kernels read past the end of."""

import io
import sys
from typing import Any

import cloudpickle
import numpy as np


def dumps(thing: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(thing)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is np.ndarray and _is_padded(thing):
            return _padded, (thing.copy(),)
        if type(thing).__module__.startswith("ioh.") and hasattr(thing, "meta_data"):
            return _reduce_ioh(thing)
        return super().reducer_override(thing)


def _is_padded(array: np.ndarray) -> bool:
    """Whether it looks like a work of `arrays.zeros`: a little of its base is left over."""
    spare = getattr(array.base, "size", 0) - array.size
    return array.flags.c_contiguous and array.dtype.kind in "biufc" and 128 <= spare <= 8192


def _padded(array: np.ndarray) -> np.ndarray:
    from herdlab.core.arrays import aligned  # here, as most workers need no numba

    return aligned(array, array.dtype)


def _reduce_ioh(problem: Any) -> Any:
    """ioh's problems do not pickle, but those of its suites can be made again."""
    ioh, about = sys.modules["ioh"], problem.meta_data
    if not isinstance(problem, ioh.problem.BBOB | ioh.problem.PBO):
        return NotImplemented
    suite = "BBOB" if isinstance(problem, ioh.problem.BBOB) else "PBO"
    return _ioh_problem, (suite, about.problem_id, about.instance, about.n_variables)


def _ioh_problem(suite: str, *numbers: Any) -> Any:
    import ioh

    return ioh.get_problem(*numbers, problem_class=getattr(ioh.ProblemClass, suite))  # type: ignore[misc]
