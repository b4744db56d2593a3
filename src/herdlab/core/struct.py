"""`Struct`: a mutable object that Python and kernels share.

To a kernel it is one raw pointer, so passing it costs nothing. Python owns the memory.
"""

import ctypes
import inspect
from functools import cache
from hashlib import sha1
from typing import Annotated, Any, ClassVar

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox
from numba.np.arrayobj import populate_array

from herdlab.core.cache import version
from herdlab.core.kernel import Kernel

SCALARS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
Constant = Annotated[int, "compiled into the kernels, which are compiled anew for each value"]


class Struct:
    """Subclasses annotate their fields, and mark with `@kernel` the methods that kernels call.

    A field is an int, a float or a bool (zero unless given), a C-ordered array of one or two
    dimensions, a Struct, or a Constant. Kernels may assign to scalars, and write into arrays.
    """

    _scalars: ClassVar[dict[str, type]] = {}
    _references: ClassVar[tuple[str, ...]] = ()
    _layout: ClassVar[Any]
    _version: ClassVar[str | None]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls, eval_str=True)
        cls._scalars = cls._scalars | {k: kind for k, kind in fields.items() if kind in SCALARS}
        cls._references += tuple(name for name in fields if name not in cls._scalars)
        slots: list[Any] = [(name, SCALARS[kind]) for name, kind in cls._scalars.items()]
        slots += [(name, ctypes.c_int64 * 3) for name in cls._references]  # address and shape
        cls._layout = type(cls.__name__, (ctypes.Structure,), {"_fields_": slots})
        cls._version = version(cls)
        for name in cls._scalars:
            setattr(cls, name, _scalar_property(name))

    def __init__(self, **values: Any) -> None:
        self._memory = self._layout()
        self._address = ctypes.addressof(self._memory)
        kinds: list[Any] = []
        slot: tuple[int, ...]
        kind: Any
        for name in self._references:
            value = self.__dict__[name] = values.pop(name)
            if isinstance(value, Struct):
                slot, kind = (value._address,), value._numba_type_
            elif isinstance(value, int):
                slot, kind = (), types.literal(int(value))
            elif value.flags.c_contiguous and value.ndim in (1, 2):
                slot, kind = (value.ctypes.data, *value.shape), (value.dtype, value.ndim)
            else:
                raise TypeError(f"{name} should be a C-ordered array of one or two dimensions")
            setattr(self._memory, name, slot)
            kinds.append(kind)
        for name, value in values.items():
            setattr(self._memory, name, self._scalars[name](value))
        self._numba_type_: StructType = _struct_type(type(self), tuple(kinds))  # type: ignore[arg-type]


def _scalar_property(name: str) -> property:
    return property(
        lambda self: getattr(self._memory, name),
        lambda self, value: setattr(self._memory, name, value),
    )


class StructType(types.Type):
    def __init__(self, cls: type[Struct], references: tuple[types.Type, ...]) -> None:
        self.cls = cls
        self.cacheable = cls._version is not None
        self.fields = {name: numba.typeof(kind()) for name, kind in cls._scalars.items()}
        self.fields |= dict(zip(cls._references, references, strict=True))
        contents = ", ".join(map(str, references))
        super().__init__(f"{cls.__qualname__}@{(cls._version or str(id(cls)))[:16]}({contents})")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return self.cls.__name__, (int.from_bytes(sha1(self.name.encode()).digest()[:7]),)


@cache
def _struct_type(cls: type[Struct], kinds: tuple[Any, ...]) -> StructType:
    references = (
        types.Array(numba.from_dtype(kind[0]), kind[1], "C") if isinstance(kind, tuple) else kind
        for kind in kinds
    )
    return StructType(cls, tuple(references))


register_model(StructType)(models.OpaqueModel)


@unbox(StructType)
def _unbox(typ: StructType, instance: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(instance, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, typ: StructType, name: str) -> Any:  # type: ignore[override]
        method = getattr(typ.cls, name, None)
        if isinstance(method, Kernel):
            return types.BoundFunction(_method_template(method), typ)
        return typ.fields.get(name)


@cache
def _method_template(method: Kernel) -> type:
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
    offset = getattr(typ.cls._layout, name).offset + 8 * word
    return builder.bitcast(builder.gep(struct, [ir.IntType(64)(offset)]), kind.as_pointer())


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, typ: StructType, struct: Any, name: str) -> Any:
    field = typ.fields[name]
    if isinstance(field, types.Literal):
        return cgutils.intp_t(field.literal_value)
    if name in typ.cls._scalars:
        slot = _slot(builder, typ, struct, name, context.get_data_type(field))
        return context.unpack_value(builder, field, slot)

    def fixed(kind: Any, word: int = 0) -> Any:
        """A reference never changes, so LLVM need not read it again after each store."""
        value = builder.load(_slot(builder, typ, struct, name, kind, word))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(field, StructType):
        return fixed(context.get_data_type(field))
    element = context.get_data_type(field.dtype)
    data = fixed(element.as_pointer())
    shape = [fixed(cgutils.intp_t, 1 + axis) for axis in range(field.ndim)]
    size = cgutils.intp_t(context.get_abi_sizeof(element))
    strides = [builder.mul(length, size) for length in shape[1:]] + [size]
    array = context.make_array(field)(context, builder)
    populate_array(array, data, shape, strides, size, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    typ, given = signature.args
    if name not in typ.cls._scalars:
        raise numba.TypingError(f"{name} cannot be replaced; assign to its elements")
    field = typ.fields[name]
    slot = _slot(builder, typ, arguments[0], name, context.get_data_type(field))
    context.pack_value(builder, field, context.cast(builder, arguments[1], given, field), slot)
