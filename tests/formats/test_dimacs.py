from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlab.formats.dimacs import read_clauses

N = 6
clause = st.lists(st.integers(-N, N).filter(bool), max_size=4)
weight = st.sampled_from(["h", 0, 0, 1, 2.5, 99])
gaps = st.sampled_from([" ", "\t", "\n", "\r\n\n", "\nc 1 0 % p cnf 9 9\n", " c note\n", " #1\n"])


def listed(path):
    """(weight or "h", literals) for each clause."""
    _, starts, literals, weights, hard = read_clauses(path)
    assert not weights[hard].any()
    return [
        ("h" if hard[c] else weights[c], literals[start:stop].tolist())
        for c, (start, stop) in enumerate(pairwise(starts))
    ]


@given(clauses=st.lists(clause), data=st.data())
def test_cnf_round_trip_whatever_the_layout(write, clauses, data):
    body = "".join(f"{word}{data.draw(gaps)}" for c in clauses for word in [*c, 0])
    assert listed(write(f"p cnf {N} {len(clauses)}\n{body}")) == [(1, c) for c in clauses]


@given(clauses=st.lists(st.tuples(weight, clause)), top=st.sampled_from([100, 2**64 - 1]))
def test_both_wcnfs_round_trip(write, clauses, top):
    clauses = [*clauses, (1, [-N])]
    body = "".join(" ".join(map(str, [w, *c, 0])) + "\n" for w, c in clauses)
    for text in body, f"p wcnf {N} {len(clauses)} {top}\n" + body.replace("h", str(top)):
        assert listed(write(text)) == clauses
        assert read_clauses(write(text)).n == N


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("p cnf 2 1 c header's comment\n1 -2 0\n%\n0\nanything", [(1, [1, -2])]),
        ("cnf made by hand\np cnf 2 1\n+1 2 0", [(1, [1, 2])]),
        ("p wcnf 2 3 5\n4 1 0 5 2 0 6 -1 0", [(4, [1]), ("h", [2]), ("h", [-1])]),
        ("p cnf 3 2\n1 -2 0\n2\n3\n", [(1, [1, -2]), (1, [2, 3])]),
        ("p wcnf 2 1\n1000000 1 0", [(1e6, [1])]),
        (f"p wcnf 1 1 {2**60}\n{2**61} 1 0", [("h", [1])]),
        (f"{2**53 - 1} 1 0", [(2**53 - 1, [1])]),
    ],
)
def test_reads(write, text, clauses):
    assert listed(write(text)) == clauses


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p cnf 3\n1 0", "1: expected 'p cnf VARIABLES CLAUSES' or"),
        ("c\np qubo 0 2 2 0", "2: expected 'p cnf VARIABLES CLAUSES' or"),
        ("My instance\n1 2 0", "1: expected a 'p cnf' or 'p wcnf' header"),
        ("p cnf 0 0", "1: the variable count 0 is outside"),
        ("p cnf 1000000000 1\nunread", "1: the variable count 1000000000 is outside"),
        ("p cnf 3 1000000000\nunread", "1: the clause count 1000000000 is outside"),
        ("h 1 0\nh 1000000000 0", "2: literal 1000000000 is outside"),
        ("p cnf 3 2\n1 0\n2 -4 0", "3: literal -4 is outside the range -3 to 3"),
        ("p cnf 3 1\n4294967297 0", "2: literal 4294967297 is outside"),
        ("p cnf 3 1\n1.5 0", "2: literal 1.5 is not a whole number"),
        ("p cnf 3 3\n1 0\n2 3", "3: the last clause lacks its closing 0"),
        ("p wcnf 3 1\n0", "2: the last clause lacks its closing 0"),
        ("p cnf 3 3\n1 0\n2 0\n", "3: found 2 clauses where the header declares 3; is the file"),
        ("p cnf 3 1\n1 0\n2 0\n3 0", "3: found 3 clauses where the header declares 1"),
        ("p cnf 3 3\n1 0\n2\n3 0", "3: found 2 clauses where the header declares 3: the closing"),
        ("p cnf 3 1\np cnf 3 1\n1 0", "2: expected a finite number, found 'p'"),
        ("p cnf 3 1\nh 1 0", "2: expected a finite number, found 'h'"),
        ("4 1\n3 2 0", "1: the line lacks its closing 0"),
        ("4 1 0\n% a comment?\n3 2 0", "2: expected a finite number, found '%'"),
        ("h 1 h 2 0", "1: a hard clause opens inside another"),
        ("h 0", "1: no clause has a variable"),
        ("1 1 0\n-2 1 0", "2: the clause weight -2 is negative"),
        ("p wcnf 1 1 0\n1 1 0", "1: the top weight 0 is not positive"),
        ("1 1 0\ninf 1 0", "2: expected a finite number, found 'inf'"),
        (f"{2**52} 1 0\n{2**52} 2 0\n1 3 0", "2: the weights do not fit a float64 exactly"),
        (f"{2**52} 1 0\nh 1 0\nh 2 0", "3: the weights do not fit a float64 exactly: 2 hard"),
        (f"p wcnf 1 1 {2**60 + 1}\n{2**60} 1 0", "2: the weights do not fit a float64 exactly"),
    ],
)
def test_refuses(refused, text, message):
    assert refused(read_clauses, text).startswith(message)


def test_cnf_without_header_is_not_taken_for_wcnf(write, refused):
    assert refused(read_clauses, "1 2 0\n2 3 0", "a.cnf").startswith("1: no 'p cnf' header")
    assert listed(write("h 1 0\n2 3 0", "a.cnf")) == [("h", [1]), (2, [3])]
