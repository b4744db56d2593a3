"""Each vector operation against NumPy's, so that a change in numba or LLVM fails here."""

import functools
import operator

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlab.core import simd
from herdlab.core.arrays import aligned, copy, zeros
from herdlab.core.kernel import kernel
from herdlab.core.simd import convert, load, store

LANES = 16
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.iadd]
BITWISE = [operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def operands(dtype):
    rng = np.random.default_rng(0)
    a, b = rng.integers(-100, 100, LANES), rng.integers(1, 8, LANES)
    a[:2] = b[:2]
    return (a / 4 if np.dtype(dtype).kind == "f" else a).astype(dtype), b.astype(dtype)


@pytest.mark.parametrize(
    ("dtype", "operation"),
    [(np.float64, operation) for operation in [*ARITHMETIC, operator.truediv, *COMPARISONS]]
    + [(np.int32, operation) for operation in ARITHMETIC + BITWISE + COMPARISONS[:2]]
    + [(np.uint8, operator.rshift), (np.uint8, operator.lt), (np.float32, operator.mul)],
)
def test_operators_take_vectors_and_scalars(dtype, operation):
    @kernel
    def apply(a, b, results):
        u, v = load(a, 0, LANES), load(b, 0, LANES)
        store(results, 0, convert(operation(u, v), results.dtype))
        store(results, LANES, convert(operation(u, b[1]), results.dtype))
        store(results, 2 * LANES, convert(operation(a[1], v), results.dtype))

    a, b = operands(dtype)
    if dtype is np.float64:
        a[5] = np.nan
    apply(a, b, results := np.zeros((3, LANES), dtype))
    expected = [operation(a.copy(), b), operation(a.copy(), b[1]), operation(a[1], b)]
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize(
    "pair", ["f4 f8", "f8 f4", "f8 i4", "f8 u1", "i1 f8", "u1 f4", "i1 i8", "u1 i8", "i8 u1"]
)
def test_convert_is_astype(pair):
    old, new = pair.split()
    values = np.linspace(0, 250.7, LANES)
    source, target = (
        (values if "f" in old else values.astype(int)).astype(old),
        np.zeros(LANES, new),
    )
    kernel(lambda a, b: store(b, 0, convert(load(a, 0, LANES), b.dtype)))(source, target)
    np.testing.assert_array_equal(target, source.astype(new))


def test_reductions_fold_the_upper_half_onto_the_lower():
    values = np.random.default_rng(0).normal(size=LANES) * 10.0 ** np.arange(-8, 8)
    total, product = kernel(
        lambda a: (simd.total(load(a, 0, LANES)), simd.product(load(a, 0, LANES)))
    )(values)
    for result, operation in (total, np.add), (product, np.multiply):
        assert result == functools.reduce(lambda v, _: operation(*np.split(v, 2)), range(4), values)


def test_choices_roots_and_views():
    @kernel
    def apply(a, results, halves):
        v = load(a, 0, LANES)
        store(results, 0, simd.sqrt(simd.where(v > 0, v, 4.0)))
        numbers = convert(simd.lane_numbers(LANES), np.float64)
        store(results, LANES, simd.exact_muladd(v, 2.0, numbers + simd.splat(0.5, LANES)))
        store(halves, 0, simd.reinterpret(simd.load_like(a, 0, v), np.uint32))
        return simd.element(results, LANES + 1)

    a, _ = operands(np.float64)
    second = apply(a, results := np.zeros((2, LANES)), halves := np.zeros(2 * LANES, np.uint32))
    expected = [np.sqrt(np.where(a > 0, a, 4)), 2 * a + np.arange(LANES) + 0.5]
    np.testing.assert_array_equal(results, expected)
    assert (second, halves.tobytes()) == (results[1, 1], a.tobytes())


@kernel
def on_words(word, other, bits):
    store(bits, 0, convert(simd.unpack(word, 64), np.uint8))
    counts = simd.popcount(word), simd.leading_zeros(word), simd.trailing_zeros(word)
    packed = np.uint64(simd.pack(load(bits, 0, 64) != 0))
    return counts, packed, simd.reverse_bits(word), simd.high_product(word, other)


@given(st.integers(0, 2**64 - 1), st.integers(0, 2**63 - 1))
def test_words_against_pythons_integers(word, other):
    digits, bits = f"{word:064b}", np.zeros(64, np.uint8)
    counts = word.bit_count(), 64 - word.bit_length(), 64 - len(digits.rstrip("0"))
    expected = counts, word, int(digits[::-1], 2), word * other >> 64
    assert on_words(np.uint64(word), np.uint64(other), bits) == expected
    assert "".join(map(str, bits)) == digits[::-1]


@pytest.mark.parametrize(
    ("function", "array"),
    [
        (lambda a: simd.total(load(a, 0, 4)), np.zeros(8)[::2]),
        (lambda a: simd.total(load(a, 0, 6)), np.zeros(8)),
        (lambda a: simd.total(load(a, 0, 4) & 1), np.zeros(8)),
        (lambda a: store(a, 0, 1.0), np.frombuffer(bytes(8))),
        (lambda a: store(a, 0, 1.0), np.zeros(1, np.float32)),
        (lambda a: copy(a, a), np.frombuffer(bytes(8))),
        (lambda a: copy(a.ravel(), a), np.zeros((4, 0))),
    ],
    ids=["strided", "lanes", "float &", "read-only", "type", "copy to read-only", "copy from rows"],
)
def test_what_would_be_misread_does_not_compile(function, array):
    with pytest.raises(numba.TypingError):
        kernel(function)(array)


def test_arrays_start_a_cache_line_and_may_be_read_past_their_end():
    array = aligned([1, 2, 3], np.float64)
    assert array.ctypes.data % 64 == zeros((3, 5), np.uint8).ctypes.data % 64 == 0
    assert kernel(lambda a: simd.total(load(a, 2, 64)) + simd.element(a, 1))(array) == 5
