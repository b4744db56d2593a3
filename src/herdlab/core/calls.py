"""Calls out of a kernel: to another kernel by its address, and to Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from herdlab.core.kernel import intrinsic


@intrinsic
def call_kernel(_: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at `address`, which returns a float or nothing, and pass on what it raises.

    Since the callee is no part of the caller's type, an algorithm compiles once for all problems.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        pointer = convention.get_function_type(types.float64, kinds).as_pointer()
        status, result = convention.call_function(
            builder,
            builder.inttoptr(values[0], pointer),
            types.float64,
            kinds,
            cgutils.unpack_tuple(builder, values[1]),
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.float64(address, arguments), write


@intrinsic
def call_python(_: Any, identity: Any) -> Any:
    """Call the Python object with this `id`, without arguments. Kernels hold the GIL.

    Its exception, KeyboardInterrupt included, unwinds the kernels and keeps its traceback.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = cgutils.voidptr_t
        call, release = (
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [pointer]), name)
            for name, result in [("PyObject_CallNoArgs", pointer), ("Py_DecRef", ir.VoidType())]
        )
        result = builder.call(call, [builder.inttoptr(values[0], pointer)])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        builder.call(release, [result])

    return types.none(identity), write
