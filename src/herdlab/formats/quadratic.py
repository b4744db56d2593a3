"""Lists of `i j weight`: OR-Library, Biq Mac and qbsolv matrices, and rudy or Gset graphs."""

from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.limits import MAX_TERMS, refusal
from herdlab.formats.scanner import Numbers, Scanner, scan

QUBO_HEADERS = {
    "orlib": "'INSTANCES'",
    "biqmac": "'VARIABLES ENTRIES'",
    "qbsolv": "'p qubo TOPOLOGY VARIABLES NODES COUPLERS'",
}


class Entries(NamedTuple):
    """Weighted pairs of variables, counted from 0. No pair stands twice, in either order."""

    n: int
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    weights: NDArray[np.float64]


def read_qubo(
    path: str | Path, format: Literal["orlib", "biqmac", "qbsolv"], instance: int | None = None
) -> Entries:
    """Entries whose objective is the sum of weight·x[row]·x[column]. Instances count from 1."""
    if format not in QUBO_HEADERS:
        raise refusal(Path(path), f"unknown format {format!r}; use {', '.join(QUBO_HEADERS)}")
    with scan(path) as scanner:
        _check_qubo_header(scanner, format)
        if format == "orlib":
            return _orlib(scanner, instance)
        _choose(scanner, instance, available=1)
        return _qbsolv(scanner) if format == "qbsolv" else _listed(scanner, "entries", twice=True)


def read_graph(path: str | Path) -> Entries:
    """The edges of a graph, less its loops, which no cut contains."""
    with scan(path) as scanner:
        if len(scanner.words) != 2:
            raise scanner.unexpected("the header 'VERTICES EDGES'")
        n, rows, columns, weights = _listed(scanner, "edges", twice=False)
    proper = rows != columns
    return Entries(n, rows[proper], columns[proper], weights[proper])


def _check_qubo_header(scanner: Scanner, format: str) -> None:
    words = scanner.words
    fits = {
        "orlib": len(words) == 1,
        "biqmac": len(words) == 2,
        "qbsolv": len(words) == 6 and words[:2] == ["p", "qubo"],
    }
    if not fits[format]:
        hint = "".join(f" (is the format {other}?)" for other in fits if fits[other])
        raise scanner.unexpected(f"the {format} header {QUBO_HEADERS[format]}{hint}")


def _choose(scanner: Scanner, instance: int | None, available: int) -> int:
    if instance is None and available > 1:
        cause = f"the file holds {available:,} instances; choose one with `instance`, from 1"
        raise refusal(scanner.path, cause, scanner.line)
    if instance is not None and instance not in range(1, available + 1):
        cause = f"instance {instance!r} is outside the file's range, 1 to {available:,}"
        raise refusal(scanner.path, cause, scanner.line)
    return instance or 1


def _sizes(header: Numbers) -> tuple[int, int]:
    return header.count(0, "variable", 1, MAX_VARIABLES), header.count(1, "entry", 0, MAX_TERMS)


def _listed(scanner: Scanner, what: str, twice: bool) -> Entries:
    n, declared = _sizes(scanner.header())
    numbers = scanner.body()
    _check_triples(numbers)
    scanner.check_count(numbers[::3], declared, what)
    return _entries(numbers, n, first=1, twice=twice)


def _qbsolv(scanner: Scanner) -> Entries:
    header = scanner.header(skip=3)
    n = header.count(0, "variable", 1, MAX_VARIABLES)
    nodes, couplers = header.count(1, "node", 0, n), header.count(2, "coupler", 0, MAX_TERMS)
    numbers = scanner.body()
    _check_triples(numbers)
    diagonal = numbers.values[::3] == numbers.values[1::3]
    scanner.check_count(numbers[::3][diagonal], nodes, "nodes")
    scanner.check_count(numbers[::3][~diagonal], couplers, "couplers")
    return _entries(numbers, n, first=0, twice=False)


def _orlib(scanner: Scanner, instance: int | None) -> Entries:
    available = scanner.header().count(0, "instance", 1, MAX_TERMS)
    chosen = _choose(scanner, instance, available)
    numbers = scanner.body()
    # Every instance's count is checked: a wrong one casts doubt on where the others begin.
    starts, widths = _lines(numbers)
    headers = starts[widths == 2]
    if not len(numbers) or widths[0] != 2:
        cause = "the instance count must be followed by a header, 'VARIABLES ENTRIES'"
        raise refusal(scanner.path, cause, scanner.line)
    for number, (start, stop) in enumerate(pairwise([*headers, len(numbers)]), 1):
        n, declared = _sizes(numbers[start:stop])
        triples = numbers[start + 2 : stop]
        _check_triples(triples)
        end = int(numbers.lines[min(stop, len(numbers) - 1)])
        scanner.check_count(triples[::3], declared, f"entries in instance {number}", end)
        if number == chosen:
            entries = _entries(triples, n, first=1, twice=True)
    scanner.check_count(numbers[headers], available, "instances", end)
    return entries


def _lines(numbers: Numbers) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each line starts among the numbers, and how many it holds."""
    starts = np.flatnonzero(np.diff(numbers.lines, prepend=np.intc(0)))
    return starts, np.diff(starts, append=len(numbers))


def _check_triples(numbers: Numbers) -> None:
    starts, widths = _lines(numbers)
    if (widths != 3).any():
        line = (widths != 3).argmax()
        cause = f"expected three numbers, 'I J WEIGHT', found {widths[line]}"
        raise numbers.error(starts[line], cause)


def _entries(triples: Numbers, n: int, first: int, twice: bool) -> Entries:
    """`first` is the lowest index; `twice` doubles the entries off the diagonal."""
    rows = triples[0::3].integers("index", first, first + n - 1) - first
    columns = triples[1::3].integers("index", first, first + n - 1) - first
    _refuse_repeats(triples, np.minimum(rows, columns) * np.int64(n) + np.maximum(rows, columns))
    with np.errstate(over="ignore"):  # an infinite product is refused next
        weights = triples.values[2::3] * np.where(twice & (rows != columns), 2.0, 1.0)
    Numbers(triples.path, weights, triples.lines[2::3]).exact_total()
    return Entries(n, rows, columns, weights)


def _refuse_repeats(triples: Numbers, pairs: NDArray[np.int64]) -> None:
    """A repeat could add to the first entry, replace it or mirror it, and no format says which."""
    order = np.argsort(pairs, kind="stable")
    repeats = order[1:][np.diff(pairs[order]) == 0]
    if len(repeats):
        repeat = repeats.min()
        earlier = triples.lines[3 * (pairs == pairs[repeat]).argmax()]
        i, j = triples.values[3 * repeat : 3 * repeat + 2]
        cause = (
            f"the pair {i:.0f} {j:.0f} is already on line {earlier}; "
            "list each pair once, so only one triangle of a symmetric matrix"
        )
        raise triples.error(3 * repeat, cause)
