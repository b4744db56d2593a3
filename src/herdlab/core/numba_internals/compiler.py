"""numba's dispatchers, which hold a function's compiled versions, as kernels need them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numba
import numpy as np
from numba.core import entrypoints
from numba.core.caching import Cache
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.sigutils import normalize_signature
from numba.np.ufunc.dufunc import DUFunc

from herdlab.core.garbage import collection_paused
from herdlab.core.numba_internals.cache import KernelCache

# numba's type annotations of these two do not match what they are.
config: Any = numba.config
njit: Any = numba.njit

COMPILED_OBJECTS = (CFunc, DUFunc)  # what `@cfunc` and `@vectorize` return
# How numba complains of an allocation in code that is compiled without reference counts.
_ALLOCATION_ERRORS = ("NRT required but not enabled", "Only accept returning of array passed")


def new_dispatcher(
    function: Callable[..., Any],
    version: str | None,
    *,
    allocates: bool,
    wrapped: bool,
    **options: Any,
) -> Any:
    """Like `njit`. Python can call the result only if it is `wrapped`.

    With the `version` of the function's source code, what it compiles is cached on disk.
    """
    options |= {"_nrt": allocates, "no_cpython_wrapper": not wrapped, "no_cfunc_wrapper": True}
    with _jit_enabled():
        dispatcher = njit(**options)(function)
    cache = KernelCache(function, version, options, dispatcher.targetctx) if version else None
    if cache:
        dispatcher._cache = cache
    usual_compile = dispatcher.compile

    def compile(signature: Any) -> Any:
        if compiled := dispatcher.overloads.get(normalize_signature(signature)[0]):
            return compiled.entry_point
        turn = cache.turn_to_compile(signature) if cache else nullcontext()
        with _jit_enabled(), collection_paused(), turn:
            try:
                return usual_compile(signature)
            except numba.NumbaError as error:
                if not allocates:
                    _refuse_allocation(function, error)
                raise

    dispatcher.compile = compile
    return dispatcher


def _refuse_allocation(function: Callable[..., Any], error: Exception) -> None:
    if any(complaint in str(error) for complaint in _ALLOCATION_ERRORS):
        code = function.__code__
        raise numba.TypingError(
            f"{code.co_filename}:{code.co_firstlineno}: {function.__qualname__} is declared with "
            "allocates=False, but makes or returns an array, a list or a string. Make that in "
            "Python and pass it in, or declare the kernel with allocates=True"
        ) from None


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """Ignore NUMBA_DISABLE_JIT, which is meant for users' code: intrinsics cannot run as Python."""
    with global_compiler_lock:
        config.reload_config()  # now, since numba would otherwise undo our change while compiling
        disabled, config.DISABLE_JIT = config.DISABLE_JIT, 0
        try:
            yield
        finally:
            config.DISABLE_JIT = disabled


def code_address(dispatcher: Any, signature: Any) -> int:
    """Where the machine code for `signature` starts. It follows numba's calling convention."""
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature.args]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def has_fixed_signatures(dispatcher: Any) -> bool:
    """Whether an `@njit` function was given its signatures, and so compiles no others."""
    return not dispatcher._can_compile


def warm_up(for_compiling: bool) -> None:
    """Do now the imports that numba would do at its first call, or at its first compilation."""
    with collection_paused():
        entrypoints.init_all()
        numba.typeof(np.empty(0))
        if for_compiling:
            cpu_target.target_context.refresh()


def disable_numba_cache(in_file: Callable[[str], bool]) -> None:
    """From now on, ignore `cache=True` on the functions of the files that pass this test."""
    usual = Cache.__init__

    def initialise(self: Cache, function: Any) -> None:
        usual(self, function)
        if in_file(function.__code__.co_filename):
            self.disable()

    Cache.__init__ = initialise  # type: ignore[method-assign,assignment]
