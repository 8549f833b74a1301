"""The replay shape: learning from recorded episodes."""

import numpy as np

import tdcheck


@tdcheck.candidate("td_lambda", off_policy=True)
def td_lambda(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            delta = step.reward + gamma * (not step.terminated) * (w @ step.x_next) - w @ step.x
            z = step.rho * (gamma * lam * z + step.x)
            w += alpha * delta * z
    return w
