"""Where semi-gradient methods diverge, settle far from the truth, or never settle."""

from dataclasses import dataclass

import numpy as np

from tdref.arguments import unit_interval
from tdref.arrays import Vector
from tdref.problems.continuing import with_values
from tdref.problems.problem import ControlProblem, Problem
from tdref.processes import MDP, MRP, OffPolicy, uniform_policy
from tdref.processes.validation import read_only


def w_to_2w(gamma: float = 0.9) -> Problem:
    """Only the step from value w to 2w is updated: A = 1 − 2γ. Sutton & Barto (2018), 11.2."""
    mrp = MRP([[0, 1], [0, 0]], [0, 0], gamma, termination=[0, 1], start=[1, 0])
    return Problem(mrp, [1, 2], w0=[1], mu=[1, 0])


def kolter(p: float = 0.7) -> Problem:
    """Under μ = (p, 1 − p) the fixed point's error has a pole at p ≈ 0.7114. Kolter (2011)."""
    mrp = with_values(np.full((2, 2), 0.5), [1, 1.05], 0.99)
    return Problem(mrp, [1, 1.051], mu=[unit_interval("p", p), 1 - p])


def baird(gamma: float = 0.99) -> Problem:
    """Baird's star, stable only for γ < 15/17. Sutton & Barto (2018), figure 11.1.

    Action 0 (dashed) moves to one of the first six states, and action 1 (solid) to the seventh.
    """
    moves = [[1 / 6] * 6 + [0.0], [0.0] * 6 + [1.0]]
    mdp = MDP([moves] * 7, np.zeros((7, 2)), gamma)
    process = OffPolicy(mdp, behaviour=[[6 / 7, 1 / 7]] * 7, target=[1] * 7)
    features = np.column_stack([np.diag([2] * 6 + [1]), [1] * 6 + [2]])
    return Problem(process, features, w0=[1, 1, 1, 1, 1, 1, 10, 1])


def emphatic_two_state(gamma: float = 0.9) -> Problem:
    """TD(0) diverges and emphatic TD does not. Sutton, Mahmood & White (2016)."""
    mdp = MDP([np.eye(2)] * 2, np.zeros((2, 2)), gamma)
    return Problem(OffPolicy(mdp, uniform_policy(2, 2), target=[1, 1]), [1, 2], w0=[1])


@dataclass(frozen=True)
class Spiral:
    """v̂(s; θ) = exp(εθ)·cos(√3·θ/2 − 2πs/3), for one-hot x and the one weight θ."""

    epsilon: float = 0.05

    def value(self, w: Vector, x: Vector) -> float:
        return float(np.exp(self.epsilon * w[0]) * (x @ np.cos(self._angles(w))))

    def gradient(self, w: Vector, x: Vector) -> Vector:
        angles = self._angles(w)
        slope = self.epsilon * np.cos(angles) - np.sqrt(3) / 2 * np.sin(angles)
        return np.array([np.exp(self.epsilon * w[0]) * (x @ slope)])

    @staticmethod
    def _angles(w: Vector) -> Vector:
        angles: Vector = np.sqrt(3) * w[0] / 2 - 2 * np.pi * np.arange(3) / 3
        return angles


def spiral(gamma: float = 0.9, epsilon: float = 0.05) -> Problem:
    """Non-linear TD diverges on-policy if 0 < ε < 3γ/(8 − 2γ). Tsitsiklis & Van Roy (1997)."""
    mrp = MRP([[0.5, 0, 0.5], [0.5, 0.5, 0], [0, 0.5, 0.5]], np.zeros(3), gamma)
    return Problem(mrp, np.eye(3), w0=[0], approximator=Spiral(epsilon))


def sarsa_chattering() -> ControlProblem:
    """Each greedy policy's fixed point makes the other action greedy, so Sarsa never settles.

    From state 0, action 0 (value p) leads to U and action 1 (value q) to L. U (value 2c) ends
    with reward −1, and L (value c) with +1. The weights are (p, q, c).
    """
    P = np.zeros((3, 2, 3))
    P[0, 0, 1] = P[0, 1, 2] = 1
    mdp = MDP(P, [[0, 0], [-1, -1], [1, 1]], 1.0, 1 - P.sum(axis=2), start=[1, 0, 0])
    features = np.array([[[1.0, 0, 0], [0, 1, 0]], [[0, 0, 2]] * 2, [[0, 0, 1]] * 2])
    return ControlProblem(mdp, read_only(features), epsilon=0.1, w0=read_only(np.zeros(3)))
