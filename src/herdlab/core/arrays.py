"""Arrays that are laid out for vector loads, and quick operations on arrays within kernels."""

import ctypes
import math
from typing import Any

import numpy as np
from numba import TypingError, types
from numba.core import cgutils

from herdlab.core.kernel import intrinsic
from herdlab.core.limits import check_size

PADDING = 64  # elements after an array's end, which a vector load may read


def padded(n: int, multiple: int) -> int:
    """`n`, rounded up to a multiple."""
    return -(-n // multiple) * multiple


def address(array: np.ndarray) -> int:
    """The address of a contiguous array's data."""
    if array.flags.writeable and array.size:  # this way is four times as quick as the other
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data


def zeros(shape: int | tuple[int, ...], dtype: Any, alignment: int = 64) -> np.ndarray:
    """An array of zeros that starts on a cache line, and is followed by PADDING more zeros."""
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
def copy(_: Any, target: Any, origin: Any) -> Any:
    """In a kernel, `target[:] = origin[:len(target)]`, far quicker to compile and to run.

    The length of `origin` is not checked.
    """

    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        written, read = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        size = cgutils.intp_t(target.dtype.bitwidth // 8)
        cgutils.raw_memmove(builder, written.data, read.data, written.nitems, size)

    if not (target.dtype == origin.dtype and target.ndim == origin.ndim):
        raise TypingError(f"expected an {target}, not an {origin}")
    if not (target.layout == origin.layout == "C" and target.mutable):
        raise TypingError("expected C-ordered arrays, the first of them writable")
    return types.none(target, origin), write


@intrinsic
def flat_bytes(_: Any, array: Any) -> Any:
    """In a kernel, `array.ravel()` for an array that bytes can be stored into."""
    result = types.uint8[::1]

    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = context.make_array(array)(context, builder, values[0])
        view = context.make_array(result)(context, builder)
        view.data, view.nitems, view.itemsize = given.data, given.nitems, given.itemsize
        view.shape = cgutils.pack_array(builder, [given.nitems])
        view.strides = cgutils.pack_array(builder, [given.itemsize])
        return view._getvalue()

    kind = [getattr(array, name, None) for name in ("dtype", "layout", "mutable")]
    if kind != [types.uint8, "C", True]:
        raise TypingError(f"expected a writable, C-ordered array of uint8, not {array}")
    return result(array), write
