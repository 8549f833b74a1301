"""Small on-policy continuing chains, each of which makes one point."""

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import unit_interval
from tdref.arrays import Matrix
from tdref.problems.problem import Problem
from tdref.processes import MRP


def with_values(P: Matrix, values: ArrayLike, gamma: float) -> MRP:
    """The continuing process whose rewards r = (I − γP)v give it these true values."""
    v = np.asarray(values, dtype=np.float64)
    return MRP(P, v - gamma * (P @ v), gamma)


def five_cycle() -> Problem:
    """The sharp bound attained in whole numbers: VE_TD/VE_min = 16/7 at γ = 3/4."""
    return Problem(with_values(_cycle(5), [-3, 1, 1, 1, 4], 0.75), [1, 1, 1, 1, 0])


def two_cycle(gamma: float = 0.8, lam: float = 0.0) -> Problem:
    """Attains the sharp bound for this γ, when solved with this λ."""
    gamma, lam = unit_interval("gamma", gamma), unit_interval("lam", lam)
    kappa = gamma * (1 - lam) / (1 - gamma**2 * lam) if lam < 1 else 0.0
    t = kappa / (1 + np.sqrt(1 - kappa**2))
    return Problem(with_values(_cycle(2), [t, 1], gamma), [1, t])


def three_cycle(gamma: float = 0.9) -> Problem:
    """Tabular, yet A is not symmetric: TD's field circulates, by −γ/3 round a unit square."""
    return Problem(MRP(_cycle(3), np.zeros(3), gamma), np.eye(3))


def sticky_two_state() -> Problem:
    """Correlated steps bias constant-step TD(0) away from w_TD = 20/51, by O(α)."""
    return Problem(MRP([[0.9, 0.1], [0.1, 0.9]], [1, 0], 0.5), [1, 2])


def _cycle(n: int) -> Matrix:
    return np.roll(np.eye(n), 1, axis=1)
