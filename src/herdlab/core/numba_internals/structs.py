"""How compiled code reads a Struct's fields, assigns to them, and calls its methods.

numba's public `structref` counts references at every call, and its `overload_attribute` compiles
a function for each field. Here a struct is a bare pointer, and a field is one load.
"""

from functools import cache
from hashlib import sha1
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]
from numba.core.runtime.nrt import MemInfo
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

# An array's slot holds its address, one or two lengths, and then the address of its owner.
OWNER = 3
SLOT_WORDS = OWNER + 1


def new_owner(array: np.ndarray, address: int) -> tuple[int, Any]:
    """numba's reference count for an array, which keeps it alive for views that kernels return.

    The result is the count's address, and the object that holds the struct's own reference.
    """
    owner = _nrt_python.meminfo_new(address, array)
    return owner, MemInfo(owner)


class StructType(types.Type):
    """The numba type of a Struct's instance. `offsets` are those of its fields, in bytes."""

    def __init__(
        self, cls: type, version: str | None, offsets: dict[str, int], fields: dict[str, Any]
    ) -> None:
        self.cls, self.offsets, self.fields = cls, offsets, fields
        inner = (kind for kind in fields.values() if isinstance(kind, StructType))
        self.cacheable: bool = version is not None and all(kind.cacheable for kind in inner)
        contents = ", ".join(str(kind) for kind in fields.values() if not _is_scalar(kind))
        super().__init__(f"{cls.__qualname__}@{(version or str(id(cls)))[:16]}({contents})")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return self.cls.__name__, (int.from_bytes(sha1(self.name.encode()).digest()[:7]),)


def _is_scalar(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean) and not isinstance(kind, types.Literal)


register_model(StructType)(models.OpaqueModel)


@unbox(StructType)
def _unbox(typ: StructType, instance: Any, c: Any) -> NativeValue:
    number = c.pyapi.object_getattr_string(instance, "_address")
    pointer = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, typ: StructType, name: str) -> Any:  # type: ignore[override]
        method = getattr(typ.cls, name, None)
        if isinstance(getattr(method, "_numba_type_", None), types.Dispatcher):
            return types.BoundFunction(_method_template(method), typ)
        return typ.fields.get(name)


@cache
def _method_template(method: Any) -> type:
    class Template(AbstractTemplate):
        key = method
        this: StructType

        def generic(self, arguments: Any, keywords: Any) -> Any:
            arguments = (self.this, *arguments)
            return method._numba_type_.get_call_type(self.context, arguments, keywords).as_method()

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_function(method._numba_type_, signature)(builder, arguments)

    lower_builtin(method, types.VarArg(types.Any))(call)
    return Template


def _slot(builder: Any, typ: StructType, struct: Any, name: str, kind: Any, word: int = 0) -> Any:
    """A pointer to a field, or to a later word of an array's slot."""
    offset = typ.offsets[name] + 8 * word
    return builder.bitcast(builder.gep(struct, [ir.IntType(64)(offset)]), kind.as_pointer())


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, typ: StructType, struct: Any, name: str) -> Any:
    field = typ.fields[name]
    if isinstance(field, types.Literal):
        return cgutils.intp_t(field.literal_value)
    if _is_scalar(field):
        slot = _slot(builder, typ, struct, name, context.get_data_type(field))
        return context.unpack_value(builder, field, slot)

    def fixed(kind: Any, word: int = 0) -> Any:
        """Load a word that never changes, so that LLVM need not read it again after each store."""
        value = builder.load(_slot(builder, typ, struct, name, kind, word))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(field, StructType):
        return fixed(context.get_data_type(field))
    element = context.get_data_type(field.dtype)
    size = cgutils.intp_t(context.get_abi_sizeof(element))
    shape = [fixed(cgutils.intp_t, 1 + axis) for axis in range(field.ndim)]
    strides = [builder.mul(length, size) for length in shape[1:]] + [size]
    members = {
        "data": fixed(element.as_pointer()),
        "itemsize": size,
        "nitems": builder.mul(*shape, flags=["nsw"]) if field.ndim == 2 else shape[0],
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    if context.enable_nrt:
        members["meminfo"] = fixed(cgutils.voidptr_t, OWNER)
    model, array = context.data_model_manager[field], context.get_constant_null(field)
    for member, value in members.items():
        array = model.set(builder, array, value, member)
    return impl_ret_borrowed(context, builder, field, array)


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    typ, given = signature.args
    if not _is_scalar(field := typ.fields[name]):
        raise numba.TypingError(f"{name} cannot be replaced; assign to its elements")
    slot = _slot(builder, typ, arguments[0], name, context.get_data_type(field))
    context.pack_value(builder, field, context.cast(builder, arguments[1], given, field), slot)
