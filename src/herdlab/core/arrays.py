"""Arrays laid out for vector loads."""

import ctypes
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import TypingError, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.np.arrayobj import populate_array

from herdlab.core.kernel import intrinsic
from herdlab.core.limits import check_size

PADDING = 64


def padded(n: int, multiple: int) -> int:
    return -(-n // multiple) * multiple


def address(array: np.ndarray) -> int:
    """Of a contiguous array's data. Where it applies, the first way is four times as quick."""
    if array.flags.writeable and array.size:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data


def zeros(shape: int | tuple[int, ...], dtype: Any, alignment: int = 64) -> np.ndarray:
    """Zeros that start a cache line and are followed by PADDING more, which loads may touch."""
    size = math.prod(shape) if isinstance(shape, tuple) else shape
    check_size(f"an array of shape {shape}", size * np.dtype(dtype).itemsize)
    memory = np.zeros(size + PADDING + alignment, dtype)
    start = -address(memory) % alignment // memory.itemsize
    return memory[start : start + size].reshape(shape)


def aligned(values: Any, dtype: Any) -> np.ndarray:
    """A copy of `values`, laid out like `zeros`."""
    array = zeros(np.shape(values), dtype)
    array[...] = values
    return array


@intrinsic
def copy(_: Any, target: Any, source: Any) -> Any:
    """In a kernel, `target[:] = source[:len(target)]`, far quicker to compile and to run.

    The length of `source` is not checked.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, since = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        size = cgutils.intp_t(target.dtype.bitwidth // 8)
        cgutils.raw_memmove(builder, to.data, since.data, to.nitems, size)

    if not (target.dtype == source.dtype and target.ndim == source.ndim):
        raise TypingError(f"expected an {target}, not an {source}")
    if not (target.layout == source.layout == "C" and target.mutable):
        raise TypingError("expected C-ordered arrays, the first of them writable")
    return types.none(target, source), write


@intrinsic
def flat_bytes(_: Any, array: Any) -> Any:
    """In a kernel, `array.ravel()` for an array that bytes can be stored into."""
    result = types.uint8[::1]

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = context.make_array(array)(context, builder, values[0])
        view = context.make_array(result)(context, builder)
        populate_array(view, given.data, [given.nitems], [given.itemsize], 1, meminfo=None)
        return view._getvalue()

    kind = [getattr(array, name, None) for name in ("dtype", "layout", "mutable")]
    if kind != [types.uint8, "C", True]:
        raise TypingError(f"expected a writable, C-ordered array of uint8, not {array}")
    return result(array), write


@intrinsic(prefer_literal=True)
def in_registers(_: Any, array: Any, length: Any) -> Any:
    """A copy of the first `length` elements, or for a length of 0 the array itself.

    The copy stays in registers if it is only ever indexed by constants, as in an unrolled loop.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        if count := length.literal_value:
            local = cgutils.alloca_once(builder, ir.ArrayType(view.data.type.pointee, count))
            local = builder.bitcast(local, view.data.type)
            cgutils.raw_memcpy(builder, local, view.data, cgutils.intp_t(count), view.itemsize)
            view.data = local
        return impl_ret_borrowed(context, builder, array, view._getvalue())

    return array(array, length), write
