"""The few operations that every rule is written in.

They take one run, with vectors (d,) and plain numbers, or many at once, with vectors (runs, d) and
numbers as (runs, 1) columns; the annotations describe one run. Features may be sparse.
`tdref.simulation.compiled` gives each operation a Numba overload.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numpy as np

from tdref.approximators import Approximator, SparseVector
from tdref.arrays import Indices, Matrix, Vector

T = TypeVar("T")


class SparseRows(NamedTuple):
    """A sparse vector for each of many runs: x[runs, indices] = values."""

    runs: Indices
    indices: Indices
    values: Vector


Features = Vector | SparseVector | SparseRows


def dot(w: Vector, x: Features) -> float:
    """w·x"""
    if isinstance(x, SparseRows):
        sums = np.bincount(x.runs, w[x.runs, x.indices] * x.values, len(w))
    elif w.ndim == 1:
        return float(x.dot(w))
    else:
        sums = np.vecdot(w, x)
    return cast("float", sums[:, None])


def add(w: Vector, a: float, x: Features) -> None:
    """w ← w + a·x"""
    if isinstance(x, np.ndarray):
        w += a * x
    elif isinstance(x, SparseVector):
        w[x.indices] += a * x.values
    else:
        w[x.runs, x.indices] += np.broadcast_to(a, (len(w), 1))[x.runs, 0] * x.values


def add_both(w: Vector, a: float, x: Features, b: float, y: Features) -> None:
    """w ← w + a·x + b·y"""
    add(w, a, x)
    add(w, b, y)


def scale_add(z: Vector, c: float, a: float, x: Features) -> None:
    """z ← c·z + a·x"""
    z *= c
    add(z, a, x)


def clear(z: Vector, where: bool) -> None:
    """z ← 0, in the runs where the flag is set"""
    if z.size:
        np.copyto(z, 0.0, where=where)


def add_outer(A: Matrix, a: float, x: Features, z: Vector) -> None:
    """A ← A + a·x·zᵀ"""
    if isinstance(x, SparseRows):
        A[x.runs, x.indices] += x.values[:, None] * (a * z)[x.runs]
    elif isinstance(x, SparseVector):
        A[x.indices] += x.values[:, None] * (a * z)
    else:
        A += x[..., :, None] * (a * z)[..., None, :]


def add_outer_both(A: Matrix, a: float, x: Features, b: float, y: Features, z: Vector) -> None:
    """A ← A + (a·x + b·y)zᵀ"""
    if isinstance(x, np.ndarray) and isinstance(y, np.ndarray):
        add_outer(A, 1.0, a * x + b * y, z)
    else:
        add_outer(A, a, x, z)
        add_outer(A, b, y, z)


def sweep(A: Matrix, right: Vector, left: Vector, z: Vector, u: Vector, spare: Vector) -> None:
    """A ← A − right·leftᵀ; then right ← Az and left ← Aᵀu. Compiled, it is one pass over A."""
    add_outer(A, -1.0, right, left)
    right[...] = (A @ z[..., :, None])[..., 0]
    left[...] = (u[..., None, :] @ A)[..., 0, :]


def choose(condition: bool, yes: T, no: T) -> T:
    """`yes` where the condition holds, otherwise `no`"""
    if isinstance(condition, np.ndarray):
        return np.where(condition, yes, no)
    return yes if condition else no


def values(v: Approximator | None, w: Vector, x: Vector, y: Vector) -> tuple[float, float]:
    """v̂(x; w) and v̂(y; w)"""
    if v is None:
        return dot(w, x), dot(w, y)
    return float(_call(v.value, w, x)), float(_call(v.value, w, y))


def gradient(v: Approximator | None, w: Vector, x: Vector) -> Vector:
    """∇v̂(x; w). An approximator's is copied, in case it shares memory with w or the last one."""
    return x if v is None else np.array(_call(v.gradient, w, x), np.float64)


def _call(function: Callable[[Vector, Vector], T], w: Vector, x: Vector) -> T | float:
    """Python's `math` raises where NumPy would overflow. Either way, the run has diverged."""
    try:
        return function(w, x)
    except (OverflowError, ValueError) as error:
        if isinstance(error, ValueError) and np.isfinite(w).all():
            raise
        return np.nan
