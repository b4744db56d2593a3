"""What `@kernel` allows and refuses."""

import gc
import math

import numba
import numpy as np
import pytest

import herdlab
from herdlab.core.garbage import collection_paused


def zeros(n):
    return np.zeros(n).sum() + n


def listed(n):
    return [n, n][1]


def copied(n):
    return np.arange(n)


@pytest.mark.parametrize("function", [zeros, listed, copied])
def test_a_kernel_allocates_unless_it_is_declared_not_to(function):
    assert np.array_equal(herdlab.kernel(function)(3), function(3))
    message = rf"test_kernel.py:\d+: {function.__name__} is declared with allocates=False, but"
    with pytest.raises(numba.TypingError, match=message):
        herdlab.kernel(allocates=False)(function)(3)


def test_the_kernel_that_allocates_is_named_and_not_its_caller():
    inner = herdlab.kernel(allocates=False)(zeros)
    with pytest.raises(numba.TypingError, match="zeros is declared") as raised:
        herdlab.kernel(allocates=False)(lambda n: inner(n))(3)
    assert "<lambda> is declared" not in str(raised.value)


def test_a_callers_fast_maths_does_not_reach_a_kernel():
    """numba passes options on to a function that leaves them out, and keeps that version."""
    cancelled = herdlab.kernel(lambda a, b: (a + b) - b)
    numba.njit(fastmath=True)(lambda a, b: cancelled(a, b))(1.0, 2.0)
    assert math.isnan(numba.njit(lambda a, b: cancelled(a, b))(1.0, math.inf))


def test_a_call_by_address_gets_the_declared_type_whatever_was_compiled_before():
    class Ones(herdlab.Struct):
        @herdlab.kernel
        def evaluate(self, x):
            return int(x[0] + x[1])

    assert Ones().evaluate(np.ones(2, np.uint8)) == 2
    assert herdlab.Objective(2, True, Ones)("11") == 2


@pytest.mark.parametrize("enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    gc.enable() if enabled else gc.disable()
    try:
        with pytest.raises(KeyError), collection_paused():
            assert not gc.isenabled()
            raise KeyError
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
