"""Non-linear value functions, with their gradients worked out by hand."""

import numpy as np


def mlp(w, x):
    """Three inputs, four tanh units, one output."""
    return w[16:20] @ np.tanh(w[:12].reshape(4, 3) @ x + w[12:16]) + w[20]


def mlp_gradient(w, x):
    hidden = np.tanh(w[:12].reshape(4, 3) @ x + w[12:16])
    back = w[16:20] * (1 - hidden**2)
    return np.concatenate([np.outer(back, x).ravel(), back, hidden, np.ones(1, w.dtype)])


def relu_net(w, x):
    """Two inputs, three rectified units, one output, no biases."""
    return w[6:] @ np.maximum(w[:6].reshape(3, 2) @ x, 0)


def relu_net_gradient(w, x):
    hidden = np.maximum(w[:6].reshape(3, 2) @ x, 0)
    return np.concatenate([np.outer(w[6:] * (hidden > 0), x).ravel(), hidden])


MLP = {"value": mlp, "n_inputs": 3, "n_weights": 21}
RELU_NET = {"value": relu_net, "n_inputs": 2, "n_weights": 9}
