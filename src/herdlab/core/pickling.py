"""Pickling that also handles lambdas and closures, and keeps the padding of kernels' arrays."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np

reducers: list[Callable[[Any], Any]] = []
"""For objects that cannot pickle themselves. Each returns what `__reduce__` would, or None."""


def dumps(thing: Any) -> bytes:
    import cloudpickle  # only here, as it is slow to import and most runs pickle nothing

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if type(part) is np.ndarray and _is_padded(part):
                return _padded, (part.copy(),)
            for reducer in reducers:
                if reduced := reducer(part):
                    return reduced
            return super().reducer_override(part)

    buffer = io.BytesIO()
    Pickler(buffer).dump(thing)
    return buffer.getvalue()


def _is_padded(array: np.ndarray) -> bool:
    """Whether it seems to come from `arrays.zeros`, whose arrays view a slightly larger one."""
    spare = getattr(array.base, "size", 0) - array.size
    return array.flags.c_contiguous and array.dtype.kind in "biufc" and 128 <= spare <= 8192


def _padded(array: np.ndarray) -> np.ndarray:
    from herdlab.core.arrays import aligned  # only here, as most unpickling needs no numba

    return aligned(array, array.dtype)
