"""Recorded episodes in, final weights out."""

from collections import deque
from itertools import chain
from operator import attrgetter

import numpy as np

from tests.zoo.networks import MLP, mlp, mlp_gradient
from tests.zoo.specimen import right

unpack = attrgetter("x", "reward", "x_next", "terminated", "rho")


@right("td0", off_policy=True)
def td0(w, episodes, alpha, gamma):
    for episode in episodes:
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            w = w + alpha * rho * delta * x
    return w


@right("td0", features="one_hot")
def value_table(episodes, alpha, gamma):
    table = {}
    for step in chain.from_iterable(episodes):
        s, target = step.x.argmax(), step.reward
        if not step.terminated:
            target += gamma * table.get(step.x_next.argmax(), 0.0)
        table[s] = table.get(s, 0.0) + alpha * (target - table.get(s, 0.0))
    return lambda x: table.get(np.argmax(x), 0.0)


@right("td0", **MLP)
def network(w, episodes, alpha, gamma):
    for episode in episodes:
        for step in episode:
            x, reward, x_next, terminated, _ = unpack(step)
            v_next = 0.0 if terminated else mlp(w, x_next)
            delta = reward + gamma * v_next - mlp(w, x)
            w = w + alpha * delta * mlp_gradient(w, x)
    return w


@right("sarsa", "step-per-active-feature", features="binary", without={"truncation"})
def sarsa_tiles(n_features, episodes, alpha, gamma):
    w = np.zeros(n_features)
    for episode in episodes:
        for now, then in zip(episode, [*episode[1:], None], strict=True):
            target = now.reward if then is None else now.reward + gamma * (w @ then.x)
            w += alpha / now.x.sum() * (target - w @ now.x) * now.x
    return w


@right("residual_gradient", off_policy=True)
def residual(w, episodes, alpha, gamma):
    for episode in episodes:
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            direction = x if terminated else x - gamma * x_next
            w = w + alpha * rho * delta * direction
    return w


def discounted_returns(episode, gamma):
    returns, g = [], 0.0
    for step in reversed(episode):
        g = step.reward + gamma * g
        returns.append(g)
    return returns[::-1]


@right("gradient_mc")
def monte_carlo(w, episodes, alpha, gamma):
    for episode in episodes:
        returns = discounted_returns(episode, gamma)
        for step, g in zip(episode, returns, strict=True):
            w = w + alpha * (g - w @ step.x) * step.x
    return w


@right("gradient_mc", **MLP)
def monte_carlo_network(w, episodes, alpha, gamma):
    for episode in episodes:
        rewards = np.array([step.reward for step in episode])
        for t, step in enumerate(episode):
            g = rewards[t:] @ gamma ** np.arange(len(episode) - t)
            w += alpha * (g - mlp(w, step.x)) * mlp_gradient(w, step.x)
    return w


@right("gradient_mc", "reverse-order")
def monte_carlo_backward(w, episodes, alpha, gamma):
    for episode in episodes:
        g = 0.0
        for step in reversed(episode):
            g = step.reward + gamma * g
            w = w + alpha * (g - w @ step.x) * step.x
    return w


@right("gradient_mc", "first-visit")
def monte_carlo_first_visit(w, episodes, alpha, gamma):
    for episode in episodes:
        seen = set()
        for step, g in zip(episode, discounted_returns(episode, gamma), strict=True):
            if tuple(step.x) not in seen:
                seen.add(tuple(step.x))
                w = w + alpha * (g - w @ step.x) * step.x
    return w


@right("gradient_mc", "first-visit", "reverse-order", features="binary")
def monte_carlo_first_visit_backward(w, episodes, alpha, gamma):
    for episode in episodes:
        states, g = [step.x.tobytes() for step in episode], 0.0
        for t in reversed(range(len(episode))):
            g = gamma * g + episode[t].reward
            if states[t] not in states[:t]:
                w += alpha * (g - w @ episode[t].x) * episode[t].x
    return w


@right("n_step_td")
def n_step(w, episodes, alpha, gamma, n):
    for episode in episodes:
        for t in range(len(episode)):
            window = episode[t : t + n]
            x, last = window[0].x, window[-1]
            g = sum(gamma**k * step.reward for k, step in enumerate(window))
            if not last.terminated:
                g += gamma ** len(window) * (w @ last.x_next)
            w = w + alpha * (g - w @ x) * x
    return w


@right("n_step_td")
def n_step_queue_float32(w, episodes, alpha, gamma, n):
    w, queue = np.float32(w), deque()
    for step in chain.from_iterable(episodes):
        queue.append(step)
        while len(queue) == n or (queue and (step.terminated or step.truncated)):
            g = np.float32(0) if step.terminated else w @ np.float32(step.x_next)
            for waiting in reversed(queue):
                g = waiting.reward + gamma * g
            x = np.float32(queue.popleft().x)
            w += alpha * (g - w @ x) * x
    return w


@right("td_lambda", off_policy=True)
def td_lambda(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            z = rho * (gamma * lam * z + x)
            w = w + alpha * delta * z
    return w


@right("td_lambda", precision="float32", fixed={"lam": 0.8})
def td_lambda_float32_function(n_features, episodes, alpha, gamma):
    w, z = np.zeros((2, n_features), np.float32)
    for step in chain.from_iterable(episodes):
        x, x_next = np.float32(step.x), np.float32(step.x_next)
        z += x
        w += alpha * (step.reward + gamma * (not step.terminated) * (w @ x_next) - w @ x) * z
        z *= 0.0 if step.terminated or step.truncated else gamma * 0.8
    return lambda x: float(w @ np.float32(x))


@right("td_lambda", **MLP)
def td_lambda_network(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            x, reward, x_next, terminated, _ = unpack(step)
            v_next = 0.0 if terminated else mlp(w, x_next)
            delta = reward + gamma * v_next - mlp(w, x)
            z = gamma * lam * z + mlp_gradient(w, x)
            w = w + alpha * delta * z
    return w


@right("td_lambda", "replacing-traces", features="one_hot")
def replacing(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            x, reward, x_next, terminated, _ = unpack(step)
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            z = np.maximum(gamma * lam * z, x)
            w = w + alpha * delta * z
    return w


@right("sarsa_lambda", "replacing-traces", "step-per-active-feature", features="binary")
def sarsa_lambda_tiles(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            delta = step.reward - w[step.x > 0].sum()
            z[step.x > 0] = 1
            if not step.terminated:
                delta += gamma * w[step.x_next > 0].sum()
            w += alpha / np.count_nonzero(step.x) * delta * z
            z *= gamma * lam
    return w


@right("true_online_td")
def true_online(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        v_old = 0.0
        z = np.zeros_like(w)
        for step in episode:
            x, reward, x_next, terminated, _ = unpack(step)
            v = w @ x
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - v
            z = gamma * lam * z + (1 - alpha * gamma * lam * (z @ x)) * x
            w = w + alpha * (delta + v - v_old) * z - alpha * (v - v_old) * x
            v_old = v_next
    return w


@right("true_online_td")
def online_lambda_return(w, episodes, alpha, gamma, lam):
    """The forward view: at each horizon, redo the episode's updates with longer λ-returns."""
    for episode in episodes:
        start, xs = w, np.array([step.x for step in episode])
        returns, sensitivity, v_before = np.zeros(len(xs)), np.zeros(xs.shape), 0.0
        for h, step in enumerate(episode):
            v_next = 0.0 if step.terminated else w @ step.x_next
            returns[h] = v_before
            reach = (gamma * lam) ** np.arange(h, -1, -1)
            returns[: h + 1] += reach * (step.reward + gamma * v_next - v_before)
            start = start - alpha * (start @ step.x) * step.x
            sensitivity[:h] -= alpha * np.outer(sensitivity[:h] @ step.x, step.x)
            sensitivity[h] = alpha * step.x
            w, v_before = start + returns @ sensitivity, v_next
    return w


@right("lstd", off_policy=True)
def lstd(n_features, episodes, gamma, lam, ridge):
    a, b = ridge * np.eye(n_features), np.zeros(n_features)
    for episode in episodes:
        z = np.zeros_like(b)
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            discount = 0.0 if terminated else gamma
            z = rho * (gamma * lam * z + x)
            a += np.outer(z, x - discount * x_next)
            b += z * reward
    return np.linalg.solve(a, b)


@right("lstd")
def lstd_recursive(n_features, episodes, gamma, lam, ridge):
    inverse, w = np.eye(n_features) / ridge, np.zeros(n_features)
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            z = gamma * lam * z + step.x
            difference = step.x - gamma * (not step.terminated) * step.x_next
            gain = inverse @ z / (1 + difference @ inverse @ z)
            w += gain * (step.reward - difference @ w)
            inverse -= np.outer(gain, difference @ inverse)
    return w


@right("lstd", fixed={"lam": 0.0})
def lstd0_float32(episodes, gamma, ridge):
    steps = [unpack(step) for episode in episodes for step in episode]
    x, reward, x_next, terminated, _ = map(np.float32, zip(*steps, strict=True))
    a = x.T @ (x - gamma * (1 - terminated[:, None]) * x_next)
    return np.linalg.inv(a + ridge * np.eye(len(a), dtype=np.float32)) @ (x.T @ reward)


@right("gtd2", off_policy=True)
def gtd2(w, episodes, alpha, beta, gamma):
    h = np.zeros_like(w)
    for episode in episodes:
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            discount = 0.0 if terminated else gamma
            delta = reward + discount * (w @ x_next) - w @ x
            w = w + alpha * rho * (x - discount * x_next) * (x @ h)
            h = h + beta * (rho * delta - x @ h) * x
    return w


@right("tdc", off_policy=True)
def tdc(w, episodes, alpha, beta, gamma):
    h = np.zeros_like(w)
    for episode in episodes:
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            discount = 0.0 if terminated else gamma
            delta = reward + discount * (w @ x_next) - w @ x
            w = w + alpha * rho * (delta * x - discount * x_next * (x @ h))
            h = h + beta * (rho * delta - x @ h) * x
    return w


@right("tdc", "ratio-on-secondary", off_policy=True)
def tdc_textbook_float32(w, episodes, alpha, beta, gamma):
    w, h = np.float32(w), np.zeros(len(w), np.float32)
    for step in chain.from_iterable(episodes):
        x, x_next = np.float32(step.x), np.float32(step.x_next) * (not step.terminated)
        delta, estimate = step.reward + gamma * (w @ x_next) - w @ x, x @ h
        h += beta * step.rho * (delta - estimate) * x
        w += alpha * step.rho * (delta * x - gamma * estimate * x_next)
    return w


@right("tdc", "sequential-secondary")
def tdc_sequential(w, episodes, alpha, beta, gamma):
    h = np.zeros_like(w)
    for step in chain.from_iterable(episodes):
        ahead = gamma * (not step.terminated) * step.x_next
        delta = step.reward + w @ (ahead - step.x)
        h += beta * (delta - step.x @ h) * step.x
        w += alpha * (delta * step.x - (step.x @ h) * ahead)
    return w


@right("gtd2", "ratio-on-secondary", "sequential-secondary", off_policy=True)
def gtd2_sequential(w, episodes, alpha, beta, gamma):
    h = np.zeros_like(w)
    for step in chain.from_iterable(episodes):
        difference = step.x - gamma * (not step.terminated) * step.x_next
        h += beta * step.rho * (step.reward - w @ difference - step.x @ h) * step.x
        w += alpha * step.rho * (step.x @ h) * difference
    return w


@right("emphatic_td", off_policy=True)
def emphatic(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        follow_on = 1.0
        z = np.zeros_like(w)
        for step in episode:
            x, reward, x_next, terminated, rho = unpack(step)
            v_next = 0.0 if terminated else w @ x_next
            delta = reward + gamma * v_next - w @ x
            emphasis = lam + (1 - lam) * follow_on
            z = rho * (gamma * lam * z + emphasis * x)
            w = w + alpha * delta * z
            follow_on = 1 + gamma * rho * follow_on
    return w
