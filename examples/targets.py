"""The targets shape: returns and advantages."""

import numpy as np

import tdcheck


@tdcheck.candidate("gae")
def gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    deltas = rewards + gamma * ~terminated * next_values - values
    advantages, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        ended = terminated[t] or truncated[t]
        advantages[t] = later = deltas[t] + gamma * lam * (not ended) * later
    return advantages
