"""Where the other linear methods end up, on the problem that a `Solution` describes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tdref.arrays import Matrix, Vector
from tdref.exact.basis import basis_of, shortest
from tdref.exact.solution import Solution
from tdref.processes import Outcomes, validation
from tdref.processes.matrices import DenseOrSparse, dense, require_memory


def least_td_error(solution: Solution, w0: ArrayLike | None = None) -> Vector:
    """The minimiser of E[δ²] nearest to w0 (default 0): the limit of naive residual gradient."""
    mrp, steps = solution.mrp, solution.mrp.outcomes
    _, difference = step_features(steps, solution.features, mrp.gamma)
    return _fit(difference, steps.reward, solution.mu[steps.state] * steps.probability, w0)


def least_bellman_error(solution: Solution, w0: ArrayLike | None = None) -> Vector:
    """The minimiser of BE nearest to w0: the limit of residual gradient with two draws of s′."""
    return _fit(solution.one_step(solution.features), solution.mrp.r, solution.mu, w0)


def emphasis(solution: Solution) -> Vector:
    """m = λμ + (1 − λ)(I − γPᵀ)⁻¹μ: how emphatic TD(λ), with interest 1, weights the states."""
    mrp, lam = solution.mrp, solution.lam
    follow_on = np.maximum(mrp.resolvent(mrp.gamma).solve_transposed(solution.mu), solution.mu)
    return lam * solution.mu + (1 - lam) * follow_on


def emphatic(solution: Solution) -> Solution:
    """The same problem weighted by the emphasis, unnormalised: its `w_td` is emphatic TD's limit.

    Its errors are weighted by the emphasis too; for the usual ones, pass its `w_td` to
    `solution.value_error`. Sutton, Mahmood & White (2016).
    """
    return replace(solution, mu=validation.read_only(emphasis(solution)), imposed=True)


def step_features(steps: Outcomes, X: DenseOrSparse, gamma: float) -> tuple[Matrix, Matrix]:
    """x and x − γx′ for each outcome, with x′ = 0 at termination."""
    d = X.shape[1]
    require_memory(8 * len(steps) * d, "listing every step's features", "Use a smaller problem.")
    padded = np.vstack([dense(X), np.zeros(d)])
    x = padded[steps.state]
    return x, x - gamma * padded[steps.successor]


def _fit(rows: DenseOrSparse, target: Vector, weights: Vector, w0: ArrayLike | None) -> Vector:
    """Weighted least squares. Gradient descent keeps the part of w0 that no row sees."""
    basis = basis_of(rows, weights)
    w = basis.to_weights @ basis.project(target)
    if w0 is None:
        return w
    start = validation.real_array("w0", w0, w.shape)
    return w + (start - shortest(start, basis.unseen))
