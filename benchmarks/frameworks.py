"""One right candidate for each shape, in NumPy, PyTorch or JAX, for benchmarks/interfaces.py.

FRAMEWORK in the environment chooses. JAX's functions are compiled, as its users would have them.
"""

import os

import numpy as np

import tdcheck

FRAMEWORK = os.environ.get("FRAMEWORK", "numpy")
if FRAMEWORK == "jax":
    from jax import jit
    from jax.numpy import asarray as array
elif FRAMEWORK == "torch":
    from torch import as_tensor as array

    def jit(function):
        return lambda *arguments: function(*map(array, arguments))
else:
    array = np.asarray

    def jit(function):
        return function


@jit
def traced(w, z, x, reward, x_next, discount, decay, alpha):
    z = decay * z + x
    return w + alpha * (reward + discount * (w @ x_next) - w @ x) * z, z


@tdcheck.candidate("td0", precision="float32")
def step(w, x, reward, x_next, terminated, alpha, gamma):
    return traced(w, x, x, reward, x_next, gamma * (not terminated), 0.0, alpha)[0]


@tdcheck.candidate("td_lambda", precision="float32")
def replay(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros(len(w))
        for s in episode:
            discount = gamma * (not s.terminated)
            w, z = traced(w, z, s.x, s.reward, s.x_next, discount, gamma * lam, alpha)
    return w


@jit
def one_step_targets(rewards, discounts, next_values):
    return rewards + discounts * next_values


@tdcheck.candidate("td_target", precision="float32")
def targets(rewards, next_values, terminated, gamma):
    return one_step_targets(rewards, gamma * ~terminated, next_values)


@jit
def descended(w, obs, chosen, goals, alpha):
    errors = goals - (chosen * (obs @ w.T)).sum(1)
    return w + alpha * (chosen.T * errors) @ obs / len(obs)


@tdcheck.candidate("dqn", precision="float32")
def batch(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
    goals = one_step_targets(rewards, gamma * ~terminated, (next_obs @ w_target.T).max(1))
    return descended(w, obs, np.eye(len(w))[actions], goals, alpha)


@tdcheck.candidate("q_learning", precision="float32")
def loop(w, env, n_episodes, alpha, gamma, epsilon):
    for _ in range(n_episodes):
        (x, _), over = env.reset(), False
        while not over:
            explores = env.np_random.random() < epsilon
            action = env.action_space.sample() if explores else (w @ x).argmax()
            x_next, reward, terminated, truncated, _ = env.step(action)
            goal = np.array([reward + gamma * (not terminated) * (w @ x_next).max()])
            w = np.asarray(descended(w, x[None], np.eye(len(w))[[action]], goal, alpha))
            x, over = x_next, terminated or truncated
    return w
