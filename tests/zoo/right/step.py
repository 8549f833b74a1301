"""One transition in, new weights out."""

import numpy as np

from tests.zoo.networks import MLP, RELU_NET, mlp, mlp_gradient, relu_net, relu_net_gradient
from tests.zoo.specimen import right


@right("td0")
def td0(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    v_next = 0.0 if terminated else w @ x_next
    delta = reward + gamma * v_next - w @ x
    return w + alpha * delta * x


@right("td0")
def off_policy(w, x, reward, x_next, terminated, truncated, rho, alpha, gamma):
    v_next = 0.0 if terminated else w @ x_next
    delta = reward + gamma * v_next - w @ x
    return w + alpha * rho * delta * x


@right("td0")
def in_place(w, x, reward, x_next, terminated, alpha, gamma):
    x_next *= gamma * (1 - terminated)
    x_next -= x
    w += alpha * (reward + w.dot(x_next)) * x


@right("td0")
def zero_terminal_features(w, x, reward, x_next, alpha, gamma):
    return w + alpha * (reward + gamma * np.dot(w, x_next) - np.dot(w, x)) * x


@right("td0", features="one_hot")
def tabular(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    s, s_next = x.argmax(), x_next.argmax()
    target = reward if terminated else reward + gamma * w[s_next]
    w[s] = (1 - alpha) * w[s] + alpha * target
    return w


@right("td0", features="one_hot", without={"termination", "truncation"})
def tabular_continuing(w, x, reward, x_next, alpha, gamma):
    w[x == 1] += alpha * (reward + gamma * w[x_next == 1] - w[x == 1])


@right("td0", "step-per-active-feature", features="binary")
def tiles(w, x, reward, x_next, terminated, alpha, gamma):
    active, active_next = np.flatnonzero(x), np.flatnonzero(x_next)
    v_next = 0.0 if terminated else w[active_next].sum()
    delta = reward + gamma * v_next - w[active].sum()
    w[active] += alpha / len(active) * delta
    return w


@right("td0", rename={"theta": "w", "phi": "x", "r": "reward", "phi2": "x_next", "lr": "alpha"})
def python_lists(theta, phi, r, phi2, terminated, lr, gamma, verbose=False):
    error = r - sum(t * p for t, p in zip(theta, phi, strict=True))
    if not terminated:
        error += gamma * sum(t * p for t, p in zip(theta, phi2, strict=True))
    return [t + lr * error * p for t, p in zip(theta, phi, strict=True)]


@right("td0", fixed={"gamma": 0.99, "alpha": 0.05})
def built_in_constants(w, x, reward, x_next, terminated):
    return w + 0.05 * (reward + 0.99 * (not terminated) * (w @ x_next) - w @ x) * x


@right("td0")
def float32(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    w, x, x_next, reward, alpha, gamma = map(np.float32, (w, x, x_next, reward, alpha, gamma))
    v_next = 0.0 if terminated else w @ x_next
    delta = reward + gamma * v_next - w @ x
    return w + alpha * delta * x


@right("td0", precision="float32")
def float32_inside(w, x, reward, x_next, terminated, alpha, gamma):
    values = np.float32([x, x_next]) @ np.float32(w)
    return w + alpha * float(reward + gamma * values[1] * (not terminated) - values[0]) * x


@right("td0", **MLP)
def network(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    v_next = 0.0 if terminated else mlp(w, x_next)
    delta = reward + gamma * v_next - mlp(w, x)
    return w + alpha * delta * mlp_gradient(w, x)


@right("td0", **MLP)
def network_float32(w, x, reward, x_next, terminated, rho, alpha, gamma):
    w, x, x_next = map(np.float32, (w, x, x_next))
    target = reward + gamma * (1.0 - terminated) * mlp(w, x_next)
    return w - alpha * rho * (mlp(w, x) - target) * mlp_gradient(w, x)


@right("td0", **RELU_NET)
def relu_network(w, x, reward, x_next, terminated, alpha, gamma):
    v_next = 0.0 if terminated else relu_net(w, x_next)
    delta = reward + gamma * v_next - relu_net(w, x)
    return w + alpha * delta * relu_net_gradient(w, x)


@right("residual_gradient")
def residual(w, x, reward, x_next, terminated, truncated, rho, alpha, gamma):
    v_next = 0.0 if terminated else w @ x_next
    delta = reward + gamma * v_next - w @ x
    direction = x if terminated else x - gamma * x_next
    return w + alpha * rho * delta * direction


@right("residual_gradient", **MLP)
def residual_network(w, x, reward, x_next, terminated, alpha, gamma):
    discount = 0.0 if terminated else gamma
    delta = reward + discount * mlp(w, x_next) - mlp(w, x)
    return w - alpha * delta * (discount * mlp_gradient(w, x_next) - mlp_gradient(w, x))


@right("sarsa", features="binary")
def sarsa(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    v_next = 0.0 if terminated else w @ x_next
    delta = reward + gamma * v_next - w @ x
    return w + alpha * delta * x
