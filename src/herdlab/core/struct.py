"""`Struct`: a mutable object that Python and kernels share.

To a kernel it is one raw pointer, so passing it costs nothing. Python owns the memory.
"""

import ctypes
import inspect
from functools import cache
from hashlib import sha1
from typing import Annotated, Any, ClassVar, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import (
    impl_ret_borrowed,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]
from numba.core.runtime.nrt import MemInfo
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox
from numba.np.arrayobj import populate_array

from herdlab.core.arrays import address
from herdlab.core.cache import is_herdlabs, version
from herdlab.core.kernel import Kernel

SCALARS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
Constant = Annotated[int, "compiled into the kernels, which are compiled anew for each value"]
OWNER = 3  # the word of an array's slot that follows its address and shape


class Struct:
    """Subclasses annotate their fields, and mark with `@kernel` the methods that kernels call.

    A field is an int, a float or a bool (zero unless given), a C-ordered array of one or two
    dimensions, a Struct, or a Constant. Scalars can be assigned to, and arrays written into.
    """

    _scalars: ClassVar[dict[str, type]] = {}
    _references: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _version: ClassVar[str | None]
    _copyable: ClassVar[bool]  # herdlab's own hold addresses, and arrays that rely on padding

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls, eval_str=True).items()
        fields = {name: kind for name, kind in annotations if get_origin(kind) is not ClassVar}
        cls._scalars = cls._scalars | {k: kind for k, kind in fields.items() if kind in SCALARS}
        references = dict.fromkeys([*cls._references, *fields])
        cls._references = tuple(name for name in references if name not in cls._scalars)
        cls._defaults = cls._defaults | {k: vars(cls)[k] for k in fields if k in vars(cls)}
        cls._version = version(cls)
        own = [base for base in cls.__mro__ if is_herdlabs(base) and base is not Struct]
        cls._copyable = vars(cls).get("_copyable", not own)
        for name in fields:
            setattr(cls, name, (_Scalar if name in cls._scalars else _Reference)(name))

    def __init__(self, **values: Any) -> None:
        cls: Any = type(self)
        values = self._defaults | values
        if "_memory" in self.__dict__:
            raise TypeError(f"this {cls.__name__} is initialised already")
        self._memory = _layout(cls)()
        self._address = ctypes.addressof(self._memory)
        self._owners: list[Any] = []
        kinds = tuple(self._refer(name, values.pop(name, None)) for name in self._references)
        for name, value in values.items():
            if name not in self._scalars:
                raise TypeError(f"{cls.__name__} has no field {name!r}; annotate it in the class")
            setattr(self, name, value)
        self._numba_type_: StructType = _struct_type(cls, kinds)

    def _refer(self, name: str, value: Any) -> Any:
        """Make a field refer to `value` for good, and return what decides its numba type."""
        self.__dict__[name] = value
        if isinstance(value, Struct):
            setattr(self._memory, name, (value._address,))
            return value._numba_type_
        if isinstance(value, int | np.integer):
            return types.literal(int(value))
        _check_array(f"{type(self).__name__}.{name}", value)
        slot = getattr(self._memory, name)
        slot[: 1 + value.ndim] = address(value), *value.shape
        if not is_herdlabs(type(self)):  # a user's kernel may return the array, or a view of it
            slot[OWNER] = _nrt_python.meminfo_new(slot[0], value)
            self._owners.append(MemInfo(slot[OWNER]))
        return value.dtype, value.ndim, "C", not value.flags.writeable

    def __getstate__(self) -> dict[str, Any]:
        if not self._copyable:
            raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")
        scalars = {name: getattr(self, name) for name in self._scalars}
        rebuilt = "_memory", "_address", "_owners", "_numba_type_"
        return scalars | {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __setstate__(self, state: dict[str, Any]) -> None:
        fields = {name: state.pop(name) for name in (*self._scalars, *self._references)}
        Struct.__init__(self, **fields)
        self.__dict__.update(state)


def _check_array(field: str, value: Any) -> None:
    if value is None:
        raise TypeError(f"{field} needs a value")
    if not isinstance(value, np.ndarray):
        kind = type(value).__name__
        raise TypeError(f"{field} is a {kind}: give an array, or annotate it int, float or bool")
    if not (value.flags.c_contiguous and value.flags.aligned and value.ndim in (1, 2)):
        raise TypeError(f"{field} should be a C-ordered array of one or two dimensions")
    if value.dtype.hasobject or not value.dtype.isnative:
        raise TypeError(f"{field} should hold native numbers, not {value.dtype}; use astype")


@cache
def _layout(cls: Any) -> Any:
    slots: list[Any] = [(name, SCALARS[kind]) for name, kind in cls._scalars.items()]
    slots += [(name, ctypes.c_int64 * (OWNER + 1)) for name in cls._references]
    return type(cls.__name__, (ctypes.Structure,), {"_fields_": slots})


class _Field:
    def __init__(self, name: str) -> None:
        self.name = name


class _Scalar(_Field):
    def __get__(self, struct: Any, owner: type | None = None) -> Any:
        return self if struct is None else getattr(struct._memory, self.name)

    def __set__(self, struct: Any, value: Any) -> None:
        kind = struct._scalars[self.name]
        if kind is int and not (value == int(value) and -(2**63) <= value < 2**63):
            raise ValueError(f"{self.name} is an int of 64 bits, and cannot hold {value!r}")
        setattr(struct._memory, self.name, kind(value))


class _Reference(_Field):
    """Kernels hold its address, so it stays. Python reads it from the instance's dict."""

    def __set__(self, struct: Any, value: Any) -> None:
        if self.name not in vars(struct):
            raise AttributeError(f"give {self.name} to Struct.__init__, as {self.name}=...")
        if value is not vars(struct)[self.name]:  # as it is after +=
            raise AttributeError(f"{self.name} cannot be replaced; assign to its elements")


class StructType(types.Type):
    def __init__(self, cls: type[Struct], references: tuple[types.Type, ...]) -> None:
        self.cls: Any = cls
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
        types.Array(numba.from_dtype(kind[0]), *kind[1:]) if isinstance(kind, tuple) else kind
        for kind in kinds
    )
    return StructType(cls, tuple(references))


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
    offset = getattr(_layout(typ.cls), name).offset + 8 * word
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
    counted = context.enable_nrt and not is_herdlabs(typ.cls)
    owner = fixed(array.meminfo.type, OWNER) if counted else None
    populate_array(array, data, shape, strides, size, meminfo=owner)
    return impl_ret_borrowed(context, builder, field, array._getvalue())


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    typ, given = signature.args
    if name not in typ.cls._scalars:
        raise numba.TypingError(f"{name} cannot be replaced; assign to its elements")
    field = typ.fields[name]
    slot = _slot(builder, typ, arguments[0], name, context.get_data_type(field))
    context.pack_value(builder, field, context.cast(builder, arguments[1], given, field), slot)
