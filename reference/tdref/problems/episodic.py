"""On-policy episodic chains with γ = 1. A source's state s has index s − 1."""

import numpy as np

from tdref.arguments import count
from tdref.problems.problem import Problem
from tdref.processes import END, MRP, Outcomes


def random_walk(n_states: int, reach: int = 1) -> MRP:
    """From the middle, move by one of ±1..±reach. Leaving pays −1 on the left, +1 on the right."""
    n, reach = count("n_states", n_states), count("reach", reach)
    moves = np.delete(np.arange(-reach, reach + 1), reach)
    state = np.arange(n).repeat(len(moves))
    landing = state + np.tile(moves, n)
    reward = 1.0 * (landing >= n) - (landing < 0)
    successor = np.where(reward, END, landing)
    ones = np.ones(len(state))
    steps = Outcomes(state, successor, ones / len(moves), reward, ones)
    return MRP.from_outcomes(steps, 1.0, np.arange(n) == (n - 1) // 2, sparse=n > 2000)


def random_walk_19() -> Problem:
    """The tabular 19-state walk, with v(s) = (s − 10)/10. Sutton & Barto (2018), example 7.1."""
    return Problem(random_walk(19), np.eye(19))


def random_walk_1000() -> Problem:
    """The 1000-state walk in ten groups of 100. Sutton & Barto (2018), example 9.1."""
    return Problem(random_walk(1000, reach=100), np.eye(10).repeat(100, axis=0))


def boyan() -> Problem:
    """Twelve states counting down, whose values −2s four features fit exactly. Boyan (2002)."""
    P = (np.eye(12, k=-1) + np.eye(12, k=-2)) / 2
    s = np.arange(1, 13)
    mrp = MRP(P, np.where(s == 1, -2, -3), 1.0, 1 - P.sum(axis=1), start=s == 12)
    return Problem(mrp, np.maximum(0, 1 - np.abs(s[:, None] - [12, 8, 4, 0]) / 4))


def a_split() -> Problem:
    """A leads to B (pays 1) or C (pays 0), where the least TD error is not at the true values.

    Sutton & Barto (2018), example 11.2.
    """
    P = np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]]) / 2
    return Problem(MRP(P, [0, 1, 0], 1.0, termination=[0, 1, 1], start=[1, 0, 0]), np.eye(3))


def line(n_states: int = 5) -> Problem:
    """A corridor with one constant feature: VE_TD = n·VE_min, so γ = 1 admits no bound."""
    n = count("n_states", n_states)
    first, last = np.eye(n)[[0, -1]]
    return Problem(MRP(np.eye(n, k=1), first, 1.0, termination=last, start=first), np.ones(n))
