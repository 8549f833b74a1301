"""The few operations that are spelt differently for dense and for sparse matrices."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike

from tdref.arrays import Array, Indices, Matrix, Vector

if TYPE_CHECKING:
    from scipy.sparse import csr_array, sparray, spmatrix

Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
DenseOrSparse: TypeAlias = "Matrix | Sparse"
MatrixLike: TypeAlias = "ArrayLike | sparray[np.float64, tuple[int, int]] | spmatrix[np.float64]"

_ASSUMED_MEMORY = 16 * 2**30  # where the system does not tell


def dense(matrix: DenseOrSparse) -> Matrix:
    """The matrix as a NumPy array."""
    if isinstance(matrix, np.ndarray):
        return matrix
    require_memory(
        matrix.shape[0] * matrix.shape[1],
        f"a dense {matrix.shape[0]:,} by {matrix.shape[1]:,} matrix",
        "Use fewer states or features.",
    )
    return matrix.toarray()


def stored(matrix: DenseOrSparse) -> Array:
    """The numbers that the matrix holds in memory."""
    return matrix if isinstance(matrix, np.ndarray) else matrix.data


def entries(matrix: DenseOrSparse) -> tuple[Indices, Indices, Vector]:
    """The row, column and value of each non-zero entry, row by row."""
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        return rows, columns, matrix[rows, columns]
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return rows, matrix.indices.astype(np.intp), matrix.data


def times(left: DenseOrSparse, right: Array) -> Array:
    """left · right."""
    return np.asarray(left @ right)


def cross(left: DenseOrSparse, right: DenseOrSparse) -> Array:
    """leftᵀ · right, as a NumPy array."""
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return np.asarray(left.T @ right)
    return dense((left.T @ right).tocsr())


def scale_rows(factors: Vector, matrix: DenseOrSparse) -> DenseOrSparse:
    """diag(factors) · matrix."""
    if isinstance(matrix, np.ndarray):
        return factors[:, None] * matrix
    scaled = matrix.copy()
    scaled.data *= np.repeat(factors, np.diff(matrix.indptr))
    return scaled


def submatrix(matrix: DenseOrSparse, states: Indices) -> DenseOrSparse:
    """The rows and columns of the given states, which are in increasing order."""
    return matrix if len(states) == matrix.shape[0] else matrix[states][:, states]


def assemble(
    rows: Indices, columns: Indices, values: Vector, n: int, sparse: bool
) -> DenseOrSparse:
    """The n×n matrix with these entries; repeated ones add up."""
    if sparse:
        return scipy.sparse.csr_array((values, (rows, columns)), shape=(n, n))
    return totals(rows * n + columns, values, n * n).reshape(n, n)


def totals(groups: Indices, values: Vector, n: int) -> Vector:
    """The sum of the values in each of n groups."""
    return np.bincount(groups, values, n).astype(np.float64, copy=False)


def require_memory(numbers: int, purpose: str, remedy: str) -> None:
    """Refuse work that needs more float64 numbers than the machine can hold."""
    if numbers < 2**24:
        return
    has_sysconf = hasattr(os, "sysconf")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if has_sysconf else 0
    memory = memory or _ASSUMED_MEMORY
    if 8 * numbers > memory:
        raise TooLargeError(
            f"{purpose} needs about {8 * numbers / 2**30:,.0f} GiB, "
            f"and this machine has {memory / 2**30:,.0f} GiB. {remedy}"
        )


class TooLargeError(MemoryError, ValueError):
    """A problem was refused, before any work, because it would not fit in memory."""
