"""`Struct`: a mutable object that Python and kernels share.

To a kernel it is one raw pointer, so passing it costs nothing. Python owns the memory.
"""

import ctypes
import inspect
from functools import cache
from typing import Annotated, Any, ClassVar, get_origin

import numba
import numpy as np
from numba import types

from herdlab.core.arrays import address
from herdlab.core.numba_internals.structs import OWNER, SLOT_WORDS, StructType, new_owner
from herdlab.core.sources import is_built_in, source_version

SCALARS = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
Constant = Annotated[int, "compiled into the kernels, which are compiled anew for each value"]


class Struct:
    """Subclasses annotate their fields, and mark with `@kernel` the methods that kernels call.

    A field is an int, a float or a bool (zero unless given), a C-ordered array of one or two
    dimensions, a Struct, or a Constant. Scalars can be assigned to, and arrays written into.
    """

    _scalars: ClassVar[dict[str, type]] = {}
    _references: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]] = {}
    _version: ClassVar[str | None]
    _copyable: ClassVar[bool]  # most built-in ones are not: they hold addresses or padded arrays

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls, eval_str=True).items()
        fields = {name: kind for name, kind in annotations if get_origin(kind) is not ClassVar}
        cls._scalars = cls._scalars | {k: kind for k, kind in fields.items() if kind in SCALARS}
        references = dict.fromkeys([*cls._references, *fields])
        cls._references = tuple(name for name in references if name not in cls._scalars)
        cls._defaults = cls._defaults | {k: vars(cls)[k] for k in fields if k in vars(cls)}
        cls._version = source_version(cls)
        own = [base for base in cls.__mro__ if is_built_in(base) and base is not Struct]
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
        """Bind a field to an array, a Struct or a Constant, and return what decides its type."""
        self.__dict__[name] = value
        if isinstance(value, Struct):
            setattr(self._memory, name, (value._address,))
            return value._numba_type_
        if isinstance(value, int | np.integer):
            return types.literal(int(value))
        _check_array(f"{type(self).__name__}.{name}", value)
        slot = getattr(self._memory, name)
        slot[: 1 + value.ndim] = address(value), *value.shape
        slot[OWNER], owner = new_owner(value, slot[0])
        self._owners.append(owner)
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
    """The ctypes structure of the memory that Python and kernels share."""
    slots: list[Any] = [(name, SCALARS[kind]) for name, kind in cls._scalars.items()]
    slots += [(name, ctypes.c_int64 * SLOT_WORDS) for name in cls._references]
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
    """A field that is never replaced, since kernels hold its address. It is read from the dict."""

    def __set__(self, struct: Any, value: Any) -> None:
        if self.name not in vars(struct):
            raise AttributeError(f"give {self.name} to Struct.__init__, as {self.name}=...")
        if value is not vars(struct)[self.name]:  # `+=` assigns the same array again
            raise AttributeError(f"{self.name} cannot be replaced; assign to its elements")


@cache
def _struct_type(cls: Any, kinds: tuple[Any, ...]) -> StructType:
    fields = {name: numba.typeof(kind()) for name, kind in cls._scalars.items()}
    for name, kind in zip(cls._references, kinds, strict=True):
        is_array = isinstance(kind, tuple)
        fields[name] = types.Array(numba.from_dtype(kind[0]), *kind[1:]) if is_array else kind
    offsets = {name: getattr(_layout(cls), name).offset for name in fields}
    return StructType(cls, cls._version, offsets, fields)
