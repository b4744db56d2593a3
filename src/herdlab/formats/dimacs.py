"""DIMACS CNF, and WCNF with a header or, as since 2022, without."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.limits import EXACT, MAX_TERMS
from herdlab.formats.scanner import KEYWORD, Numbers, Scanner, scan


class Clauses(NamedTuple):
    """Clause c is `literals[starts[c]:starts[c + 1]]`; it may be empty or repeat a variable."""

    n: int
    starts: NDArray[np.int64]
    literals: NDArray[np.int32]  # signed and from 1, as in the file
    weights: NDArray[np.float64]  # 0 for a hard clause
    hard: NDArray[np.bool_]


def read_clauses(path: str | Path) -> Clauses:
    with scan(path) as scanner:
        return _with_header(scanner) if scanner.words[0][0] == "p" else _without_header(scanner)


def _with_header(scanner: Scanner) -> Clauses:
    words = scanner.words
    weighted = words[:2] == ["p", "wcnf"] and len(words) in (4, 5)
    if not weighted and (words[:2] != ["p", "cnf"] or len(words) != 4):
        raise scanner.unexpected("'p cnf VARIABLES CLAUSES' or 'p wcnf VARIABLES CLAUSES [TOP]'")
    header = scanner.header(skip=2)
    n = header.count(0, "variable", 1, MAX_VARIABLES)
    declared = header.count(1, "clause", 0, MAX_TERMS)
    header[2:].refuse(header.values[2:] <= 0, "the top weight {} is not positive")

    top = header.values[2] if len(header) == 3 else math.inf
    keywords = ["h"] if weighted else []
    if EXACT <= top < math.inf:
        # A smaller weight can round to so large a top, so hard clauses are recognised by its text.
        keywords.append(words[4])
        top = math.nextafter(top, math.inf)

    numbers = scanner.body(keywords, end="%")
    if not weighted and (numbers.values == 0).sum() == declared - 1 and numbers.values[-1:].any():
        numbers = numbers[np.r_[: len(numbers), -1]]  # the last clause may lack its 0
        numbers.values[-1] = 0
    ends = _clause_ends(numbers, weighted)
    if len(ends) < declared:
        _refuse_joined_clauses(numbers, ends, declared)
    scanner.check_count(numbers[ends], declared, "clauses")
    return _assemble(numbers, ends, n, top if weighted else None)


def _without_header(scanner: Scanner) -> Clauses:
    if scanner.words[0] != "h" and scanner.words[0][0].isalpha():
        raise scanner.unexpected("a 'p cnf' or 'p wcnf' header, or a weighted clause")
    numbers = scanner.body(["h"], header=False)
    if ".cnf" in map(str.lower, scanner.path.suffixes[-2:]) and KEYWORD not in numbers.values:
        # Read as WCNF, each clause would lose its first literal to the weight.
        cause = "no 'p cnf' header; add it or, if the clauses have weights, name the file .wcnf"
        raise numbers.error(0, cause)
    ends = _clause_ends(numbers, weighted=True)
    # Without a header's count of clauses, a missing 0 would silently join two of them.
    numbers.refuse(
        _unclosed_lines(numbers, ends),
        "the line lacks its closing 0; without a header, a clause cannot span lines",
    )
    clauses = _assemble(numbers, ends, MAX_VARIABLES, top=math.inf)
    if not len(clauses.literals):
        raise numbers.error(0, "no clause has a variable")
    return clauses._replace(n=int(np.abs(clauses.literals).max()))


def _clause_ends(numbers: Numbers, weighted: bool) -> NDArray[np.intp]:
    """The positions of the closing zeros."""
    ends = np.flatnonzero(numbers.values == 0)
    if weighted:
        # In a run of zeros, every second one is the weight of the next clause.
        run_starts = np.maximum.accumulate(np.where(np.diff(ends, prepend=-1) > 1, ends, -1))
        ends = ends[(ends - run_starts) % 2 == 0]
    if len(numbers) and len(numbers) - 1 not in ends[-1:]:
        raise numbers.error(-1, "the last clause lacks its closing 0; is the file truncated?")
    return ends


def _unclosed_lines(numbers: Numbers, ends: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which numbers end a line without ending a clause."""
    unclosed = np.diff(numbers.lines, append=np.intc(0)) != 0
    unclosed[ends] = False
    return unclosed


def _refuse_joined_clauses(numbers: Numbers, ends: NDArray[np.intp], declared: int) -> None:
    """Name the cause when lines without a 0 account exactly for the missing clauses."""
    unclosed = _unclosed_lines(numbers, ends)
    if len(ends) + unclosed.sum() == declared:
        numbers.refuse(
            unclosed,
            f"found {len(ends):,} clauses where the header declares {declared:,}: "
            f"the closing 0 is missing from this line ({unclosed.sum():,} in all)",
        )


def _assemble(numbers: Numbers, ends: NDArray[np.intp], n: int, top: float | None) -> Clauses:
    """`top` is the weight from which a clause is hard, or None if clauses have no weights."""
    bounds = np.concatenate([[0], ends + 1])
    is_literal = np.ones(len(numbers), bool)
    is_literal[ends] = False
    if top is None:
        weights, hard = np.ones(len(ends)), np.zeros(len(ends), bool)
    else:
        is_literal[bounds[:-1]] = False
        weights, hard = _weights(numbers[bounds[:-1]], top)
    literals = numbers[is_literal]
    literals.refuse(
        literals.values == KEYWORD, "a hard clause opens inside another, which lacks its closing 0"
    )
    starts = bounds - np.arange(len(bounds)) * (1 if top is None else 2)
    return Clauses(n, starts, literals.integers("literal", -n, n), weights, hard)


def _weights(numbers: Numbers, top: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    numbers.refuse(numbers.values < 0, "the clause weight {} is negative")
    hard = numbers.values >= top
    penalty = numbers[~hard].exact_total() + 1
    if hard.sum() * penalty >= EXACT:
        cause = (
            f"the weights do not fit a float64 exactly: {hard.sum():,} hard clauses at a penalty "
            f"of {penalty:,.0f} each reach 2^53; scale the soft weights down"
        )
        raise numbers[hard].error(-1, cause)
    return np.where(hard, 0.0, numbers.values), hard
