"""Right learners in plain NumPy, which every tool is given."""

import numpy as np

rng = np.random.default_rng()


def choose(w, x, epsilon):
    return int(rng.integers(len(w)) if rng.random() < epsilon else np.argmax(w @ x))


def td_step(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    discount = 0.0 if terminated else gamma
    delta = reward + discount * (w @ x_next) - w @ x
    return w + alpha * delta * x


def td_lambda_replay(w, episodes, alpha, gamma, lam):
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            bootstrap = 0.0 if step.terminated else w @ step.x_next
            z = gamma * lam * z + step.x
            w = w + alpha * (step.reward + gamma * bootstrap - w @ step.x) * z
    return w


def lambda_targets(rewards, next_values, terminated, truncated, gamma, lam):
    targets, ahead = np.zeros(len(rewards)), next_values[-1]
    for t in reversed(range(len(rewards))):
        if terminated[t] or truncated[t]:
            ahead = next_values[t]
        blend = (1 - lam) * next_values[t] + lam * ahead
        ahead = targets[t] = rewards[t] + gamma * (not terminated[t]) * blend
    return targets


def dqn_batch(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    targets = rewards + gamma * ~terminated * (next_obs @ w_target.T).max(axis=1)
    errors = targets - (obs * w[actions]).sum(axis=1)
    return w + alpha * np.eye(len(w))[actions].T @ (errors[:, None] * obs) / len(obs)


def sarsa_lambda_loop(w, env, n_episodes, alpha, gamma, lam, epsilon):
    z = np.zeros_like(w)
    for _ in range(n_episodes):
        z[:] = 0
        x, _ = env.reset()
        action, done = choose(w, x, epsilon), False
        while not done:
            x_next, reward, terminated, truncated, _ = env.step(action)
            next_action = choose(w, x_next, epsilon)
            q_next = 0.0 if terminated else w[next_action] @ x_next
            z *= gamma * lam
            z[action] += x
            w += alpha * (reward + gamma * q_next - w[action] @ x) * z
            x, action, done = x_next, next_action, terminated or truncated
    return w
