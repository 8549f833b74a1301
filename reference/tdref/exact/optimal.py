"""The best that any policy can do."""

import numpy as np

from tdref.arrays import Matrix
from tdref.processes import MDP, uniform_policy

_GAIN = 1e-13  # a smaller relative improvement is rounding error


def optimal_action_values(mdp: MDP) -> Matrix:
    """q*, of shape (states, actions), by policy iteration.

    With γ = 1 it is the best among the policies that are sure to terminate.
    """
    policy = uniform_policy(mdp.n_states, mdp.n_actions)
    q = mdp.action_values(policy)
    while True:
        v = (policy * q).sum(axis=1)
        size = (np.abs(mdp.r) + mdp.P @ np.abs(v)).max(axis=1)
        better = q.max(axis=1) > v + _GAIN * size
        if not better.any():
            return q
        policy[better] = np.eye(mdp.n_actions)[q[better].argmax(axis=1)]
        try:
            q = mdp.action_values(policy)
        except ValueError as error:  # only a cycle that gains reward beats terminating
            raise ValueError(
                "gamma is 1 and a policy can collect reward for ever, so the optimal values are "
                "infinite. Use gamma < 1, or remove the rewarding cycle."
            ) from error
        if (policy * q).sum() <= v.sum() and np.allclose((policy * q).sum(axis=1), v, 1e-12, 0):
            return q  # the gain was rounding error after all
