"""One step of DQN or Double DQN on a minibatch of transitions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators import LINEAR, Network
from tdref.arguments import flags, indices, numbers, step_size, unit_interval
from tdref.arrays import Array, Flags, Indices, Matrix, Vector


class Batch(NamedTuple):
    obs: Matrix
    actions: Indices
    rewards: Vector
    next_obs: Matrix
    terminated: Flags
    next_legal: Flags | None = None


def semi_gradient(
    network: Network, w: Array, w_target: Array, batch: Batch, gamma: float, double: bool
) -> Array:
    """The mean of δ·∇q̂(s, a), with δ = r + γ·m·q̂(s′, a′; w_target) − q̂(s, a).

    The best legal a′ is chosen by `w_target` or, if `double`, by `w`.
    """
    rows = np.arange(len(batch.obs))
    q_next = network.outputs(w_target, batch.next_obs)
    preferences = network.outputs(w, batch.next_obs) if double else q_next
    if batch.next_legal is not None:
        preferences = np.where(batch.next_legal, preferences, -np.inf)
    v_next = np.where(batch.terminated, 0.0, q_next[rows, preferences.argmax(axis=1)])
    q, pull_back = network.differentiate(w, batch.obs)
    delta = np.zeros(q.shape)
    delta[rows, batch.actions] = batch.rewards + gamma * v_next - q[rows, batch.actions]
    return pull_back(delta / len(rows))


def dqn_step(
    w: ArrayLike,
    obs: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    next_obs: ArrayLike,
    terminated: ArrayLike,
    alpha: float,
    gamma: float,
    w_target: ArrayLike | None = None,
    next_legal: ArrayLike | None = None,
    network: Network = LINEAR,
) -> Array:
    """The weights after one SGD step on the mean of ½δ², with the target held constant.

    Without `w_target`, the target uses `w`. Mnih et al. (2015).
    """
    columns = obs, actions, rewards, next_obs, terminated, next_legal
    return _step(network, w, w_target, columns, alpha, gamma, double=False)


def double_dqn_step(
    w: ArrayLike,
    obs: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    next_obs: ArrayLike,
    terminated: ArrayLike,
    alpha: float,
    gamma: float,
    w_target: ArrayLike | None = None,
    next_legal: ArrayLike | None = None,
    network: Network = LINEAR,
) -> Array:
    """As `dqn_step`, but `w` chooses the next action and `w_target` values it.

    Van Hasselt, Guez & Silver (2016).
    """
    columns = obs, actions, rewards, next_obs, terminated, next_legal
    return _step(network, w, w_target, columns, alpha, gamma, double=True)


def _step(
    network: Network,
    w: ArrayLike,
    w_target: ArrayLike | None,
    columns: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike, ArrayLike, ArrayLike | None],
    alpha: float,
    gamma: float,
    double: bool,
) -> Array:
    w = numbers("w", w)
    w_target = w if w_target is None else numbers("w_target", w_target, w.shape)
    batch = _checked(network, w, *columns)
    direction = semi_gradient(network, w, w_target, batch, unit_interval("gamma", gamma), double)
    return w + step_size("alpha", alpha) * direction


def _checked(
    network: Network,
    w: Array,
    obs: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike,
    next_obs: ArrayLike,
    terminated: ArrayLike,
    next_legal: ArrayLike | None,
) -> Batch:
    obs = numbers("obs", obs)
    if obs.ndim != 2 or not len(obs):
        raise ValueError(f"obs has shape {obs.shape}. Pass (B, inputs), with at least one row.")
    rows, n_actions = (len(obs),), network.outputs(w, obs[:1]).shape[1]
    terminated = flags("terminated", terminated, rows)
    if next_legal is not None:
        next_legal = flags("next_legal", next_legal, (*rows, n_actions))
        stuck = np.flatnonzero(~(terminated | next_legal.any(axis=1)))
        if stuck.size:
            raise ValueError(
                f"Row {stuck[0]} of next_legal has no legal action. Allow one, or set terminated."
            )
    return Batch(
        obs,
        indices("actions", actions, rows, n_actions),
        numbers("rewards", rewards, rows),
        numbers("next_obs", next_obs, obs.shape, unread=terminated[:, None]),
        terminated,
        next_legal,
    )
