import io
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from herdlab.formats.quadratic import read_graph, read_qubo

orlib, biqmac, qbsolv = (partial(read_qubo, format=f) for f in ("orlib", "biqmac", "qbsolv"))
dense, edges = partial(read_qubo, format="dense"), partial(read_graph, format="edges")
MARKET = "%%MatrixMarket matrix coordinate"
GENERAL = f"{MARKET} real general\n"
TWO = "2\n2 1\n1 2 3\n3 1\n3 3 -1\n"


def market(matrix):
    mmwrite(file := io.BytesIO(), matrix)
    return file.getvalue()


@given(n=st.integers(1, 5), seed=st.integers(0, 999))
def test_every_format_gives_the_quadratic_form(write, n, seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.integers(-3, 4, (n, n))) / 2
    matrix = upper + np.triu(upper, 1).T
    pairs = [rng.permutation(pair) for pair in np.argwhere(upper)]  # from either triangle
    block = f"{n} {len(pairs)}\n" + "".join(f"{i + 1} {j + 1} {matrix[i, j]}\n" for i, j in pairs)
    nodes = np.count_nonzero(matrix.diagonal())
    program = f"c\np qubo unconstrained {n} {nodes} {len(pairs) - nodes}\n" + "".join(
        f"{i} {j} {matrix[i, j] * (1 if i == j else 2)}\n" for i, j in pairs
    )
    for entries in (
        biqmac(write(block)),
        orlib(write(f"1\n{block}")),
        orlib(write(f"3\n9 0\n{block}2 1\n1 2 7"), instance=2),
        read_qubo(write(program)),
        read_qubo(write(block), "mqlib"),
        dense(write("\n".join(" ".join(map(str, row)) for row in matrix))),
        *(read_qubo(write(market(form(matrix)))) for form in (np.array, sparse.coo_array)),
        read_qubo(write(market(sparse.coo_array(upper + np.triu(upper, 1))))),
    ):
        assert entries.n == n
        for x in map(np.array, product([0, 1], repeat=n)):
            assert entries.weights @ (x[entries.rows] * x[entries.columns]) == x @ matrix @ x


def test_graph_keeps_its_edges_and_drops_its_loops(write):
    n, *edges = read_graph(write("# a path\n4 3\n1 2 -1\n3 3 5\n3 2 0.5"))
    assert (n, list(zip(*edges, strict=True))) == (4, [(0, 1, -1), (2, 1, 0.5)])


PAIRS = "1 2\n2 3\n3 4\n4 5\n1 5\n"
FROM_ZERO = "0 1\n1 2\n2 3\n3 4\n0 4\n"


@pytest.mark.parametrize(
    ("text", "format"),
    [
        (f"5 5\n{PAIRS}", "auto"),
        (f"0\n{PAIRS}", "auto"),
        (PAIRS, "edges"),
        (FROM_ZERO, "edges"),
        (FROM_ZERO.replace("\n", " 1\n"), "edges"),
        ("c a cycle\np edge 5 5\n" + "".join(f"e {e}\n" for e in PAIRS.splitlines()), "auto"),
        (f"{MARKET} pattern symmetric\n% a cycle\n5 5 5\n{PAIRS}", "auto"),
        (f"{MARKET} integer general\n5 5 5\n" + PAIRS.replace("\n", " +1e+0\n"), "matrix_market"),
    ],
)
def test_every_format_gives_the_cycle_of_five(write, text, format):
    n, *listed = read_graph(write(text), format)
    cycle = [(0, 1, 1), (0, 4, 1), (1, 2, 1), (2, 3, 1), (3, 4, 1)]
    assert (n, sorted(zip(*listed, strict=True))) == (5, cycle)


@pytest.mark.parametrize(
    ("read", "text", "ending"),
    [
        (read_graph, PAIRS, "(is the format edges?)"),
        (read_graph, "1 2 1\n2 3 1", "(is the format edges?)"),
        (edges, f"5 5\n{PAIRS}", "move it further down (is the format rudy?)"),
        (edges, "3 1\n1 2 7", "(is the format rudy?)"),
        (edges, "p edge 2 1\ne 1 2", "its format is dimacs, not edges; leave format out"),
        (read_qubo, "2 1\n1 2 3", "so give `format` (is the format biqmac or mqlib?)"),
        (biqmac, TWO, "(is the format orlib?)"),
        (biqmac, "1 -2\n0 3", "(is the format dense?)"),
        (orlib, "0 0 1\n0 1 2", "(is the format coo?)"),
        (dense, "# vartype=BINARY\n0 0 1\n0 1 2\n1 1 3", "is coo, not dense; leave format out"),
    ],
)
def test_the_wrong_format_is_answered_with_the_right_one(refused, read, text, ending):
    assert refused(read, text).endswith(ending)


def test_far_pairs_are_not_taken_for_repeats(write):
    # The two pairs' positions in the matrix differ by 2^32.
    edges = read_graph(write(f"{2**23} 2\n1 1000 1\n513 1000 1"))
    assert edges.rows.tolist() == [0, 512]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_graph, "3 1 J\n1 2 1", "1: expected the header 'VERTICES EDGES', found '3 1 j'"),
        (read_graph, "1000000000 1\nunread", "1: the variable count 1000000000 is outside"),
        (read_graph, "3 1000000000\nunread", "1: the entry count 1000000000 is outside"),
        (read_graph, "3 2\n1 2 1\n2 3", "3: expected three numbers, 'I J WEIGHT', found 2"),
        (read_graph, "3 2\n1 2\n2 3 1 1", "3: expected two numbers, 'I J', as above, found 4"),
        (read_graph, "3 2\n1 2 1\n", "2: found 1 edges where the header declares 2"),
        (read_graph, "3 1\n0 2 1", "2: index 0 is outside the range 1 to 3"),
        (read_graph, "3 2\n1 2 1\n1 2 1", "3: the pair 1 2 is already on line 2"),
        (biqmac, "2 3\n1 2 5\n2 2 1\n2 1 5", "4: the pair 2 1 is already on line 2"),
        (biqmac, "2 1\n1 3 5", "2: index 3 is outside the range 1 to 2"),
        (biqmac, "2 1\n1 2 nan", "2: expected a finite number, found 'nan'"),
        (biqmac, f"2 1\n1 2 {2**52}", "2: the weights do not fit a float64 exactly"),
        (biqmac, "2 1\n1 2 -1.7e308", "2: the weights do not fit a float64 exactly"),
        (biqmac, TWO, "1: expected the header 'VARIABLES ENTRIES', found '2'"),
        (partial(biqmac, instance=2), "2 0", "1: instance 2 is outside the file's range, 1 to 1"),
        (orlib, TWO, "1: the file holds 2 instances; choose one"),
        (partial(orlib, instance=0), TWO, "1: instance 0 is outside the file's range, 1 to 2"),
        (partial(orlib, instance=3), TWO, "1: instance 3 is outside the file's range, 1 to 2"),
        (partial(orlib, instance=1), TWO[:-7], "4: found 0 entries in instance 2 where"),
        (partial(orlib, instance=1), TWO[:-11], "3: found 1 instances where the header declares 2"),
        (partial(orlib, instance=1), "1\n3 2\n1 2 1\n2 3", "4: found 1 entries in instance 1"),
        (orlib, "1\n", "1: the instance count must be followed by a header"),
        (orlib, "1\n2 1\n1 2 1\n2 2 1", "4: found 2 entries in instance 1 where"),
        (orlib, "1\n1 2 1", "1: the instance count must be followed by a header"),
        (orlib, "1\n1000000000 0", "2: the variable count 1000000000 is outside"),
        (qbsolv, "p qubo 0 2 1 0\n2 2 1", "2: index 2 is outside the range 0 to 1"),
        (qbsolv, "p qubo 0 2 1 1\n0 0 1\n1 1 1", "3: found 2 nodes where the header declares 1"),
        (qbsolv, "p qubo 0 2 0 2\n0 1 1\n1 0 1", "3: the pair 1 0 is already on line 2"),
        (qbsolv, "p qubo 0 1000000000 0 0", "1: the variable count 1000000000 is outside"),
        (read_qubo, "# vartype=SPIN\n0 1 1", "2: the model is not on bits"),
        (read_qubo, "# vartype=BINARY\n0 1 1\n1 0 1", "3: the pair 1 0 is already on line 2"),
        (dense, "1 2\n3\n", "2: the row has 1 numbers, and the first 2"),
        (dense, "1 2\n3 4\n5 6", "3: found 3 rows of 2 numbers, which is no square"),
        (edges, "1 2\n-1 2", "2: index -1 is outside the range 1 to 10,000,000"),
        (read_graph, "p edge 3 2\ne 1 2\n2 3", "3: expected a line 'e I J [WEIGHT]'"),
        (read_graph, "0\n", "1: the file holds no edges"),
        (read_qubo, f"{MARKET} complex general\n1 1 0", "1: expected '%%MatrixMarket matrix"),
        (read_qubo, f"{GENERAL}% c\n2 3 0", "3: expected the sizes of a square matrix"),
        (read_qubo, f"{GENERAL}2 2 1000000000", "2: the entry count 1000000000 is outside"),
        (read_qubo, f"{GENERAL}2 2 1\n\n1 2 1,5", "4: expected 'I J VALUE', found '1 2 1,5'"),
        (read_qubo, f"{GENERAL}2 2 2\n1 1 1\n\n1 3 1", "5: column index out of bounds"),
        (read_qubo, f"{GENERAL}2 2 2\n1 2 1\n1 2 1", "2: the entry 1 2 is listed twice"),
        (read_graph, f"{MARKET} pattern symmetric\n2 2 2\n1 2\n2 1", "2: the entry 1 2 is listed"),
        (read_graph, f"{GENERAL}2 2 2\n1 2 1\n2 1 3", "1: the weight between vertices 0 and 1"),
        (partial(read_qubo, format="rudy"), "2 0", " unknown format 'rudy'; use orlib, biqmac"),
    ],
)
def test_refuses(refused, read, text, message):
    assert refused(read, text).startswith(message)
