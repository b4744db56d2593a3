"""Matrices, dense or sparse, as the entries of a quadratic form or the edges of a graph.

SciPy is imported on first use, so that lists of entries do not wait for it.
"""

import hashlib
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, PlainSerializer

from herdlab.core.limits import MAX_VARIABLES
from herdlab.formats.entries import Entries
from herdlab.formats.limits import EXACT, MAX_TERMS, TOO_HEAVY

ROUNDING = 1e-12  # of the largest weight: mirrored weights that differ by less are equal


def form_entries(matrix: Any) -> Entries:
    """The entries of x'Qx, on or above the diagonal."""
    from scipy import sparse

    q = _square(matrix)
    return _entries(sparse.triu(q, format="csr") + sparse.tril(q, -1).T)


def graph_entries(matrix: Any) -> Entries:
    """The edges of an adjacency matrix that is symmetric, or else holds no edge twice."""
    from scipy import sparse

    w = _square(matrix)
    upper, lower = sparse.triu(w, 1, format="csr"), sparse.tril(w, -1).T.tocsr()
    if not upper.astype(bool).multiply(lower.astype(bool)).nnz:
        return _entries(upper + lower)
    gaps = abs(upper - lower).tocoo()
    if gaps.max() > ROUNDING * abs(upper).max():
        i, j = (int(indices[gaps.data.argmax()]) for indices in gaps.coords)
        raise ValueError(
            f"the weight between vertices {i} and {j}, counted from 0, is {w[i, j]:.15g} one way "
            f"and {w[j, i]:.15g} the other; give a symmetric matrix, or one triangle"
        )
    return _entries((upper + lower) / 2)


def _square(matrix: Any) -> Any:
    """A sparse copy of the matrix, in float64."""
    from scipy import sparse

    if not sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
            matrix = matrix.astype(float) if matrix.dtype.kind in "OU" else matrix
        except (TypeError, ValueError, OverflowError):
            raise ValueError("should be rows of numbers, or a SciPy sparse matrix") from None
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1] or not 1 <= shape[0] <= MAX_VARIABLES:
        raise ValueError(
            f"should be square, with 1 to {MAX_VARIABLES:,} rows, not of shape {shape}"
        )
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"should hold real numbers, not {matrix.dtype.name}")
    if (matrix.nnz if sparse.issparse(matrix) else np.count_nonzero(matrix)) > 2 * MAX_TERMS:
        raise ValueError(f"has more than the limit of {2 * MAX_TERMS:,} entries")
    square = sparse.csr_array(matrix.astype(float))
    if not np.isfinite(square.data).all():
        listed = square.tocoo()
        k = np.isfinite(listed.data).argmin()
        raise ValueError(f"the entry [{listed.row[k]}, {listed.col[k]}] is {listed.data[k]}")
    return square


def _entries(triangle: Any) -> Entries:
    listed = triangle.tocoo()
    if np.minimum(np.abs(listed.data), EXACT).sum() >= EXACT:
        raise ValueError(TOO_HEAVY)
    rows, columns = (indices.astype(np.int32) for indices in listed.coords)
    return Entries(listed.shape[0], rows, columns, listed.data)


def _checksum(entries: Entries) -> str:
    contents = b"".join(np.asarray(part).tobytes() for part in entries)
    return f"sha256:{hashlib.sha256(contents).hexdigest()}"


# Types for parameters that take a matrix. They keep its Entries, and results record a checksum.
_RECORDED = PlainSerializer(_checksum, when_used="json")
FormMatrix = Annotated[Any, AfterValidator(form_entries), _RECORDED]
GraphMatrix = Annotated[Any, AfterValidator(graph_entries), _RECORDED]
