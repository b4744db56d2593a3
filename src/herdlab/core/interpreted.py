"""Lets kernels call a problem's state whose methods are plain Python.

That is the case for every user's state under NUMBA_DISABLE_JIT=1.
"""

from typing import Any

import numpy as np

from herdlab.core.kernel import Kernel, kernel
from herdlab.core.numba_internals.calls import call_python
from herdlab.core.struct import Struct

METHODS = "evaluate", "start", "try_flip", "commit"
EVALUATE, START, TRY_FLIP, COMMIT = range(len(METHODS))


def callable_from_kernels(state: Any, point: np.ndarray) -> Struct:
    """The state itself if kernels can call it, or else an adapter that calls it in Python."""
    methods = [getattr(type(state), name) for name in METHODS if hasattr(type(state), name)]
    if all(isinstance(method, Kernel) for method in methods):
        return state
    return (InterpretedFlips if hasattr(state, "try_flip") else Interpreted)(state, point)


class Interpreted(Struct):
    point: np.ndarray
    request: np.ndarray  # which of METHODS to call, and the bit to flip
    result: np.ndarray
    callback: int

    def __init__(self, state: Any, like: np.ndarray) -> None:
        # Bits become int64: on uint8, NumPy's 1 - 2*x[i] would wrap around, unlike numba's.
        point = np.zeros(len(like), np.promote_types(like.dtype, np.int64))
        request, result = np.zeros(2, np.int64), np.zeros(1)

        def call() -> None:
            name, x, i = METHODS[request[0]], point.copy(), int(request[1])
            if name == "commit":
                state.commit(x, i)
            else:
                result[0] = float(state.try_flip(x, i) if i >= 0 else getattr(state, name)(x))

        self._call = call  # keeps it alive, as the kernel holds only its id
        super().__init__(point=point, request=request, result=result, callback=id(call))

    @kernel(allocates=False)
    def call(self, method: int, x: np.ndarray, i: int) -> float:
        for k in range(len(x)):
            self.point[k] = x[k]
        self.request[0], self.request[1] = method, i
        call_python(self.callback)
        return self.result[0]

    @kernel(allocates=False)
    def evaluate(self, x: np.ndarray) -> float:
        return self.call(EVALUATE, x, -1)


class InterpretedFlips(Interpreted):
    @kernel(allocates=False)
    def start(self, x: np.ndarray) -> float:
        return self.call(START, x, -1)

    @kernel(allocates=False)
    def try_flip(self, x: np.ndarray, i: int) -> float:
        return self.call(TRY_FLIP, x, i)

    @kernel(allocates=False)
    def commit(self, x: np.ndarray, i: int) -> None:
        self.call(COMMIT, x, i)
