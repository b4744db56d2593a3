"""Short vectors for kernels.

A vector may have any number of lanes: LLVM splits it into the registers that the CPU has. Nothing
is reassociated, so results are the same bits everywhere. Vectors take the usual operators, with a
scalar on either side. The indices of loads and stores are not checked (see `arrays.zeros` for the
padding that they rely on), so this module is for herdlab's own kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import TypingError, config, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from herdlab.core.kernel import intrinsic

INDEX = ir.IntType(32)


def _has_avx512() -> bool:
    if (features := getattr(config, "CPU_FEATURES", None)) is None:  # NUMBA_CPU_FEATURES is unset
        try:
            features = binding.get_host_cpu_features().flatten()
        except RuntimeError:  # LLVM cannot tell on every system
            return False
    return "+avx512f" in features


# A kernel may size its vectors by this only where their lanes never mix, as they would in a sum.
REGISTER_BYTES = 64 if _has_avx512() else 32


class Vector(types.Type):
    """The numba type of `lanes` numbers of one `dtype`."""

    cacheable = True  # its name identifies it, so kernels that take one can be cached

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


class _Emitter:
    """What a primitive needs to write LLVM instructions: the builder, the types, the values."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = signature.args, signature.return_type
        self.llvm_result = context.get_value_type(self.result)

    def shuffled(self, vector: Any, lanes: list[int]) -> Any:
        mask = ir.Constant(ir.VectorType(INDEX, len(lanes)), lanes)
        return self.builder.shuffle_vector(vector, vector, mask)

    def vector(self, position: int, kind: Vector) -> Any:
        """An argument, broadcast to `kind` if it is a scalar."""
        given, value = self.types[position], self.values[position]
        if given == kind:
            return value
        scalar = self.context.cast(self.builder, value, given, kind.dtype)
        empty = ir.Constant(self.context.get_value_type(kind), ir.Undefined)
        return self.shuffled(self.builder.insert_element(empty, scalar, INDEX(0)), [0] * kind.lanes)

    def pointer(self, pointee: Any) -> Any:
        """The place that the first two arguments name: an array, and a flat index into it."""
        if self.types[0].layout != "C":
            raise TypingError(f"a flat index needs a C-ordered array, not {self.types[0]}")
        data = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        index = self.context.cast(self.builder, self.values[1], self.types[1], types.intp)
        return self.builder.bitcast(self.builder.gep(data.data, [index]), pointee.as_pointer())

    def read(self) -> Any:
        return self.builder.load(self.pointer(self.llvm_result), align=1)

    def llvm(self, name: str, *values: Any) -> Any:
        """Call one of LLVM's intrinsic functions, whose arguments and result share a type."""
        kind = values[0].type
        element = kind.element if isinstance(kind, ir.VectorType) else kind
        suffix = (f"v{kind.count}" if element is not kind else "") + element.intrinsic_name
        signature = ir.FunctionType(kind, [kind] * len(values))
        function = cgutils.get_or_insert_function(
            self.builder.module, signature, f"llvm.{name}.{suffix}"
        )
        return self.builder.call(function, values)


def _emit(signature: Any, write: Callable[[_Emitter], Any]) -> Any:
    return signature, lambda *arguments: write(_Emitter(*arguments))


def _shared(*operands: Any) -> Vector | None:
    """The one vector type among the operands, if the others are scalars."""
    vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
    only = vectors.pop() if len(vectors) == 1 else None
    return only if isinstance(only, Vector) else None


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` elements from a flat index on."""
    return _emit(Vector(array.dtype, lanes.literal_value)(array, index, lanes), _Emitter.read)


@intrinsic
def element(_: Any, array: Any, index: Any) -> Any:
    """The element at a flat index, without the cost of allowing for a negative one."""
    return _emit(array.dtype(array, index), _Emitter.read)


@intrinsic
def load_like(_: Any, array: Any, index: Any, model: Any) -> Any:
    """A vector or one element, whichever `model` is."""
    if getattr(model, "dtype", model) == array.dtype:
        return _emit(model(array, index, model), _Emitter.read)


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a vector, or a scalar, at a flat index."""

    def write(e: _Emitter) -> None:
        e.builder.store(e.values[2], e.pointer(e.values[2].type), align=1)

    if getattr(value, "dtype", value) == array.dtype and array.mutable:
        return _emit(types.none(array, index, value), write)


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, lanes: Any) -> Any:
    """`value` in every lane."""
    vector = Vector(types.unliteral(value), lanes.literal_value)
    return _emit(vector(value, lanes), lambda e: e.vector(0, vector))


@intrinsic(prefer_literal=True)
def lane_numbers(_: Any, lanes: Any) -> Any:
    """The vector 0, 1, 2, …"""
    count = lanes.literal_value
    return _emit(Vector(types.int64, count)(lanes), lambda e: e.llvm_result(list(range(count))))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes where `mask` holds, and `other` elsewhere."""
    kind = _shared(chosen, other) or Vector(chosen, mask.lanes)
    return _emit(
        kind(mask, chosen, other),
        lambda e: e.builder.select(e.values[0], e.vector(1, kind), e.vector(2, kind)),
    )


@intrinsic
def exact_muladd(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, fused if the CPU can. Only for exact products, which round alike either way."""
    kind = _shared(a, b, c) or a
    return _emit(kind(a, b, c), lambda e: e.llvm("fmuladd", *(e.vector(k, kind) for k in range(3))))


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    if isinstance(getattr(value, "dtype", value), types.Float):
        return _emit(value(value), lambda e: e.llvm("sqrt", e.values[0]))


@intrinsic
def high_product(_: Any, a: Any, b: Any) -> Any:
    """The upper 64 bits of the product of two uint64, as an int64."""

    def write(e: _Emitter) -> Any:
        wide = ir.IntType(128)
        whole = e.builder.mul(*(e.builder.zext(value, wide) for value in e.values))
        return e.builder.trunc(e.builder.lshr(whole, wide(64)), e.llvm_result)

    return _emit(types.int64(types.uint64, types.uint64), write)


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """Each lane's value as a `dtype`, like `astype`."""
    old, new = vector.dtype, dtype.dtype
    if isinstance(old, types.Float) and isinstance(new, types.Float):
        instruction = "fpext" if new.bitwidth > old.bitwidth else "fptrunc"
    elif isinstance(old, types.Float):
        instruction = "fptosi" if new.signed else "fptoui"
    elif isinstance(new, types.Float):
        instruction = "sitofp" if getattr(old, "signed", False) else "uitofp"
    elif new.bitwidth == getattr(old, "bitwidth", 1):
        instruction = "bitcast"
    elif new.bitwidth < getattr(old, "bitwidth", 1):
        instruction = "trunc"
    else:
        instruction = "sext" if getattr(old, "signed", False) else "zext"
    signature = Vector(new, vector.lanes)(vector, dtype)
    return _emit(signature, lambda e: getattr(e.builder, instruction)(e.values[0], e.llvm_result))


@intrinsic
def reinterpret(_: Any, value: Any, dtype: Any) -> Any:
    """The same bits as lanes of `dtype`, like `view`. A scalar stays a scalar."""
    kind = dtype.dtype
    if isinstance(value, Vector):
        kind = Vector(kind, value.lanes * value.dtype.bitwidth // kind.bitwidth)
    return _emit(kind(value, dtype), lambda e: e.builder.bitcast(e.values[0], e.llvm_result))


@intrinsic
def pack(_: Any, mask: Any) -> Any:
    """A mask as a word, lane 0 in its lowest bit."""

    def write(e: _Emitter) -> Any:
        bits = e.builder.bitcast(e.values[0], ir.IntType(mask.lanes))
        return e.builder.zext(bits, e.llvm_result)

    return _emit(types.int64(mask), write)


@intrinsic(prefer_literal=True)
def unpack(_: Any, word: Any, lanes: Any) -> Any:
    """The lowest bits of a word as a mask."""

    def write(e: _Emitter) -> Any:
        bits = e.builder.trunc(e.values[0], ir.IntType(lanes.literal_value))
        return e.builder.bitcast(bits, e.llvm_result)

    return _emit(Vector(types.boolean, lanes.literal_value)(word, lanes), write)


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    return _emit(value(value), lambda e: e.llvm("ctpop", e.values[0]))


@intrinsic
def reverse_bits(_: Any, word: Any) -> Any:
    return _emit(word(word), lambda e: e.llvm("bitreverse", e.values[0]))


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    return _emit(types.int64(word), lambda e: e.builder.cttz(e.values[0], cgutils.false_bit))


@intrinsic
def leading_zeros(_: Any, word: Any) -> Any:
    return _emit(types.int64(word), lambda e: e.builder.ctlz(e.values[0], cgutils.false_bit))


def _reduction(on_floats: str, on_integers: str) -> Any:
    """A function that combines a vector's lanes by one of these two LLVM instructions."""

    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        def write(e: _Emitter) -> Any:
            floats = isinstance(vector.dtype, types.Float)
            combine = getattr(e.builder, on_floats if floats else on_integers)
            value, half = e.values[0], vector.lanes
            while half := half // 2:  # the upper half onto the lower: one order on every CPU
                lanes = list(range(2 * half))
                value = combine(e.shuffled(value, lanes[:half]), e.shuffled(value, lanes[half:]))
            return e.builder.extract_element(value, INDEX(0))

        if vector.lanes.bit_count() == 1:  # halving would drop lanes otherwise
            return _emit(vector.dtype(vector), write)

    return reduce


total = _reduction("fadd", "add")
product = _reduction("fmul", "mul")


def _operator(function: Any, on_floats: str, on_unsigned: str, on_signed: str) -> None:
    """Define an operator on vectors by LLVM instructions, or by the symbol of a comparison."""
    comparison = not (on_floats or on_signed).isidentifier()

    @type_callable(function)
    def result(context: Any) -> Any:
        def resolve(a: Any, b: Any) -> Any:
            kind = _shared(a, b)
            if kind and not (on_floats if isinstance(kind.dtype, types.Float) else on_signed):
                return None
            return Vector(types.boolean, kind.lanes) if kind and comparison else kind

        return resolve

    def write(*arguments: Any) -> Any:
        e = _Emitter(*arguments)
        kind = _shared(*e.types)
        assert kind is not None
        a, b = e.vector(0, kind), e.vector(1, kind)
        floats, signed = isinstance(kind.dtype, types.Float), getattr(kind.dtype, "signed", False)
        if comparison:
            with_nan = "fcmp_unordered" if on_signed == "!=" else "fcmp_ordered"
            method = with_nan if floats else "icmp_signed" if signed else "icmp_unsigned"
            return getattr(e.builder, method)(on_signed, a, b)
        return getattr(e.builder, on_floats if floats else (on_unsigned, on_signed)[signed])(a, b)

    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *operands)(write)


for _name, *_instructions in [
    ("add", "fadd", "add", "add"),
    ("sub", "fsub", "sub", "sub"),
    ("mul", "fmul", "mul", "mul"),
    ("truediv", "fdiv", "", ""),
    ("and", "", "and_", "and_"),
    ("or", "", "or_", "or_"),
    ("xor", "", "xor", "xor"),
    ("lshift", "", "shl", "shl"),
    ("rshift", "", "lshr", "ashr"),
]:
    _operator(getattr(operator, f"__{_name}__"), *_instructions)
    _operator(getattr(operator, f"__i{_name}__"), *_instructions)
for _name, _symbol in {
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
}.items():
    _operator(getattr(operator, _name), _symbol, _symbol, _symbol)
