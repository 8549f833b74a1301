"""The few vector operations that every rule is written in.

A vector is (d,) with plain numbers for scalars, or (runs, d) with (runs, 1) columns for scalars.
Features may be sparse. `tdref.simulation.compiled` gives each operation a Numba overload.
"""

import numpy as np

from tdref.approximators import Approximator
from tdref.approximators.sparse import SparseVector
from tdref.arrays import Matrix, Vector


def dot(w: Vector, x: Vector | SparseVector) -> float:
    """w·x"""
    if w.ndim == 1:
        return float(x.dot(w))
    return np.vecdot(w, x)[:, None]  # type: ignore[no-any-return]


def add(w: Vector, a: float, x: Vector | SparseVector) -> None:
    """w ← w + a·x"""
    if isinstance(x, SparseVector):
        w[x.indices] += a * x.values
    else:
        w += a * x


def scale_add(z: Vector, c: float, a: float, x: Vector) -> None:
    """z ← c·z + a·x"""
    z *= c
    add(z, a, x)


def clear(z: Vector, where: bool) -> None:
    """z ← 0, in the runs where the flag is set"""
    np.copyto(z, 0.0, where=where)


def add_outer(A: Matrix, u: Vector, a: float, x: Vector) -> None:
    """A ← A + u(a·x)ᵀ"""
    A += u[..., :, None] * (a * np.asarray(x))[..., None, :]


def value(v: Approximator | None, w: Vector, x: Vector) -> float:
    """v̂(x; w)"""
    return dot(w, x) if v is None else v.value(w, x)


def gradient(v: Approximator | None, w: Vector, x: Vector) -> Vector:
    """∇v̂(x; w)"""
    return x if v is None else v.gradient(w, x)


def times(A: Matrix, x: Vector) -> Vector:
    """A·x"""
    return np.vecdot(A, np.asarray(x)[..., None, :])  # type: ignore[no-any-return]
