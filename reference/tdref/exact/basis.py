"""A well-conditioned basis for the values that the features can represent."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy

from tdref.arrays import Array, Matrix, Vector
from tdref.processes import validation
from tdref.processes.matrices import (
    DenseOrSparse,
    MatrixLike,
    cross,
    dense,
    require_memory,
    scale_rows,
    times,
)

RANK_CUTOFF = 1e-12
"""Columns scaled to unit norm count as dependent below this relative singular value."""

_WELL_CONDITIONED = 1e-2  # least eigenvalue of the scaled XᵀDX at which X itself will serve


def feature_matrix(features: MatrixLike, n_states: int) -> DenseOrSparse:
    """Validated (n, d) features, dense or sparse as given; a vector is one feature."""
    X = validation.real_matrix("features", features)
    if isinstance(X, np.ndarray) and X.ndim == 1:
        X = X[:, None]
    if X.ndim != 2 or X.shape[0] != n_states or not X.shape[1]:
        raise ValueError(
            f"features has shape {X.shape}, but the process has {n_states} states. Pass an array "
            f"of shape ({n_states}, d): a row for each non-terminal state."
        )
    return X


@dataclass(frozen=True, eq=False)
class Basis:
    """Φ = XT has independent, nearly μ-orthonormal columns that span those of X where μ > 0.

    Work is done on coordinates c in this basis and mapped back by w = Tc, because forming XᵀDX or
    A would square the condition number of X.
    """

    functions: DenseOrSparse  # Φ, (n, k)
    weighted: DenseOrSparse  # DΦ
    gram: Matrix  # ΦᵀDΦ
    to_weights: Matrix  # T, (d, k), with columns in the span of the weighted states' features
    unseen: Matrix  # (d, d − k): weights that change no value where μ > 0

    @property
    def rank(self) -> int:
        return len(self.gram)

    def inner(self, values: DenseOrSparse) -> Array:
        """ΦᵀD·values."""
        return cross(self.weighted, values)

    def project(self, values: DenseOrSparse) -> Array:
        """The coordinates of Π·values."""
        return np.linalg.solve(self.gram, self.inner(values)).astype(np.float64, copy=False)


def basis_of(X: DenseOrSparse, mu: Vector) -> Basis:
    d = X.shape[1]
    require_memory(12 * d * d, f"solving for {d:,} features", "Use fewer features.")
    weighted = scale_rows(np.sqrt(mu), X)
    size = column_sizes(weighted)
    used = size > 0
    size[~used] = 1
    weighted = _scale_columns(weighted, 1 / size)
    gram = cross(weighted, weighted)
    norm = np.where(used, np.sqrt(gram.diagonal()), 1.0)
    gram, size = (gram / norm / norm[:, None])[used][:, used], size * norm
    if exceeds(gram, _WELL_CONDITIONED):
        axes, functions = np.diag(1 / size), _scale_columns(X, 1 / size)
        functions = functions if used.all() else functions[:, used]
        return Basis(functions, scale_rows(mu, functions), gram, axes[:, used], axes[:, ~used])
    require_memory(5 * len(mu) * d, "orthogonalising the features", "Drop the dependent ones.")
    _, singular, directions = np.linalg.svd(np.linalg.qr(dense(weighted) / norm, mode="r"))
    rank = int(np.count_nonzero(singular > RANK_CUTOFF * singular[0]))
    unseen = null_weights(directions[rank:].T, size, singular[0] / singular[rank - 1])
    to_weights = shortest(directions[:rank].T / singular[:rank] / size[:, None], unseen)
    functions = times(X, to_weights)
    weighted = scale_rows(mu, functions)
    return Basis(functions, weighted, cross(weighted, functions), to_weights, unseen)


def null_weights(scaled: Matrix, size: Vector, condition: float) -> Matrix:
    """Independent null vectors of X, from orthonormal ones of X with columns divided by `size`.

    Undoing the scaling would magnify the rounding error at a small column until it looked like a
    dependence. In echelon form, pivoting on the small columns, that error stands alone in its
    entries, and is set to zero.
    """
    noise = min(64 * np.finfo(np.float64).eps * condition, 1e-6)
    vectors = scaled.T.copy()
    for i, vector in enumerate(vectors):
        vector[np.abs(vector) < noise * np.abs(vector).max()] = 0
        safe = np.abs(vector) >= np.abs(vector).max() / 8
        pivot = (safe * np.abs(vector) / size).argmax()
        vector /= vector[pivot]
        others = np.flatnonzero(vectors[:, pivot])
        others = others[others != i]
        vectors[others] -= np.outer(vectors[others, pivot], vector)
    vectors[np.abs(vectors) < noise * np.abs(vectors).max(axis=1, keepdims=True, initial=0)] = 0
    return vectors.T / size[:, None]


def shortest(w: Array, free: Matrix) -> Array:
    """The vector of least norm among w + free·z."""
    if not free.size:
        return w
    free = free / np.abs(free).max(axis=0)
    for _ in range(2):  # the second pass removes the rounding error of the first
        w = w - free @ np.linalg.lstsq(free, w, rcond=1e-300)[0]
    return w


def exceeds(symmetric: Matrix, least: float) -> bool:
    """Whether every eigenvalue is above `least`."""
    try:
        np.linalg.cholesky(symmetric - least * np.eye(len(symmetric)))
    except np.linalg.LinAlgError:
        return False
    return True


def column_sizes(X: DenseOrSparse) -> Vector:
    """The largest magnitude in each column: unlike the norm, it cannot overflow."""
    largest = np.zeros(X.shape[1])
    if isinstance(X, np.ndarray):
        return np.abs(X).max(axis=0, out=largest)
    np.maximum.at(largest, X.indices, np.abs(X.data))
    return largest


def _scale_columns(X: DenseOrSparse, factors: Vector) -> DenseOrSparse:
    if isinstance(X, np.ndarray):
        return X * factors
    return scipy.sparse.csr_array((X.data * factors[X.indices], X.indices, X.indptr), shape=X.shape)
