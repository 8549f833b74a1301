"""The loop shape: a whole training loop around a Gymnasium environment."""

import numpy as np

import tdcheck


@tdcheck.candidate("q_learning")
def q_learning(w, env, n_episodes, alpha, gamma, epsilon):
    for _ in range(n_episodes):
        x, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            explore = env.np_random.random() < epsilon
            action = env.action_space.sample() if explore else np.argmax(w @ x)
            x_next, reward, terminated, truncated, _ = env.step(action)
            target = reward if terminated else reward + gamma * np.max(w @ x_next)
            w[action] += alpha * (target - w[action] @ x) * x
            x = x_next
    return w
