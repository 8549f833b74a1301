"""The expected update w ← w + α(b − Aw) of a piece of code, recovered without sampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

import tdref
from tdcheck.laws.comparisons import EXACT, FLOAT32, FLOAT64
from tdref import Process, Solution, Transition
from tdref.arrays import Array, Matrix, Vector
from tdref.exact.basis import Basis

Update = Callable[[Vector, Transition, float, float], Vector]
"""One linear step: (w, transition, alpha, gamma) to the new weights."""

Field = Callable[[Vector], tuple[Vector, Vector]]
"""Weights to the expected update for α = 1, and a bound on each entry's error."""


@dataclass(frozen=True, eq=False)
class Dynamics:
    """A and b, each entry with a bound on its error, and what follows from them.

    Everything is judged on the span of the weighted states' features, which `basis` describes.
    """

    A: Matrix
    b: Vector
    A_error: Matrix
    b_error: Vector
    affine: bool  # whether b − Aw also predicted the update at other weights
    basis: Basis

    @cached_property
    def stable(self) -> bool:
        """Whether the update converges from any weights, for small enough α."""
        if self.fixed_point is None:
            return False
        if self.least_quadratic_form > 0:
            return True
        return bool((np.linalg.eigvals(self._span.T @ self.A @ self._span).real > 0).all())

    @cached_property
    def fixed_point(self) -> Vector | None:
        """The shortest solution of Aw = b. None if A is singular to within its error."""
        if not self.affine or not self.resolves(self.A, margin=2):
            return None
        T = self.basis.to_weights
        return T @ np.linalg.solve(self._reduced(self.A), T.T @ self.b)

    @cached_property
    def uncertainty(self) -> float:
        """A bound on how far the errors of A and b move the fixed point's values, in μ's norm."""
        if self.fixed_point is None:
            return math.inf
        T, A = self.basis.to_weights, self._reduced(self.A)
        size = np.linalg.norm(np.linalg.solve(A, T.T @ self.b))
        residual = np.linalg.norm(np.abs(T).T @ self.b_error) + self.reduced_error * size
        stretch = math.sqrt(np.linalg.eigvalsh(self.basis.gram).max(initial=0.0))
        return float(stretch * residual / (_least_singular_value(A) - self.reduced_error))

    @cached_property
    def least_quadratic_form(self) -> float:
        """The least wᵀAw among weights whose values have norm 1."""
        A, root = self._reduced(self.A), np.linalg.inv(np.linalg.cholesky(self.basis.gram))
        return float(np.linalg.eigvalsh(root @ (A + A.T) @ root.T).min(initial=math.inf) / 2)

    @cached_property
    def reduced_error(self) -> float:
        """A bound on the norm of A's error, in the basis."""
        T = np.abs(self.basis.to_weights)
        return float(np.linalg.norm(T.T @ self.A_error @ T))

    def resolves(self, A: Matrix, margin: float = 4) -> bool:
        """Whether this precision can tell the given A from a singular matrix."""
        finite = bool(np.isfinite(A).all())
        return finite and _least_singular_value(self._reduced(A)) > margin * self.reduced_error

    def settle(self, w0: Vector) -> tuple[Vector, Vector]:
        """Iterate the stable expected update from w0: its limit, and a bound on the rounding."""
        Q = self._span
        moved, rounding = iterate(Q.T @ self.A @ Q, Q.T @ self.b, Q.T @ w0)
        return w0 + Q @ (moved - Q.T @ w0), np.full(len(w0), rounding + EXACT * np.abs(w0).sum())

    @cached_property
    def _span(self) -> Matrix:
        return np.linalg.qr(self.basis.to_weights)[0].astype(np.float64)

    def _reduced(self, A: Matrix) -> Matrix:
        return self.basis.to_weights.T @ A @ self.basis.to_weights


def recover(
    update: Update, mrp: Process, features: ArrayLike, alpha: float, roundoff: float = FLOAT32
) -> Dynamics:
    """The update's own dynamics, from d + 2 calls for each possible transition.

    `roundoff` is the unit roundoff of its arithmetic; the default also suits float64.
    """
    if not 0 < alpha < math.inf:
        raise ValueError(f"alpha is {alpha}. Pass a positive step size.")
    solution = tdref.solve(mrp, np.asarray(features))
    steps = Steps.of(solution)

    def field(w: Vector) -> tuple[Vector, Vector]:
        moves = steps.moves(update, w, alpha)
        error = steps.rounding(w, alpha, roundoff) + EXACT * np.abs(moves)
        return steps.share @ moves / alpha, steps.share @ error / alpha

    return probe(field, solution)


def probe(field: Field, solution: Solution) -> Dynamics:
    """Read b at w = 0 and a column of A along each axis, then test them at other weights."""
    unit = unit_weights(tdref.dense(solution.features))
    with np.errstate(all="ignore"):
        b, b_error = field(np.zeros(len(unit)))
        along, errors = np.array([field(w) for w in np.diag(unit)]).transpose(1, 2, 0)
        A, A_error = (b[:, None] - along) / unit, (b_error[:, None] + errors) / unit
        w = generic_weights(unit)
        found, error = field(w)
        affine = np.abs(found - (b - A @ w)) <= error + b_error + A_error @ np.abs(w)
    finite = np.isfinite(A).all() and np.isfinite(found).all()
    return Dynamics(A, b, A_error, b_error, bool(finite and affine.all()), solution.basis)


@dataclass(frozen=True, eq=False)
class Steps:
    """Every possible transition of a process, as rows, with its long-run share of the steps."""

    transitions: list[Transition]
    share: Vector
    gamma: float
    x: Matrix
    bootstrap: Matrix  # γx′, and 0 on termination
    reward: Vector
    rho: Vector

    @classmethod
    def of(cls, solution: Solution) -> "Steps":
        X, outcomes = tdref.dense(solution.features), solution.process.outcomes
        # A terminal x′ is a real state's, so that code which bootstraps from it shows.
        x_next = np.vstack([X, X[np.abs(X).sum(axis=1).argmax()]])[outcomes.successor]
        x, ended, gamma = X[outcomes.state], outcomes.terminated, solution.process.gamma
        scalars = zip(
            outcomes.reward.tolist(), ended.tolist(), outcomes.ratio.tolist(), strict=True
        )
        return cls(
            [
                Transition(x[i], r, x_next[i], end, rho=rho)
                for i, (r, end, rho) in enumerate(scalars)
            ],
            solution.mu[outcomes.state] * outcomes.probability,
            gamma,
            x,
            gamma * ~ended[:, None] * x_next,
            outcomes.reward,
            outcomes.ratio,
        )

    def take(self, update: Update, i: int, w: Vector, alpha: float) -> Vector:
        """The weights after transition i. The update is given copies, which it may overwrite."""
        x, reward, x_next, *rest = self.transitions[i]
        step = Transition._make([x.copy(), reward, x_next.copy(), *rest])
        return np.array(update(w.copy(), step, alpha, self.gamma), dtype=np.float64)

    def moves(self, update: Update, w: Vector, alpha: float) -> Matrix:
        """The change in w that each transition makes."""
        return np.array([self.take(update, i, w, alpha) for i in range(len(self.x))]) - w

    def rounding(
        self, w: Array, alpha: float, roundoff: float, rows: ArrayLike | None = None
    ) -> Matrix:
        """A bound on the rounding error of each transition's new weights, in any order of work.

        The change is a product of sums of d terms, and at most 12 more operations and casts
        touch it. At most 4 touch w itself.
        """
        chosen = slice(None) if rows is None else np.asarray(rows)
        reach = (np.abs(self.x) + np.abs(self.bootstrap))[chosen]
        terms = self.rho[chosen] * (np.abs(self.reward[chosen]) + (reach * np.abs(w)).sum(axis=1))
        change = alpha * terms[:, None] * reach
        bound: Matrix = roundoff * (4 * np.abs(w) + (reach.shape[1] + 12) * change)
        return bound


def iterate(A: Matrix, b: Vector, w0: Vector) -> tuple[Vector, float]:
    """Repeat w ← w + α(b − Aw), for a stable A, until w0 is forgotten. Also bounds the rounding.

    The α that is used shrinks each eigenvector by a factor of at most √(1 − α·Re λ).
    """
    if not len(b):
        return w0, 0.0
    eigenvalues = np.linalg.eigvals(A)
    alpha = (eigenvalues.real / np.abs(eigenvalues) ** 2).min() / 2
    steps = math.ceil(-4 * math.log(FLOAT64) / (alpha * eigenvalues.real.min()))
    step = np.eye(len(b) + 1)
    step[:-1] += alpha * np.column_stack([-A, b])
    w: Vector = (np.linalg.matrix_power(step, steps) @ np.append(w0, 1))[:-1]
    size = float(np.abs(w0).sum() + np.abs(w).sum())
    return w, 8 * len(step) * steps * FLOAT64 * size


def unit_weights(X: Matrix) -> Vector:
    """For each feature, the power of two that gives it values of up to about 4."""
    unit: Vector = np.ldexp(1.0, 2 - np.frexp(np.abs(X).max(axis=0))[1])
    return unit


def generic_weights(unit: Vector) -> Vector:
    """Weights of both signs and unequal sizes, which float32 holds exactly."""
    w: Vector = unit * np.resize([-0.8125, 0.4375, -0.28125, 1.1875, 0.65625], len(unit))
    return w


def _least_singular_value(A: Matrix) -> float:
    return float(np.linalg.svd(A, compute_uv=False).min(initial=math.inf))
