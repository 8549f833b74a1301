"""Holding recovered dynamics against the theory's."""

import math

import numpy as np

import tdref
from tdcheck.laws.comparisons import EXACT, equal, require
from tdcheck.laws.dynamics import Dynamics
from tdcheck.laws.law import Undecided, Violation
from tdref import Solution
from tdref.arrays import Array, Matrix, Vector


def norm(solution: Solution, values: Vector) -> float:
    """‖values‖, weighted by μ."""
    return math.sqrt(solution.norm2(values))


def horizon(solution: Solution) -> float:
    """‖(I − γP)⁻¹‖∞, which is half the condition number of the true values."""
    mrp = solution.mrp
    return float(mrp.resolvent(mrp.gamma).solve(np.ones(mrp.n_states)).max())


def value_rounding(solution: Solution) -> float:
    """A bound on the rounding error of the true values and of their projection."""
    steps = horizon(solution)
    size = np.abs(solution.v_true).max() + np.abs(solution.mrp.outcomes.reward).max()
    return float(EXACT * steps * size)


def theory_errors(solution: Solution) -> tuple[Matrix, Vector]:
    """Bounds on the rounding error of each entry of the solution's own A and b."""
    X, mrp = np.abs(tdref.dense(solution.features)), solution.mrp
    weight = EXACT * (solution.mu @ X) * (horizon(solution) if solution.lam else 1)
    return np.outer(weight, X.max(axis=0)), weight * np.abs(mrp.outcomes.reward).max()


def theory(solution: Solution) -> Dynamics:
    """The solution's own A and b, with their rounding errors."""
    return Dynamics(solution.A, solution.b, *theory_errors(solution), True, solution.basis)


def same_dynamics(found: Dynamics, A: Matrix, b: Vector, solution: Solution) -> None:
    """The expected update is b − Aw."""
    A_error, b_error = theory_errors(solution)
    equal("The expected update's b", found.b, b, found.b_error + b_error)
    equal("The expected update's A", found.A, A, found.A_error + A_error)
    require(found.affine, "the expected update is b − Aw at every w")


def fixed_point(found: Dynamics, A: Matrix) -> Vector:
    """Where `found` comes to rest, given the A that it should have."""
    if not np.isfinite(found.A).all():
        raise Violation("The expected update is not finite.")
    if not found.resolves(A):
        raise Undecided
    if found.fixed_point is None:
        kind = "singular" if found.affine else "not of the form b − Aw"
        raise Violation(f"The expected update is {kind}, so it has no fixed point of its own.")
    return found.fixed_point


def same_values(what: str, got: Vector, expected: Vector, solution: Solution, error: float) -> None:
    """Two sets of weights give the same values, to within `error` in μ's norm."""
    values, wanted = solution.values(got), solution.values(expected)
    tolerance = error + _product_rounding(solution, np.abs(got) + np.abs(expected))
    if not norm(solution, values - wanted) <= tolerance:
        visited = solution.mu > 0
        equal(what, values[visited], wanted[visited], tolerance)


def slack(found: Dynamics, solution: Solution) -> float:
    """How far rounding may put the fixed point's values from the theory's, in μ's norm."""
    A_error, b_error = theory_errors(solution)
    both = Dynamics(
        found.A, found.b, found.A_error + A_error, found.b_error + b_error, True, found.basis
    )
    if both.fixed_point is None:
        raise Undecided
    return both.uncertainty + _product_rounding(solution, both.fixed_point)


def _product_rounding(solution: Solution, w: Array) -> float:
    return EXACT * norm(solution, np.abs(tdref.dense(solution.features)) @ np.abs(w))
