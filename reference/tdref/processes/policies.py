"""Policies: (states, actions) arrays whose rows are probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import unit_interval
from tdref.arrays import Matrix
from tdref.processes import validation


def as_policy(name: str, policy: ArrayLike, n_states: int, n_actions: int) -> Matrix:
    """A validated policy, from probabilities or from one action for each state."""
    array = validation.real_array(name, policy, (n_states, n_actions), (n_states,))
    if array.ndim == 1:
        array = np.equal.outer(array, np.arange(n_actions)).astype(np.float64)
        if not array.any(axis=1).all():
            raise ValueError(
                f"{name}[{array.any(axis=1).argmin()}] is not an action. Pass whole numbers from "
                f"0 to {n_actions - 1}, or probabilities of shape {array.shape}."
            )
    return validation.distribution(name, array, n_states, n_actions)


def uniform_policy(n_states: int, n_actions: int) -> Matrix:
    """Every action equally likely."""
    return np.full((n_states, n_actions), 1 / n_actions)


def greedy_policy(q: ArrayLike, epsilon: float = 0.0) -> Matrix:
    """ε/actions on every action, and the rest shared among those with the greatest value."""
    values = validation.real_array("q", q)
    if values.ndim != 2 or not values.size:
        raise ValueError(f"q has shape {values.shape}. Pass an array of shape (states, actions).")
    epsilon = unit_interval("epsilon", epsilon)
    best = values == values.max(axis=1, keepdims=True)
    share: Matrix = best / best.sum(axis=1, keepdims=True)
    return epsilon * uniform_policy(*values.shape) + (1 - epsilon) * share
