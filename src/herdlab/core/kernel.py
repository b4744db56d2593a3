"""`@kernel`: a function that numba compiles on first use, and inlines into its callers."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from types import MethodType
from typing import Any, TypeVar, cast, overload

import numba.extending

from herdlab.core.numba_internals import compiler
from herdlab.core.sources import is_built_in, source_version

Function = TypeVar("Function", bound=Callable[..., Any])

intrinsic: Any = numba.extending.intrinsic  # numba's type annotation does not match what it is


class Kernel:
    """One function, compiled separately for Python, for other kernels, and for calls by address."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.allocates = function, allocates
        self.version = source_version(function)
        self._addresses: dict[Any, int] = {}  # asking LLVM again takes a tenth of a short run

    def _new_dispatcher(self, wrapped: bool, forceinline: bool) -> Any:
        return compiler.new_dispatcher(
            self.function,
            self.version,
            allocates=self.allocates,
            wrapped=wrapped,
            forceinline=forceinline,
            error_model="numpy",
            fastmath=False,  # if left out, it would be inherited from the first caller
        )

    @cached_property
    def _for_python(self) -> Any:
        return self._new_dispatcher(wrapped=True, forceinline=True)

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba looks up when compiled code calls this kernel."""
        return numba.typeof(self._for_kernels)

    @cached_property
    def _for_kernels(self) -> Any:  # kept here, as numba's type refers to it only weakly
        return self._new_dispatcher(wrapped=False, forceinline=True)

    @cached_property
    def _for_addresses(self) -> Any:
        return self._new_dispatcher(wrapped=False, forceinline=False)

    def address(self, result: Any, *arguments: Any) -> int:
        """Compile the kernel for these numba types, and return its address for `call_kernel`."""
        if (address := self._addresses.get(arguments)) is None:
            address = compiler.code_address(self._for_addresses, result(*arguments))
            self._addresses[arguments] = address
        return address

    def __call__(self, *arguments: Any) -> Any:
        return self._for_python(*arguments)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self._for_python, instance)

    def __reduce__(self) -> Any:
        if self.version:  # it can be imported by name
            return self.function.__qualname__
        return Kernel, (self.function, self.allocates)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, allocates: bool) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, allocates: bool = True) -> Any:
    """Compile a function, or a method of a Struct. Python and compiled code can both call it.

    `@kernel(allocates=False)` declares that it neither makes nor returns arrays. It is then
    compiled without reference counting, so that it runs and loads faster.

    Under NUMBA_DISABLE_JIT=1, a user's function stays plain Python, as with `numba.njit`.
    """
    if function is None:
        return partial(cast(Any, kernel), allocates=allocates)
    if compiler.config.DISABLE_JIT and not is_built_in(function):
        return function
    return Kernel(function, allocates)
