"""NK landscapes as Pelikan's generator writes them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.limits import MAX_TERMS
from herdlab.formats.scanner import KEYWORD, Numbers, scan


class Landscape(NamedTuple):
    """Row i of `tables` is indexed by the bits of the distinct variables in row i of `sites`."""

    sites: NDArray[np.int32]  # the first is the most significant bit
    tables: NDArray[np.float64]
    optimum: float | None


def read_landscape(path: str | Path) -> Landscape:
    with scan(path) as scanner:
        if len(scanner.words) != 2:
            raise scanner.unexpected("the header 'N K'")
        header = scanner.header()
        n = header.count(0, "variable", 1, MAX_VARIABLES)
        width = header.count(1, "neighbour", 0, n - 1) + 1
        if n << width > MAX_TERMS:
            cause = f"{n:,} tables of 2^{width} values exceed the limit of {MAX_TERMS:,} values"
            raise header.error(0, cause)
        numbers, optimum = _split_optimum(scanner.body(["optimum:", "optimum"]))
        scanner.check_count(numbers, n * width + (n << width), "indices and values")

    indices, values = numbers[: n * width], numbers[n * width :]
    sites = indices.integers("index", 0, n - 1).reshape(n, width)
    repeats = (np.diff(np.sort(sites)) == 0).any(axis=1)
    indices[::width].refuse(repeats, "the table whose variables start here lists one twice")
    values.exact_total()
    return Landscape(sites, values.values.reshape(n, -1), optimum)


def _split_optimum(numbers: Numbers) -> tuple[Numbers, float | None]:
    misplaced = numbers.values == KEYWORD
    if not misplaced.any():
        return numbers, None
    misplaced[-2:-1] = False
    numbers.refuse(misplaced, "'Optimum:' must be followed by one number, which ends the file")
    return numbers[:-2], float(numbers.values[-1])
