"""How often a chain visits each state."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from tdref.arrays import Array, Vector
from tdref.processes.chains.certified import Refinement, UncertifiedError
from tdref.processes.chains.elimination import Elimination, by_lapack
from tdref.processes.chains.graph import reachable, recurrent_class
from tdref.processes.matrices import DenseOrSparse, dense, submatrix

_SMALL = 256  # states up to which even a sparse chain is solved faster, and better, as a dense one
_LONG_RUN = 1e-10  # chance of stopping, in a run long enough to find the likely states


class Resolvent(Protocol):
    """(I − γP)⁻¹: discounted sums along the chain, and discounted visits."""

    def solve(self, right: Array) -> Array: ...

    def solve_transposed(self, right: Vector) -> Vector: ...


def resolvent(P: DenseOrSparse, leaving: Vector, discount: float = 1.0) -> Resolvent:
    """(I − discount·P)⁻¹, where `leaving` holds the row sums of I − discount·P."""
    if isinstance(P, np.ndarray) or len(leaving) <= _SMALL:
        return Elimination(dense(P), leaving, discount)
    return Refinement(P, leaving, discount)


def discounted_sum(P: DenseOrSparse, leaving: Vector, discount: float, right: Vector) -> Vector:
    """(I − discount·P)⁻¹·right, for one right side."""
    quick = by_lapack(P, leaving, discount, right) if isinstance(P, np.ndarray) else None
    return resolvent(P, leaving, discount).solve(right) if quick is None else quick


def visit_distribution(P: DenseOrSparse, termination: Vector, start: Vector) -> Vector:
    """The long-run share of steps from each state, restarting whenever an episode ends."""
    visited = reachable(P, start > 0)
    endless = visited & ~reachable(P.T, termination > 0)
    if endless.any():
        states, leads_there = recurrent_class(P, int(endless.argmax()))
        if (elsewhere := endless & ~leads_there).any():
            raise ValueError(
                f"P has several recurrent classes (state {elsewhere.argmax()} never leads to state "
                f"{states[0]}), so the on-policy weighting is not unique. Pass a start=[...] that "
                "leads to one class only, or give solve a weighting mu=[...]."
            )
        visits = _stationary(submatrix(P, states))
    else:
        states = np.flatnonzero(visited)
        visits = _visits(submatrix(P, states), termination[states], start[states])
    mu = np.zeros(len(start))
    mu[states] = visits / visits.sum()
    return mu


def _stationary(P: DenseOrSparse) -> Vector:
    """Visits between returns to one state, which must be likely enough for them to be finite."""
    n = P.shape[0]
    guess = n - 1 if isinstance(P, np.ndarray) else int(P.sum(axis=0).argmax())
    try:
        return _visits_between_returns(P, guess)
    except UncertifiedError:
        long_run = resolvent(P, np.full(n, _LONG_RUN)).solve_transposed(np.ones(n))
        return _visits_between_returns(P, int(long_run.argmax()))


def _visits_between_returns(P: DenseOrSparse, state: int) -> Vector:
    """A source and a unit drain at the state cancel, and leave visits in proportion to μ."""
    pin = 1.0 * (np.arange(P.shape[0]) == state)
    return _visits(P, pin, pin)


def _visits(P: DenseOrSparse, leaving: Vector, start: Vector) -> Vector:
    with np.errstate(all="ignore"):
        visits = resolvent(P, leaving).solve_transposed(start)
        require_finite("the numbers of visits", visits.sum())
    return visits


def require_finite(what: str, result: Array | float) -> None:
    if not np.isfinite(result).all():
        raise UncertifiedError(
            f"{what} are beyond the range of float64. Use smaller rewards, a smaller gamma, or a "
            "chain whose rare states are less rare."
        )
