import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlab.formats.pelikan import read_landscape


@given(n=st.integers(3, 6), k=st.integers(0, 2), optimum=st.sampled_from([None, -1.25]))
def test_round_trip(write, n, k, optimum):
    rng = np.random.default_rng([n, k])
    sites = [rng.permutation(n)[: k + 1].tolist() for _ in range(n)]
    tables = rng.normal(size=(n, 2 ** (k + 1))).tolist()
    rows = [" ".join(map(str, row)) for row in [[n, k], *sites, *tables]]
    landscape = read_landscape(write("\n".join(rows) + (f"\nOptimum: {optimum}" * bool(optimum))))
    assert (landscape.sites.tolist(), landscape.tables.tolist()) == (sites, tables)
    assert landscape.optimum == optimum


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\n0", "1: expected the header 'N K'"),
        ("1000000000 2\nunread", "1: the variable count 1000000000 is outside"),
        ("100 60\nunread", "1: 100 tables of 2^61 values exceed the limit"),
        ("2 2", "1: the neighbour count 2 is outside the range 0 to 1"),
        ("2 0\n0\n2\n1 2 3 4", "3: index 2 is outside the range 0 to 1"),
        ("2 1\n0 1\n1 1\n1 2 3 4 5 6 7 8", "3: the table whose variables start here lists one"),
        ("2 0\n0 1\n1 2 3\nOptimum: 4", "3: found 5 indices and values where the header declares"),
        ("1 0\n0\n1 2\nOptimum:", "4: 'Optimum:' must be followed by one number"),
        ("1 0\n0\n1 2\nOptimum: 2\n1 0", "4: 'Optimum:' must be followed by one number"),
        ("1 0\n0\n1 1e300", "3: the weights do not fit a float64 exactly"),
    ],
)
def test_refuses(refused, text, message):
    assert refused(read_landscape, text).startswith(message)
