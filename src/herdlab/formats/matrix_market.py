"""Matrix Market files. SciPy parses them, after checks for the faults that it would overlook."""

import io
import re
from typing import Any

import numpy as np

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.limits import MAX_TERMS, refusal
from herdlab.formats.scanner import Scanner, quote

BANNER = "%%matrixmarket"
LAYOUT = "'%%MatrixMarket matrix coordinate|array real|integer|pattern general|symmetric'"
NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?"
COMMENT = re.compile(r"%.*")


def read_matrix(scanner: Scanner) -> Any:
    from scipy.io import mmread

    banner = " ".join(scanner.words).replace("integer", "real")  # or SciPy reads 1.5 as 1
    kinds = "(coordinate real|coordinate pattern|array real) (general|symmetric)"
    if not (match := re.fullmatch(f"{BANNER} matrix {kinds}", banner)):
        raise scanner.unexpected(LAYOUT)
    layout, symmetry = match.groups()
    rest = COMMENT.sub("", scanner.rest())
    for unreadable in "\t", "\N{NO-BREAK SPACE}", " +":  # SciPy does not accept these
        rest = rest.replace(unreadable, " ")
    header, _, body = rest.lstrip().partition("\n")
    line = scanner.line + 1 + rest.count("\n", 0, len(rest) - len(rest.lstrip()))

    sizes = scanner.numbers(header, line)
    if len(sizes) != (2 if "array" in layout else 3) or sizes.values[0] != sizes.values[1]:
        cause = f"expected the sizes of a square matrix, found {quote(header)}"
        raise refusal(scanner.path, cause, line)
    n = sizes.count(0, "row", 1, MAX_VARIABLES)
    whole = n * n if symmetry == "general" else n * (n + 1) // 2
    declared = whole if "array" in layout else sizes.count(2, "entry", 0, MAX_TERMS)
    width = {"coordinate real": 3, "coordinate pattern": 2, "array real": 1}[layout]
    _check_lines(scanner, body, line, width, declared)

    counts = f"{n} {n}" if "array" in layout else f"{n} {n} {declared}"
    text = f"%%MatrixMarket matrix {layout} {symmetry}\n{counts}\n{body}\n"
    try:
        matrix = mmread(io.BytesIO(text.encode()), spmatrix=False)
    except (ValueError, OverflowError) as error:
        place, cause = re.findall(r"(?:Line (\d+): )?(.*)", str(error))[0]
        raise refusal(scanner.path, cause.rstrip(".").lower(), line + int(place or 2) - 2) from None
    if "coordinate" in layout and matrix.tocsr().nnz < matrix.nnz:
        pairs, repeats = np.unique(np.stack(matrix.coords, axis=1) + 1, axis=0, return_counts=True)
        cause = "the entry {} {} is listed twice; a symmetric file lists one triangle only"
        raise refusal(scanner.path, cause.format(*pairs[repeats.argmax()]), line)
    return matrix


def _check_lines(scanner: Scanner, body: str, header: int, width: int, declared: int) -> None:
    """SciPy ignores what follows a line's last number, so that 1,5 would pass for 1."""
    row = " ++".join([r"\d++"] * min(width // 2 * 2, 2) + [NUMBER] * (width % 2))
    if wrong := re.search(rf"^(?! *+(?:{row} *+)?$).+", body, re.MULTILINE | re.ASCII):
        layout = {1: "'VALUE'", 2: "'I J'", 3: "'I J VALUE'"}[width]
        line = header + 1 + body.count("\n", 0, wrong.start())
        raise refusal(scanner.path, f"expected {layout}, found {quote(wrong[0])}", line)
    if (found := sum(map(bool, map(str.strip, body.split("\n"))))) != declared:
        cause = f"found {found:,} entries where the header declares {declared:,}"
        raise refusal(scanner.path, cause + "; is the file truncated?" * (found < declared), header)
