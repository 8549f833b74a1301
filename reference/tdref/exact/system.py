"""The fixed-point equation Aw = b: its solutions, and whether they attract."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdref.arrays import Matrix, Vector
from tdref.exact.basis import RANK_CUTOFF, Basis, column_sizes, exceeds, shortest
from tdref.processes import UncertifiedError
from tdref.processes.matrices import DenseOrSparse, times

_ROUNDING = 64 * float(np.finfo(np.float64).eps)
_LONG_HORIZON = 1e5
_SETTLED = 1e-6  # a correction this small leaves an error far smaller still


class NoFixedPointError(ValueError):
    """A is singular and b lies outside its range, so the weights drift for ever."""


@dataclass(frozen=True, eq=False)
class System:
    """Aw = b, held in a well-conditioned basis."""

    X: DenseOrSparse
    basis: Basis
    apply_m: Callable[[DenseOrSparse], DenseOrSparse]
    right: Vector  # Tᵀb
    definite: bool  # whether a theorem says that A is positive definite
    leaks: bool  # whether values at states with μ = 0 enter the equations

    def apply(self, values: DenseOrSparse) -> Matrix:
        """ΦᵀDM·values."""
        return self.basis.inner(self.apply_m(values))

    @cached_property
    def matrix(self) -> Matrix:
        """TᵀAT."""
        return self.apply(self.basis.functions)

    @cached_property
    def coupling(self) -> Matrix:
        """TᵀAN: the effect of the weights N that only change values where μ = 0."""
        unseen = self.basis.unseen
        if not self.leaks or not unseen.size:
            return np.zeros((self.basis.rank, unseen.shape[1]))
        values = times(self.X, unseen)
        values[np.abs(values) <= RANK_CUTOFF * (abs(self.X) @ np.abs(unseen))] = 0
        return self.apply(values)

    @cached_property
    def singular(self) -> bool:
        """Whether A is singular, to rounding, on the span of the weighted states' features."""
        if self.definite or not self.basis.rank:
            return False
        size = column_sizes(self.basis.functions)  # large for a function of the rare states
        values = np.linalg.svd(size[:, None] * self.matrix / size, compute_uv=False)
        return bool(values[-1] <= _ROUNDING * max(1.0, values[0]))

    def least_norm(self) -> Vector:
        """The shortest w with Aw = b."""
        T, N = self.basis.to_weights, self.basis.unseen
        if not self.coupling.any() and not self.singular:
            return T @ self._solve(self.right)
        size = np.abs(self.coupling).max(axis=0, initial=0.0)
        size[size == 0] = 1
        axes = np.hstack([T, N / size])
        left, values, right = np.linalg.svd(np.hstack([self.matrix, self.coupling / size]))
        rank = np.count_nonzero(values > _ROUNDING * max(1.0, values[0]))
        b = left.T @ self.right
        if np.linalg.norm(b[rank:]) > RANK_CUTOFF * np.linalg.norm(b):
            raise NoFixedPointError(
                "A is singular and Aw = b has no solution, so TD has no fixed point under this "
                "weighting. Change mu, gamma or the features; `stable`, `A` and `b` still exist."
            )
        return shortest(axes @ right[:rank].T @ (b[:rank] / values[:rank]), axes @ right[rank:].T)

    def limit_from(self, w0: Vector) -> Vector:
        """Where a stable expected update ends: it never changes the unseen part of w0."""
        T, N = self.basis.to_weights, self.basis.unseen
        size = np.abs(N).max(axis=0, initial=0.0)
        z = np.linalg.lstsq(N / size, w0, rcond=1e-300)[0] / size
        return times(T, self._solve(self.right - self.coupling @ z)) + times(N, z)

    def _solve(self, right: Vector) -> Vector:
        """(TᵀAT)⁻¹·right. A long horizon cancels digits in that matrix, which refining restores."""
        with suppress(np.linalg.LinAlgError):
            inverse = np.linalg.inv(self.matrix).astype(np.float64, copy=False)
            c = times(inverse, right)
            if not self.definite or np.abs(inverse).max(initial=0.0) < _LONG_HORIZON:
                return c
            for _ in range(50):
                values = times(self.basis.functions, c)[:, None]
                step = times(inverse, right - self.apply(values)[:, 0])
                c = c + step
                if np.abs(step).max() <= _SETTLED * max(np.abs(c).max(), np.abs(right).max()):
                    return c
        raise UncertifiedError(
            "the horizon is so long that A is singular in float64, and the fixed point cannot be "
            "computed. Use a smaller gamma, or shorter episodes."
        )

    @cached_property
    def loadings(self) -> Matrix:
        """C with X = ΦC wherever μ > 0."""
        return self.basis.project(self.X)

    @cached_property
    def eigenvalues(self) -> np.typing.NDArray[np.complex128]:
        """Those of A on the span of the weighted states' features, by increasing real part."""
        # With the largest scale first the matrix is graded, and small eigenvalues stay accurate.
        C = self.loadings
        axes, scale, _ = np.linalg.svd(
            C[:, np.argsort(-np.abs(C).max(axis=0, initial=0.0))], full_matrices=False
        )
        graded = scale[:, None] * (axes.T @ self.matrix @ axes) * scale
        return np.sort_complex(np.linalg.eigvals(graded))

    @cached_property
    def stable(self) -> bool:
        if self.definite or self.singular:
            return self.definite
        if exceeds(self.matrix + self.matrix.T, RANK_CUTOFF):
            return True
        return bool((self.eigenvalues.real > RANK_CUTOFF * np.abs(self.eigenvalues)).all())
