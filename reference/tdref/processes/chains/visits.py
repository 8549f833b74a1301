"""How often a chain visits each state."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from tdref.arrays import Array, Vector
from tdref.processes.chains.elimination import Elimination
from tdref.processes.chains.graph import reachable, recurrent_class
from tdref.processes.matrices import DenseOrSparse, dense, submatrix


class Resolvent(Protocol):
    """(I − γP)⁻¹: discounted sums along the chain, and discounted visits."""

    def solve(self, right: Array) -> Array: ...

    def solve_transposed(self, right: Vector) -> Vector: ...


def resolvent(P: DenseOrSparse, leaving: Vector, discount: float = 1.0) -> Resolvent:
    """(I − discount·P)⁻¹, where `leaving` holds the row sums of I − discount·P."""
    return Elimination(dense(P), leaving, discount)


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
        episode = resolvent(submatrix(P, states), termination[states])
        visits = episode.solve_transposed(start[states])
    mu = np.zeros(len(start))
    mu[states] = visits / visits.sum()
    return mu


def _stationary(P: DenseOrSparse) -> Vector:
    n = P.shape[0]
    leaving = np.zeros(n)
    leaving[-1] = 1
    return resolvent(P, leaving).solve_transposed(leaving)
