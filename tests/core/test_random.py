import itertools
import math
from collections import Counter

import numba
import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from herdlab.core.arrays import aligned
from herdlab.core.kernel import kernel
from herdlab.core.random import Random, mean_gap, new_pool
from herdlab.core.simd import load, store
from herdlab.core.trigonometry import sin, versine


def test_the_twin_gives_the_reference_outputs_of_xoroshiro128pp():
    # From the state (1, 2), as in the tests of the Rust crate rand_xoshiro.
    expected = [393217, 669327710093319, 1732421326133921491, 11394790081659126983]
    assert list(itertools.islice(twins.xoroshiro(1, 2), 4)) == expected


@given(st.integers(0, 2**70), st.sampled_from(["search", "mask"]))
def test_words_and_pools_follow_the_twin(seed, purpose):
    expected = list(itertools.islice(twins.stream(seed, purpose), 320))
    random, pool = Random(seed, purpose), new_pool(640, np.uint32)
    assert [random.word() for _ in expected] == expected
    Random(seed, purpose).fill(pool)
    assert pool.view(np.uint64).tolist() == expected


@given(st.integers(1, 2**63 - 1))
def test_below_scales_the_whole_word(n):
    random, words = Random(1, "search"), twins.stream(1, "search")
    assert [random.below(n) for _ in range(20)] == [next(words) * n >> 64 for _ in range(20)]


@pytest.mark.parametrize("shape", [(0,), (5,), (64,), (130,), (3, 50), (7, 0), (2, 3, 4)])
def test_bits_fill_any_shape_and_nothing_beyond(shape):
    size, words = math.prod(shape), twins.stream(1, "search")
    memory = np.full(size + 200, 7, np.uint8)
    Random(1, "search").bits(memory[:size].reshape(shape))
    expected = [word >> k & 1 for word in itertools.islice(words, 3) for k in range(64)]
    assert memory.tolist() == expected[:size] + [7] * 200


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("bits", np.zeros(8), "array of uint8"),
        ("bits", np.zeros(8, np.uint8)[::2], "C-ordered"),
        ("bits", np.frombuffer(bytes(8), np.uint8), "writable"),
        ("below", 0, "needs n >= 1"),
        ("below", -3, "needs n >= 1"),
        ("shuffle", np.eye(3), "one dimension"),
        ("shuffle", np.zeros(3, "i4, f8"), "Record"),
        ("fill", np.zeros(3, np.uint64), "new_pool"),
    ],
)
def test_what_would_overrun_or_mislead_is_refused(method, argument, message):
    with pytest.raises((ValueError, numba.TypingError), match=message):
        getattr(Random(0, "search"), method)(argument)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint64, np.float32])
def test_a_shuffle_is_the_same_for_every_type(dtype):
    items = (np.arange(20) % 3).astype(dtype)
    Random(0, "search").shuffle(order := np.arange(20))
    Random(0, "search").shuffle(shuffled := items.copy())
    assert shuffled.tolist() == items[order].tolist()


def test_draws_have_their_distributions():
    random = Random(0, "search")
    assert stats.kstest([random.uniform() for _ in range(5000)], "uniform").pvalue > 1e-3
    assert stats.kstest([random.normal() for _ in range(5000)], "norm").pvalue > 1e-3
    assert stats.kstest(random.normals(5000), "norm").pvalue > 1e-3
    skips = [random.skip(mean_gap(0.2)) for _ in range(5000)]
    assert np.mean(skips) == pytest.approx(4, abs=0.25)
    assert random.skip(mean_gap(1)) == 0
    assert random.skip(mean_gap(0)) > 10**9


def test_shuffles_and_distinct_samples_are_uniform():
    random, shuffles = Random(0, "search"), []
    for _ in range(2400):
        random.shuffle(items := np.arange(4))
        shuffles.append(items)
    for rows in shuffles, random.distinct(2400, 3, 4):
        counts = Counter(map(tuple, rows))
        assert len(counts) == 24
        assert all(len(set(row)) == len(row) for row in counts)
        assert stats.chisquare(list(counts.values())).pvalue > 1e-3


@given(st.floats(-1e6, 1e6))
def test_sine_is_the_c_librarys(x):
    assert abs(sin(x) - math.sin(x)) < 1e-15


@kernel
def versines(x):
    store(x, 0, versine(load(x, 0, 8)))


def test_versine_is_one_minus_cosine_even_at_the_extremes():
    angles = [0, 1e-9, 1, math.pi, -50.5, 1e300, -math.inf, 2 * math.pi]
    versines(x := aligned(angles, float))
    assert x[:5] == pytest.approx(
        [0, 5e-19, 1 - math.cos(1), 2, 1 - math.cos(50.5)], rel=1e-12, abs=0
    )
    assert np.all((x >= 0) & (x <= 2.001))
