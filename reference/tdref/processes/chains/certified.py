"""Sparse solves whose error is bounded, by iterative refinement.

A small residual alone proves nothing: error ≤ residual × horizon, and the horizon, the expected
number of steps before leaving, can be 10¹¹. So it is bounded too, and the residual is kept in a
form whose rounding is like a change in the last digits of the probabilities.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
import scipy

from tdref.arrays import Array, Vector
from tdref.processes.chains.approximate import Methods
from tdref.processes.matrices import Sparse, entries, totals

TOLERANCE = 1e-10
"""The certified relative error: in the maximum norm for values, and the 1-norm for visits."""

_SHORT_HORIZON = 1e5  # up to here the bound 1/min(leaving) is cheaper than solving for a better one


class UncertifiedError(ArithmeticError, ValueError):
    """No answer was found whose error could be bounded."""


class Refinement:
    """Solves with I − discount·P, whose rows sum to `leaving`."""

    def __init__(self, P: Sparse, leaving: Vector, discount: float = 1.0) -> None:
        rows, columns, chance = entries(P)
        self._rows, self._columns, self._leaving = rows, columns, leaving
        self._chance = discount * chance * (rows != columns)
        self._moving = leaving + totals(rows, self._chance, len(leaving))
        index = np.int32 if len(rows) < 2**31 else np.int64
        jumps = scipy.sparse.csr_array(
            (self._chance / self._moving[rows], P.indices.astype(index), P.indptr.astype(index)),
            shape=P.shape,
        )
        jumps.eliminate_zeros()
        self._untried = Methods(jumps).in_order()
        self._next_method()

    def solve(self, right: Array) -> Array:
        """(I − γP)⁻¹·right."""
        if right.ndim == 2:
            return np.array([self.solve(column) for column in right.T]).T.reshape(right.shape)
        horizon = self._horizon.max()
        return self._refine(
            right, False, lambda r: horizon * np.abs(r).max(), lambda x: TOLERANCE * np.abs(x).max()
        )

    def solve_transposed(self, right: Vector) -> Vector:
        """(I − γPᵀ)⁻¹·right, for a non-negative right-hand side."""
        horizon = self._horizon
        visits = self._refine(
            right, True, lambda r: float(horizon @ np.abs(r)), lambda x: TOLERANCE * np.abs(x).sum()
        )
        return np.maximum(visits, 0.0)

    @cached_property
    def _horizon(self) -> Vector:
        """An upper bound on (I − γP)⁻¹·1: twice any x whose residual is at most ½."""
        ones = np.ones(len(self._leaving))
        if self._leaving.min() * _SHORT_HORIZON >= 1:
            return ones / float(self._leaving.min())
        return 2 * self._refine(ones, False, lambda r: np.abs(r).max(), lambda x: 0.5)

    def _refine(
        self,
        right: Vector,
        transposed: bool,
        error: Callable[[Vector], float],
        allowed: Callable[[Vector], float],
    ) -> Vector:
        """Add corrections until the error that the residual implies is within what is allowed."""
        x, residual = np.zeros(len(right)), right
        with np.errstate(all="ignore"):
            while not (bound := error(residual)) <= allowed(x):
                reduction = min(max(allowed(x) / bound / 30, 1e-12), 1e-3)
                if transposed:
                    step = self._method(residual, True, reduction) / self._moving
                    left = residual - self._net_outflow(step)
                else:
                    step = self._method(residual / self._moving, False, reduction)
                    left = residual - self._expected_drop(step)
                if progress := error(left) < bound / 2:
                    x, residual = x + step, left
                if error(residual) > max(bound / 100, allowed(x)) or not progress:
                    self._next_method(keep=progress)
        return x

    def _next_method(self, keep: bool = False) -> None:
        """Move on, unless nothing is left and the present method still makes progress."""
        while self._untried:
            if method := self._untried.pop(0)():
                self._method = method
                return
        if not keep:
            raise UncertifiedError(
                f"no solution for this sparse chain of {len(self._leaving):,} states could be "
                f"certified to a relative error of {TOLERANCE:g}: it mixes or ends too slowly. "
                "Pass P as a dense array if it fits, or use a smaller gamma and give solve a mu."
            )

    def _expected_drop(self, x: Vector) -> Vector:
        """(I − γP)x, from differences, so that a large level in x causes no rounding."""
        drops = self._chance * (x[self._rows] - x[self._columns])
        return self._leaving * x + totals(self._rows, drops, len(x))

    def _net_outflow(self, x: Vector) -> Vector:
        """(I − γPᵀ)x. Flows are split so that their leading digits add up exactly."""
        n, flows = len(x), self._chance * x[self._rows]
        grid = 4 * (np.abs(flows).sum() + np.abs(self._leaving * x).sum())
        leading = (flows + grid) - grid
        coarse, fine = (
            totals(self._rows, part, n) - totals(self._columns, part, n)
            for part in (leading, flows - leading)
        )
        return (self._leaving * x + coarse) + fine
