"""A minibatch in, the weights after one step of gradient descent out."""

import numpy as np

from tests.zoo.specimen import right


@right("dqn")
def dqn(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    rows = np.arange(len(obs))
    q_next = next_obs @ w_target.T
    v_next = q_next.max(axis=1)
    targets = rewards + gamma * np.where(terminated, 0.0, v_next)
    delta = targets - (obs @ w.T)[rows, actions]
    step = np.zeros_like(w)
    np.add.at(step, actions, delta[:, None] * obs)
    return w + alpha * step / len(obs)


@right("dqn")
def masked(w, w_target, obs, actions, rewards, next_obs, next_legal, terminated, alpha, gamma):
    rows = np.arange(len(obs))
    q_next = next_obs @ w_target.T
    v_next = np.where(next_legal, q_next, -np.inf).max(axis=1)
    targets = rewards + gamma * np.where(terminated, 0.0, v_next)
    delta = targets - (obs @ w.T)[rows, actions]
    step = np.zeros_like(w)
    np.add.at(step, actions, delta[:, None] * obs)
    return w + alpha * step / len(obs)


@right("double_dqn")
def double(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    rows = np.arange(len(obs))
    best = (next_obs @ w.T).argmax(axis=1)
    v_next = (next_obs @ w_target.T)[rows, best]
    targets = rewards + gamma * np.where(terminated, 0.0, v_next)
    delta = targets - (obs @ w.T)[rows, actions]
    step = np.zeros_like(w)
    np.add.at(step, actions, delta[:, None] * obs)
    return w + alpha * step / len(obs)


@right("double_dqn")
def double_masked(
    w, w_target, obs, actions, rewards, next_obs, next_legal, terminated, alpha, gamma
):
    """Row by row; a tie goes to the last action."""
    new = w.copy()
    for i, a in enumerate(actions):
        target = rewards[i]
        if not terminated[i]:
            legal = np.flatnonzero(next_legal[i])
            _, best = max((w[b] @ next_obs[i], b) for b in legal)
            target += gamma * (w_target[best] @ next_obs[i])
        new[a] += alpha / len(obs) * (target - w[a] @ obs[i]) * obs[i]
    return new


@right("dqn", fixed={"gamma": 0.99})
def no_target_network(w, obs, actions, rewards, next_obs, terminated, alpha):
    q = obs @ w.T
    wanted = q.copy()
    wanted[np.arange(len(q)), actions] = rewards + 0.99 * ~terminated * (next_obs @ w.T).max(1)
    w -= alpha * (q - wanted).T @ obs / len(q)
    return w


@right("dqn", features="one_hot", also={"integer-rewards"})
def tabular(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
    states, next_states = obs.argmax(axis=1), next_obs.argmax(axis=1)
    targets = rewards + gamma * ~terminated * w_target[:, next_states].max(axis=0)
    np.add.at(w, (actions, states), alpha * (targets - w[actions, states]) / len(obs))
    return w


@right("dqn", "loss-scale")
def mse_float32(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
    w, w_target, obs, rewards, next_obs = map(np.float32, (w, w_target, obs, rewards, next_obs))
    chosen = np.eye(len(w), dtype=np.float32)[actions]
    targets = rewards + gamma * (next_obs @ w_target.T).max(axis=1) * ~terminated
    errors = (obs @ w.T * chosen).sum(axis=1) - targets
    return w - alpha * 2 * (chosen.T * errors) @ obs / len(obs)


@right("dqn", "loss-scale")
def summed(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
    delta = rewards + gamma * ~terminated * (next_obs @ w_target.T).max(axis=1)
    delta -= np.einsum("bd,bd->b", w[actions], obs)
    return w + alpha * np.einsum("b,ba,bd->ad", delta, np.eye(len(w))[actions], obs)


@right("double_dqn", "loss-scale")
def summed_squares(w, w_target, obs, actions, rewards, next_obs, terminated, alpha, gamma):
    v_next = (w_target[(w @ next_obs.T).argmax(axis=0)] * next_obs).sum(axis=1)
    delta = rewards + gamma * ~terminated * v_next - (w[actions] * obs).sum(axis=1)
    return w + 2 * alpha * (np.eye(len(w))[actions].T * delta) @ obs


@right("dqn", "huber")
def huber(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    rows = np.arange(len(obs))
    q_next = next_obs @ w_target.T
    v_next = q_next.max(axis=1)
    targets = rewards + gamma * np.where(terminated, 0.0, v_next)
    delta = targets - (obs @ w.T)[rows, actions]
    step = np.zeros_like(w)
    np.add.at(step, actions, delta.clip(-1, 1)[:, None] * obs)
    return w + alpha * step / len(obs)


@right("double_dqn", "huber", "loss-scale")
def huber_summed_float32(
    w, w_target, obs, actions, rewards, next_obs, next_legal, terminated, alpha, gamma
):
    w, w_target, obs, rewards, next_obs = map(np.float32, (w, w_target, obs, rewards, next_obs))
    best = np.where(next_legal, next_obs @ w.T, -np.inf).argmax(axis=1)
    v_next = (w_target[best] * next_obs).sum(axis=1)
    errors = (w[actions] * obs).sum(axis=1) - rewards - gamma * v_next * ~terminated
    slopes = np.where(np.abs(errors) < 1, errors, np.sign(errors))
    np.subtract.at(w, actions, alpha * slopes[:, None] * obs)
    return w
