"""Turns what callers write into read-only float64 copies, or says what is wrong with it."""

from __future__ import annotations

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike

from tdref.arrays import Array, Vector
from tdref.processes.matrices import (
    DenseOrSparse,
    MatrixLike,
    entries,
    require_memory,
    scale_rows,
    stored,
)

_WRITTEN_OUT = 1e-9  # allows for probabilities typed with ten digits
_DENSE_COPIES = 4  # the caller's, ours, and the working space of a solve


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def real_array(name: str, value: MatrixLike, *shapes: tuple[int, ...]) -> Array:
    """A finite array with one of the shapes, if any are given."""
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "biufO" or value is None:
            raise TypeError(f"it holds {'None' if value is None else given.dtype}")
        require_memory(
            _DENSE_COPIES * given.size,
            f"working with {name} as a dense array of shape {given.shape}",
            "Pass it as a scipy.sparse.csr_array, which stays sparse, or use fewer states.",
        )
        array = np.array(given, dtype=np.float64, order="C")
    except MemoryError:
        raise
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} is not an array of real numbers ({error}). "
            "Pass a NumPy array, or lists of numbers with rows of equal length."
        ) from None
    if shapes:
        require_shape(name, array, *shapes)
    if not np.isfinite(array).all():
        _reject_non_finite(name, array)
    return read_only(array)


def real_matrix(name: str, value: MatrixLike) -> DenseOrSparse:
    """As `real_array`, except that a sparse matrix stays sparse."""
    if not hasattr(value, "tocsr"):
        return real_array(name, value)
    given = value.tocsr()
    if given.ndim != 2 or given.dtype.kind == "c":
        return real_array(name, given.toarray())
    matrix = scipy.sparse.csr_array(given, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not np.isfinite(matrix.data).all():
        _reject_non_finite(name, matrix)
    read_only(matrix.data)
    return matrix


def require_shape(name: str, array: DenseOrSparse, *shapes: tuple[int, ...]) -> None:
    if array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise ValueError(
            f"{name} has shape {array.shape}, which does not fit the other arguments. "
            f"Pass an array of shape {wanted}."
        )


def require_non_negative(name: str, array: DenseOrSparse) -> None:
    if stored(array).min(initial=0.0) < 0:
        entry = _describe(name, array, int(np.argmax(stored(array) < 0)))
        raise ValueError(
            f"{entry}, but a probability cannot be negative. Pass numbers from 0 to 1."
        )


def distribution(name: str, value: ArrayLike, *shape: int) -> Array:
    """Probabilities that sum to 1 along the last axis."""
    array = real_array(name, value, shape)
    require_non_negative(name, array)
    total = array.sum(axis=-1)
    wrong = _first_not_one(total, shape[-1], array)
    if wrong is not None:
        what = f"row {wrong} of {name}" if total.ndim else name
        raise ValueError(f"{what} sums to {total.flat[wrong]:.12g}, not 1. Divide it by its sum.")
    return read_only(array / total[..., None])


def start_distribution(start: ArrayLike | None, n: int) -> Vector:
    """The distribution of the first state: uniform unless given."""
    return read_only(np.full(n, 1 / n)) if start is None else distribution("start", start, n)


def stochastic(P: DenseOrSparse, termination: ArrayLike | None) -> tuple[DenseOrSparse, Array]:
    """P and the chances of termination, with each row's rounding error divided out."""
    rows = P.shape[:-1]
    ends = np.zeros(rows) if termination is None else real_array("termination", termination, rows)
    require_non_negative("P", P)
    require_non_negative("termination", ends)
    total = P @ np.ones(P.shape[-1]) + ends
    terms = P.shape[-1] if isinstance(P, np.ndarray) else int(np.diff(P.indptr).max())
    wrong = _first_not_one(total, terms, stored(P), ends)
    if wrong is not None:
        row = ", ".join(map(str, np.unravel_index(wrong, rows)))
        if termination is not None:
            subject, remedy = "P plus its termination", "Make the two add up to 1."
        elif total.flat[wrong] < 1:
            subject, remedy = "P", "If episodes end there, pass termination=[...]."
        else:
            subject, remedy = "P", "Divide each row by its sum; rows are the states being left."
        raise ValueError(
            f"row {row} of {subject} sums to {total.flat[wrong]:.12g}, not 1. {remedy}"
        )
    if np.abs(total - 1).max() > _rounding(np.float64, terms):
        P = P / total[..., None] if isinstance(P, np.ndarray) else scale_rows(1 / total, P)
        ends = ends / total
        read_only(stored(P))
    return P, read_only(ends)


def _rounding(precision: type[np.floating], terms: int) -> float:
    """How far from 1 rounding leaves a sum of so many probabilities."""
    return float(np.finfo(precision).eps) * (2 + math.sqrt(terms))


def _first_not_one(total: Array, terms: int, *parts: Array) -> int | None:
    """The first sum that misses 1 by more than the precision of its parts explains."""
    miss = np.abs(total - 1)
    if miss.max() <= _WRITTEN_OUT:
        return None
    with np.errstate(over="ignore"):
        single = any(part.any() and (part.astype(np.float32) == part).all() for part in parts)
    wrong = miss > (_rounding(np.float32, terms) if single else _WRITTEN_OUT)
    return int(wrong.argmax()) if wrong.any() else None


def _reject_non_finite(name: str, array: DenseOrSparse) -> None:
    entry = _describe(name, array, int(np.argmin(np.isfinite(stored(array)))))
    raise ValueError(f"{entry}. Replace every NaN and infinity with a finite number.")


def _describe(name: str, array: DenseOrSparse, position: int) -> str:
    if isinstance(array, np.ndarray):
        index = np.unravel_index(position, array.shape)
    else:
        index = tuple(axis[position] for axis in entries(array)[:2])
    return f"{name}[{', '.join(map(str, index))}] is {stored(array).flat[position]:g}"
