"""How kernels call a user's function. It gets a copy of the point, to keep or to change."""

from collections.abc import Callable
from numbers import Real
from typing import Any, cast

import numpy as np
from numba.core.errors import TypingError
from numba.extending import is_jitted

from herdlab.core.arrays import copy
from herdlab.core.calls import call_python
from herdlab.core.kernel import kernel
from herdlab.core.objective import POINT_TYPES, Kind
from herdlab.core.struct import Struct

# In Python, bits are wide integers: as uint8, 2*x - 1 and sum(x) would wrap around unnoticed.
PYTHON_TYPES = {"bits": np.dtype(np.int64), "reals": np.dtype(np.float64)}
USUAL_NUMBERS = {float, int, np.float64, np.int64}


def function_states(function: Callable[..., Any], n: int, kind: Kind) -> Callable[[], Struct]:
    def new_state(state: type[Struct], function: Callable[..., Any]) -> Struct:
        argument, result, dtype = np.zeros(n, POINT_TYPES[kind]), np.zeros(1), PYTHON_TYPES[kind]
        convert, slot = argument.astype, cast(Any, result.data)

        def call() -> None:
            value = function(convert(dtype))
            slot[0] = value if type(value) in USUAL_NUMBERS else _number(value)

        made = state(argument=argument, result=result, callback=id(call))
        vars(made)["keep_alive"] = call
        return made

    if is_jitted(function):
        state = _compiled_call(function)
        try:
            probe = new_state(state, function)
            state.evaluate.entry.compile(
                (probe._numba_type_, probe._numba_type_.fields["argument"])
            )
        except TypingError:
            pass  # called from Python, it raises its own error or has its result refused
        else:
            return lambda: new_state(state, lambda x: _explain(function, x, kind))
    return lambda: new_state(PythonCall, function)


def _number(value: Any) -> float:
    number = value[()] if isinstance(value, np.ndarray) else value
    if not isinstance(number, Real | np.bool_):
        raise ValueError(f"the function returned {value!r:.60}, which is not a number")
    return float(number)


def _explain(function: Any, x: np.ndarray, kind: Kind) -> Any:
    """Raise a compiled function's exception again, from its Python source for the traceback."""
    function.py_func(x.copy())
    return function(x.astype(POINT_TYPES[kind]))


class PythonCall(Struct):
    argument: np.ndarray
    result: np.ndarray
    callback: int

    @kernel
    def through_python(self, x: np.ndarray) -> float:
        copy(self.argument, x)
        call_python(self.callback)
        return self.result[0]

    evaluate = through_python


def _compiled_call(function: Any) -> Any:
    class CompiledCall(PythonCall):
        @kernel
        def evaluate(self, x: np.ndarray) -> float:
            copy(self.argument, x)
            failed, value = False, 0.0
            try:
                value = 1.0 * function(self.argument)
            except Exception:
                failed = True
            return self.through_python(x) if failed else value

    return CompiledCall
