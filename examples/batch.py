"""The batch shape: one gradient step on a minibatch loss."""

import numpy as np

import tdcheck


@tdcheck.candidate("double_dqn")
def double_dqn(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    rows = np.arange(len(obs))
    best = (next_obs @ w.T).argmax(axis=1)
    targets = rewards + gamma * ~terminated * (next_obs @ w_target.T)[rows, best]
    deltas = targets - (obs @ w.T)[rows, actions]
    np.add.at(w, actions, alpha * deltas[:, None] * obs / len(obs))
    return w
