"""How kernels call a user's function. It gets a copy of the point, to keep or to change."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, cast

import numba
import numpy as np
from numba.extending import is_jitted

from herdlab.core.function import USUAL_NUMBERS, UserFunction, number
from herdlab.core.handle import BITS_TYPE, REALS_TYPE
from herdlab.core.kernel import kernel
from herdlab.core.numba_internals.calls import call_python
from herdlab.core.numba_internals.compiler import has_fixed_signatures
from herdlab.core.objective import ARGUMENT_TYPES, Kind
from herdlab.core.struct import Struct
from herdlab.problems.parts import from_ioh


@dataclass(frozen=True, eq=False)
class FunctionStates:
    """The `new_state` of a function's Objective."""

    function: UserFunction
    n: int
    kind: Kind

    def __call__(self) -> "PythonCall":
        function, state = self.function, PythonCall
        alone = function.is_plain and not (function.positional or function.keywords)
        if alone and is_jitted(function.code):
            state = _compiled_call(function.code, self.kind, function.dtype)
        return state(function, self.n)


def argument_type(code: Callable[..., Any], kind: Kind) -> type:
    """The dtype of a function's points: the usual one, unless its signature insists on uint8."""
    compiled: Any = code
    signatures = compiled.signatures if is_jitted(code) and has_fixed_signatures(code) else []
    taken = {str(getattr(first, "dtype", "")) for first, *_ in signatures}
    return np.uint8 if "uint8" in taken and "int64" not in taken else ARGUMENT_TYPES[kind]


class PythonCall(Struct):
    """The state of a function's problem. Its `evaluate` calls back into Python."""

    argument: np.ndarray
    result: np.ndarray
    callback: int
    compiled: bool  # the function is called without going through Python

    def __init__(self, function: UserFunction, n: int) -> None:
        super().__init__(argument=np.zeros(n, function.dtype), result=np.zeros(1))
        self._function = function
        self.call_through(lambda x: function.values(x[None])[0])

    def call_through(self, value: Callable[[np.ndarray], float] | None) -> None:
        """Get values from `value`, which must copy any point that it keeps. None disconnects."""
        argument, slot = self.argument, cast(Any, self.result.data)

        def call() -> None:
            slot[0] = value(argument)  # type: ignore[misc]

        self._route(call, compiled=False)

    def call_directly(self, on_error: Callable[[Exception, np.ndarray], float]) -> None:
        """Call a plain function with the least overhead. `on_error` raises, or gives a value."""
        function, argument, slot = self._function, self.argument, cast(Any, self.result.data)
        code, copy = function.code, argument.copy
        if function.positional or function.keywords or is_jitted(code):

            def code(x: np.ndarray) -> float:
                return function.values(x[None])[0]

        def call() -> None:
            try:
                value = code(copy())
                slot[0] = value if type(value) in USUAL_NUMBERS else number(value)
            except Exception as error:
                slot[0] = on_error(error, argument)

        def call_ioh() -> None:
            """ioh's C++ copies the point itself, and always returns a float."""
            try:
                slot[0] = code(argument)
            except Exception as error:
                slot[0] = on_error(error, argument)

        if native := from_ioh.is_native(code):
            code = cast(Any, code).__call__  # bound once, not at each call
        self._route(call_ioh if native else call, compiled=type(self) is not PythonCall)

    def _route(self, call: Callable[[], None], compiled: bool) -> None:
        self._call = call  # keeps it alive, as the kernel holds only its id
        self.callback, self.compiled = id(call), compiled

    @kernel(allocates=False)
    def set_argument(self, x: np.ndarray) -> None:
        argument = self.argument
        for i in range(len(x)):
            argument[i] = x[i]

    @kernel(allocates=False)
    def through_python(self, x: np.ndarray) -> float:
        self.set_argument(x)
        call_python(self.callback)
        return self.result[0]

    evaluate = through_python


@cache
def _compiled_call(code: Any, kind: Kind, dtype: type) -> type[PythonCall]:
    """A state that calls an `@njit` function directly, and through Python only if that fails."""

    class CompiledCall(PythonCall):
        @kernel(allocates=True)
        def evaluate(self, x: np.ndarray) -> float:
            failed, value = not self.compiled, 0.0
            if not failed:
                self.set_argument(x)
                try:
                    value = 1.0 * code(self.argument)
                except Exception:
                    failed = True
            return self.through_python(x) if failed else value

    state = CompiledCall(UserFunction(code, dtype), 1)
    point_type = BITS_TYPE if kind == "bits" else REALS_TYPE
    with suppress(numba.TypingError):
        cast(Any, CompiledCall.evaluate).address(numba.float64, state._numba_type_, point_type)
        return CompiledCall
    return PythonCall  # the function does not compile, or does not return a plain number
