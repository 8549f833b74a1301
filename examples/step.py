"""The step shape: one update for one transition."""

import numpy as np

import tdcheck


@tdcheck.candidate("td0")
def td0(w, x, reward, x_next, terminated, truncated, rho, alpha, gamma):
    """A time limit (`truncated`) changes nothing: only termination drops the bootstrap."""
    target = reward if terminated else reward + gamma * (w @ x_next)
    return w + alpha * rho * (target - w @ x) * x


@tdcheck.candidate(
    "td0",
    rename={"theta": "w", "phi": "x", "r": "reward", "phi_next": "x_next", "done": "terminated"},
    fixed={"gamma": 0.99},
    features="binary",
)
def tile_coded(theta, phi, r, phi_next, done, alpha):
    """Existing code with its own names, a built-in γ, and an update in place."""
    delta = r + 0.99 * (not done) * theta[phi_next == 1].sum() - theta[phi == 1].sum()
    theta[phi == 1] += alpha / phi.sum() * delta


def squashed(w, x):
    return np.tanh(w @ x)


@tdcheck.candidate("td0", value=squashed, n_inputs=3, n_weights=3)
def nonlinear(w, x, reward, x_next, terminated, alpha, gamma):
    delta = reward + gamma * (not terminated) * squashed(w, x_next) - squashed(w, x)
    return w + alpha * delta * (1 - squashed(w, x) ** 2) * x
