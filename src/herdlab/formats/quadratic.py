"""The formats of QUBO matrices and of graphs, and which of them a file is in."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.entries import Entries, entries, triples
from herdlab.formats.limits import MAX_TERMS, InstanceError, refusal
from herdlab.formats.matrices import form_entries, graph_entries
from herdlab.formats.matrix_market import BANNER, read_matrix
from herdlab.formats.scanner import KEYWORD, Numbers, Scanner, scan

Readers = dict[str, Callable[[Scanner], Entries]]
VARTYPE = re.compile(r"vartype\s*[=:]\s*(\w+)")  # in dimod's opening comment


def read_qubo(path: str | Path, format: str = "auto", instance: int | None = None) -> Entries:
    """Entries whose objective is the sum of weight·x[row]·x[column]. Instances count from 1."""
    with scan(path) as scanner:
        if format != "orlib":
            _chosen_instance(scanner, instance, available=1)
        readers = QUBO_READERS | {"orlib": partial(_orlib, instance=instance)}
        return _read(scanner, format, readers, default=None)


def read_graph(path: str | Path, format: str = "auto") -> Entries:
    """The edges of a graph, less its loops, which no cut contains."""
    with scan(path) as scanner:
        n, rows, columns, weights = _read(scanner, format, GRAPH_READERS, default="rudy")
    proper = rows != columns
    return Entries(n, rows[proper], columns[proper], weights[proper])


def _read(scanner: Scanner, format: str, readers: Readers, default: str | None) -> Entries:
    if format not in ("auto", *readers):
        raise refusal(scanner.path, f"unknown format {format!r}; use {', '.join(readers)}")
    if (announced := _announced_format(scanner)) in readers:
        if format not in ("auto", announced):
            cause = f"the file says that its format is {announced}, not {format}; leave format out"
            raise refusal(scanner.path, cause, scanner.line)
        return readers[announced](scanner)
    chosen = default if format == "auto" else format
    try:
        if chosen is None:
            cause = "the file does not say what its format is, so give `format`"
            raise refusal(scanner.path, cause, scanner.line)
        return readers[chosen](scanner)
    except InstanceError as error:
        fitting = [name for name in readers if name != chosen and _fits(scanner, name)]
        hint = f" (is the format {' or '.join(fitting)}?)" if fitting else ""
        raise InstanceError(f"{error}{hint}") from None


def _announced_format(scanner: Scanner) -> str:
    """The format that the file's first line or opening comment names, or "" if none."""
    match scanner.words:
        case ["p", "qubo", *_]:
            return "qbsolv"
        case ["p", "edge" | "edges" | "col", *_]:
            return "dimacs"
        case ["0"]:
            return "ioh"
        case [first, *_] if first == BANNER:
            return "matrix_market"
    return "coo" if VARTYPE.search(scanner.comments) else ""


def _fits(scanner: Scanner, format: str) -> bool:
    try:
        (QUBO_READERS | GRAPH_READERS)[format](scanner.rewound())
    except InstanceError:
        return False
    return True


def _chosen_instance(scanner: Scanner, instance: int | None, available: int) -> int:
    """The number of the instance to read, if the file has it."""
    if instance is None and available > 1:
        cause = f"the file holds {available:,} instances; choose one with `instance`, from 1"
        raise refusal(scanner.path, cause, scanner.line)
    if instance is not None and instance not in range(1, available + 1):
        cause = f"instance {instance!r} is outside the file's range, 1 to {available:,}"
        raise refusal(scanner.path, cause, scanner.line)
    return instance or 1


def _header(scanner: Scanner, layout: str, skip: int = 0) -> Numbers:
    """The numbers of the first line, which has as many words as its `layout`."""
    if len(scanner.words) != len(layout.split()):
        raise scanner.unexpected(f"the header {layout!r}")
    return scanner.header(skip)


def _sizes(header: Numbers) -> tuple[int, int]:
    return header.count(0, "variable", 1, MAX_VARIABLES), header.count(1, "entry", 0, MAX_TERMS)


def _biqmac(scanner: Scanner) -> Entries:
    n, declared = _sizes(_header(scanner, "VARIABLES ENTRIES"))
    numbers = triples(scanner.body())
    scanner.check_count(numbers[::3], declared, "entries")
    return entries(numbers, n, first=1, twice=True)


def _qbsolv(scanner: Scanner) -> Entries:
    header = _header(scanner, "p qubo TOPOLOGY VARIABLES NODES COUPLERS", skip=3)
    if scanner.words[:2] != ["p", "qubo"]:
        raise scanner.unexpected("'p qubo'")
    n = header.count(0, "variable", 1, MAX_VARIABLES)
    nodes, couplers = header.count(1, "node", 0, n), header.count(2, "coupler", 0, MAX_TERMS)
    numbers = triples(scanner.body())
    diagonal = numbers.values[::3] == numbers.values[1::3]
    scanner.check_count(numbers[::3][diagonal], nodes, "nodes")
    scanner.check_count(numbers[::3][~diagonal], couplers, "couplers")
    return entries(numbers, n, first=0)


def _orlib(scanner: Scanner, instance: int | None = 1) -> Entries:
    available = _header(scanner, "INSTANCES").count(0, "instance", 1, MAX_TERMS)
    chosen = _chosen_instance(scanner, instance, available)
    numbers = scanner.body()
    # Every instance's count is checked: if one is wrong, the others may be misread too.
    starts, widths = numbers.rows()
    headers = starts[widths == 2]
    if not len(numbers) or widths[0] != 2:
        cause = "the instance count must be followed by a header, 'VARIABLES ENTRIES'"
        raise refusal(scanner.path, cause, scanner.line)
    for number, (start, stop) in enumerate(pairwise([*headers, len(numbers)]), 1):
        n, declared = _sizes(numbers[start:stop])
        listed = triples(numbers[start + 2 : stop])
        end = int(numbers.lines[min(stop, len(numbers) - 1)])
        scanner.check_count(listed[::3], declared, f"entries in instance {number}", end)
        if number == chosen:
            result = entries(listed, n, first=1, twice=True)
    scanner.check_count(numbers[headers], available, "instances", end)
    return result


def _coo(scanner: Scanner) -> Entries:
    if (vartype := VARTYPE.search(scanner.comments)) and vartype[1] != "binary":
        cause = "the model is not on bits; save it after change_vartype('BINARY')"
        raise refusal(scanner.path, cause, scanner.line)
    if len(scanner.words) != 3:
        raise scanner.unexpected("three numbers, 'I J WEIGHT'")
    return entries(triples(scanner.body(header=False)), None, first=0)


def _dense(scanner: Scanner) -> Entries:
    n, numbers = len(scanner.words), scanner.body(header=False)
    starts, widths = numbers.rows()
    if (widths != n).any():
        row = (widths != n).argmax()
        raise numbers.error(starts[row], f"the row has {widths[row]} numbers, and the first {n}")
    if len(starts) != n:
        raise numbers.error(-1, f"found {len(starts):,} rows of {n:,} numbers, which is no square")
    numbers.exact_total()
    return form_entries(numbers.values.reshape(n, n))


def _matrix_market(scanner: Scanner, to_entries: Callable[[Any], Entries]) -> Entries:
    matrix = read_matrix(scanner)
    try:
        return to_entries(matrix)
    except ValueError as error:
        raise refusal(scanner.path, str(error), scanner.line) from None


def _rudy(scanner: Scanner) -> Entries:
    n, declared = _sizes(_header(scanner, "VERTICES EDGES"))
    numbers = triples(scanner.body(), optional_weights=True)
    scanner.check_count(numbers[::3], declared, "edges")
    return entries(numbers, n, first=1)


def _dimacs(scanner: Scanner) -> Entries:
    if _announced_format(scanner) != "dimacs":
        raise scanner.unexpected("the header 'p edge VERTICES EDGES'")
    n, declared = _sizes(_header(scanner, "p edge VERTICES EDGES", skip=2))
    numbers = scanner.body(["e"])
    opens_line = np.zeros(len(numbers), bool)
    opens_line[numbers.rows()[0]] = True
    numbers.refuse(opens_line != (numbers.values == KEYWORD), "expected a line 'e I J [WEIGHT]'")
    listed = triples(numbers[~opens_line], optional_weights=True)
    scanner.check_count(listed[::3], declared, "edges")
    return entries(listed, n, first=1)


def _edges(scanner: Scanner, header: bool = False) -> Entries:
    if header and scanner.words != ["0"]:
        raise scanner.unexpected("the first line '0'")
    numbers = triples(scanner.body(header=header), optional_weights=True)
    if not len(numbers):
        raise refusal(scanner.path, "the file holds no edges", scanner.line)
    ends = numbers.values.reshape(-1, 3)[:, :2]
    if len(scanner.words) == 2 and ends[0, 1] == len(ends) - 1 > 0 and ends[0, 0] >= ends[1:].max():
        cause = "this edge could also count the vertices and the other edges; move it further down"
        raise refusal(scanner.path, cause, scanner.line)
    return entries(numbers, None, first=int(ends.all()))


QUBO_READERS: Readers = {
    "orlib": _orlib,
    "biqmac": _biqmac,
    "mqlib": _biqmac,
    "qbsolv": _qbsolv,
    "coo": _coo,
    "dense": _dense,
    "matrix_market": partial(_matrix_market, to_entries=form_entries),
}
GRAPH_READERS: Readers = {
    "rudy": _rudy,
    "edges": _edges,
    "dimacs": _dimacs,
    "ioh": partial(_edges, header=True),
    "matrix_market": partial(_matrix_market, to_entries=graph_entries),
}
