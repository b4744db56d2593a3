"""Calls out of a kernel: to another kernel by its address, and to Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from herdlab.core.kernel import intrinsic


@intrinsic
def call_kernel(_: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at `address`, which returns a float or nothing, and pass on what it raises.

    The callee must take integers as int64. Its code is not compiled into the caller.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        kinds = tuple(types.int64 if isinstance(k, types.Integer) else k for k in arguments)
        given = zip(cgutils.unpack_tuple(builder, values[1]), arguments, kinds, strict=True)
        pointer = convention.get_function_type(types.float64, kinds).as_pointer()
        status, result = convention.call_function(
            builder,
            builder.inttoptr(values[0], pointer),
            types.float64,
            kinds,
            [context.cast(builder, *argument) for argument in given],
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
        _call(context, builder, "PyObject_CallNoArgs", values[0], [])

    return types.none(identity), write


@intrinsic
def call_python_with(_: Any, identity: Any, integers: Any) -> Any:
    """Like `call_python`, with a tuple of integers as the arguments."""

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        given = zip(cgutils.unpack_tuple(builder, values[1]), integers, strict=True)
        arguments = [context.cast(builder, value, kind, types.int64) for value, kind in given]
        codes = context.insert_const_string(builder.module, "L" * len(arguments))
        _call(context, builder, "PyObject_CallFunction", values[0], [codes, *arguments])

    return types.none(identity, integers), write


def _call(context: Any, builder: Any, name: str, identity: Any, arguments: list[Any]) -> None:
    pointer, declare = cgutils.voidptr_t, cgutils.get_or_insert_function
    kind = ir.FunctionType(pointer, [pointer] * (2 if arguments else 1), var_arg=bool(arguments))
    callee = builder.inttoptr(identity, pointer)
    result = builder.call(declare(builder.module, kind, name), [callee, *arguments])
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
    release = declare(builder.module, ir.FunctionType(ir.VoidType(), [pointer]), "Py_DecRef")
    builder.call(release, [result])
