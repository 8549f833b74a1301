"""Small right candidates, to be altered one way at a time."""

import numpy as np


def td0(w, x, reward, x_next, terminated, alpha, gamma):
    return w + alpha * (reward + gamma * (not terminated) * (w @ x_next) - w @ x) * x


def td_target(rewards, next_values, terminated, gamma):
    return rewards + gamma * ~terminated * next_values


def q_learning(w, env, n_episodes, alpha, gamma, epsilon, until=any, patience=None):
    for _ in range(n_episodes):
        (x, _), flags, steps = env.reset(), (False, False), 0
        while not until(flags) and steps != patience:
            a = (
                env.action_space.sample()
                if np.random.default_rng().random() < epsilon
                else (w @ x).argmax()
            )
            x_next, reward, *flags, _ = env.step(a)
            w[a] += alpha * (reward + gamma * (not flags[0]) * (w @ x_next).max() - w[a] @ x) * x
            x, steps = x_next, steps + 1
    return w
