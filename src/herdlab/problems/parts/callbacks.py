"""How kernels call a user's function. It gets a copy of the point, to keep or to change."""

from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from typing import Any, cast

import numba
import numpy as np
from numba.extending import is_jitted

from herdlab.core.calls import call_python
from herdlab.core.kernel import kernel
from herdlab.core.objective import POINT_TYPES, Kind
from herdlab.core.struct import Struct

# Bits are wide integers here: as uint8, 2*x - 1 and -x.sum() would wrap around unnoticed.
ARGUMENT_TYPES = {"bits": np.int64, "reals": np.float64}
USUAL_NUMBERS = {float, int, np.float64, np.int64}


def function_states(function: Callable[..., Any], n: int, kind: Kind) -> Callable[[], Struct]:
    if is_jitted(function):
        state, point = _compiled_call(function), numba.from_dtype(np.dtype(POINT_TYPES[kind]))[::1]
        for dtype in ARGUMENT_TYPES[kind], POINT_TYPES[kind]:  # its signature may insist on uint8

            def new_state(dtype: type = dtype) -> Struct:
                return state(lambda x: _explain(function, x), n, dtype)

            with suppress(numba.TypingError):
                state.evaluate.entry.compile((new_state()._numba_type_, point))
                return new_state
    # One that does not compile raises its own error from here, or has its result refused.
    return lambda: PythonCall(function, n, ARGUMENT_TYPES[kind])


class PythonCall(Struct):
    argument: np.ndarray
    result: np.ndarray
    callback: int

    def __init__(self, function: Callable[..., Any], n: int, dtype: Any) -> None:
        argument, result = np.zeros(n, dtype), np.zeros(1)
        copy, slot = argument.copy, cast(Any, result.data)

        def call() -> None:
            value = function(copy())
            slot[0] = value if type(value) in USUAL_NUMBERS else _number(value)

        self._call = call  # the kernel has only its id
        super().__init__(argument=argument, result=result, callback=id(call))

    @kernel
    def set_argument(self, x: np.ndarray) -> None:
        argument = self.argument
        for i in range(len(x)):
            argument[i] = x[i]

    @kernel
    def through_python(self, x: np.ndarray) -> float:
        self.set_argument(x)
        call_python(self.callback)
        return self.result[0]

    evaluate = through_python


def _number(value: Any) -> float:
    number = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(number, Real | np.bool_):
        raise ValueError(f"the function returned {value!r:.60}, which is not a number")
    return float(number)


def _compiled_call(function: Any) -> Any:
    class CompiledCall(PythonCall):
        @kernel
        def evaluate(self, x: np.ndarray) -> float:
            self.set_argument(x)
            failed, value = False, 0.0
            try:
                value = 1.0 * function(self.argument)
            except Exception:
                failed = True
            return self.through_python(x) if failed else value

    return CompiledCall


def _explain(function: Any, x: np.ndarray) -> Any:
    """Raise a compiled function's exception again, from its Python source for the traceback."""
    function.py_func(x.copy())
    return function(x)
