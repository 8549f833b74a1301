"""Scherrer's factor: the worst that any rewards can do to TD on one chain and its features."""

import numpy as np

from tdref.arrays import Matrix, Vector
from tdref.exact.solution import Solution
from tdref.processes.matrices import dense, require_memory


def scherrer_factor(solution: Solution) -> float:
    """The least F with VE_TD ≤ F·VE_min for all rewards, on-policy or off.

    The fixed point is an oblique projection of v, and F is its squared norm. Scherrer (2010).
    """
    return max(1.0, float(np.linalg.norm(_oblique_projection(solution), 2)) ** 2)


def worst_rewards(solution: Solution) -> Vector:
    """Expected rewards for which VE_TD = F·VE_min."""
    miss = np.eye(len(solution.mu)) - _oblique_projection(solution)
    v = np.linalg.svd(miss)[2][0] / np.sqrt(solution.mu)
    return dense(solution.one_step(v[:, None]))[:, 0]


def _oblique_projection(solution: Solution) -> Matrix:
    """D^½·XA⁻¹XᵀDM·D^-½, which takes v to Xw_TD in coordinates where the norm is Euclidean."""
    n, system = len(solution.mu), solution.system
    if not solution.mu.all():
        raise ValueError(
            f"mu[{solution.mu.argmin()}] is 0, and Scherrer's factor needs every state to have "
            "weight. Pass a positive mu, or remove the states that are never visited."
        )
    if system.singular:
        raise ValueError("A is singular, so no factor bounds the error. Change mu or the features.")
    require_memory(6 * n * n, "Scherrer's factor", "Use `bound`, or fewer states.")
    root = np.sqrt(solution.mu)
    coordinates = np.linalg.solve(system.matrix, system.apply(np.diag(1 / root)))
    projection: Matrix = root[:, None] * (solution.basis.functions @ coordinates)
    return projection
