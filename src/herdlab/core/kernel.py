"""`@kernel`: a function compiled by numba on first use, and inlined into kernels that call it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, update_wrapper
from types import MethodType
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import models, register_model

from herdlab.core import cache
from herdlab.core.fragments import FragmentCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's annotations of these do not match what they are.
config: Any = numba.config
njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic


class _KernelType(types.Dispatcher):
    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        # Otherwise numba compiles the kernel again for each constant that it is called with.
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), keywords)


register_model(_KernelType)(models.OpaqueModel)


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for users' code: herdlab's intrinsics have no meaning in Python."""
    with global_compiler_lock:
        config.reload_config()  # or numba would, in the middle of compiling
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
        try:
            yield
        finally:
            config.DISABLE_JIT = disabled


@_jit_enabled()
def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = njit(**options)(function)
    dispatcher.compile = _jit_enabled()(dispatcher.compile)
    return dispatcher


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self.function = function
        self.version = cache.version(function)
        self._addresses: dict[Any, int] = {}  # asking LLVM takes a tenth of a short run
        self.options = {
            "error_model": "numpy",
            "forceinline": True,
            "no_cfunc_wrapper": True,
            # herdlab's own kernels allocate nothing, and so need no reference counts.
            "_nrt": self.version is None,
        }

    @cached_property
    def entry(self) -> Any:
        """The dispatcher that Python calls."""
        dispatcher = _dispatcher(self.function, **self.options)
        if self.version:
            name = f"{self.function.__module__}.{self.function.__qualname__}"
            codegen = dispatcher.targetctx.codegen()
            dispatcher._cache = cache.KernelCache(name, self.version, codegen)
        return dispatcher

    @cached_property
    def inlined(self) -> Any:
        """The dispatcher that other kernels call, which needs no wrapper and no cache."""
        # A user's kernel may print or call Python, which needs all that numba sets up.
        lean = {"pipeline_class": FragmentCompiler} if self.version else {}
        return _dispatcher(self.function, no_cpython_wrapper=True, **lean, **self.options)

    @property
    def _numba_type_(self) -> Any:
        return _KernelType(self.inlined)

    def address(self, signature: Any) -> int:
        """Where the machine code for `signature` starts, in numba's calling convention."""
        if (address := self._addresses.get(signature.args)) is None:
            if signature.args not in self.entry.overloads:
                self.entry.compile(signature)
            compiled = self.entry.overloads[signature.args]
            address = int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
            self._addresses[signature.args] = address
        return address

    def __call__(self, *arguments: Any) -> Any:
        return self.entry(*arguments)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self.entry, instance)

    def __reduce__(self) -> Any:
        return self.function.__qualname__ if self.version else (Kernel, (self.function,))


def kernel(function: Function) -> Function:
    """Compile a function, or a method of a Struct. It can be called from Python or from numba.

    Under NUMBA_DISABLE_JIT=1, a user's function stays plain Python, as with `numba.njit`.
    """
    if config.DISABLE_JIT and not cache.is_herdlabs(function):
        return function
    return cast(Function, Kernel(function))
