"""DQN and Double DQN: Q-learning with a network, a replay buffer and a target network."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators import MLP, Linear, SparseVector
from tdref.arguments import count, step_size, unit_interval
from tdref.arrays import Array, Matrix
from tdref.control.action_values import action_values
from tdref.control.batch import Batch, semi_gradient
from tdref.control.exploration import epsilon_greedy
from tdref.control.interaction import Env, Interaction, Schedule, Seed, Training, scheduled
from tdref.control.observations import FeatureFunction, Features


def dqn(
    env: Env,
    steps: int,
    *,
    gamma: float = 0.99,
    alpha: Schedule | None = None,
    epsilon: Schedule | None = None,
    double: bool = False,
    target_every: int | None = 100,
    train_every: int = 2,
    batch_size: int = 64,
    capacity: int = 100_000,
    w: ArrayLike | None = None,
    features: FeatureFunction | None = None,
    network: MLP | Linear | None = None,
    watch: Callable[[int, Array], object] | None = None,
    seed: Seed = 0,
) -> Training:
    """Act for `steps` steps, and every `train_every` take an Adam step on a replayed minibatch.

    The target network is a copy of the weights made every `target_every` steps; with None, the
    targets use the current weights. `alpha` and `epsilon` are numbers, or functions of the step's
    number. By default α falls from 0.004 to 0 over the run, and ε from 1 to 0.05 over its first
    fifth. `watch(steps_done, w)` is called after each step, with weights that it may keep.
    Mnih et al. (2015).
    """
    steps, gamma = count("steps", steps, least=0), unit_interval("gamma", gamma)
    train_every, batch_size = count("train_every", train_every), count("batch_size", batch_size)
    if target_every is not None:
        target_every = count("target_every", target_every)
    alpha = _falling(0.004, 0.0, steps) if alpha is None else alpha
    epsilon = _falling(1.0, 0.05, steps / 5) if epsilon is None else epsilon
    task = Interaction(env, features, seed)
    network = network or MLP(task.n_features, (64, 64), task.n_actions, "relu")
    q = action_values(task, network)
    w = w_target = q.initial_weights(w).copy()
    memory, adam = ReplayBuffer(min(count("capacity", capacity), steps), task.x), Adam(w.shape)

    with np.errstate(over="ignore", invalid="ignore"):
        for t in range(steps):
            x, explore = task.start(), unit_interval("epsilon", scheduled(epsilon, t))
            action = epsilon_greedy(q.values(w, x).tolist(), explore, task.rng)
            reward, x_next, terminated, _ = task.step(action)
            memory.add(x, action, reward, x_next, terminated)
            if target_every is None or t % target_every == 0:
                w_target = w
            if t % train_every == 0 and t + 1 >= min(batch_size, capacity):
                batch = memory.sample(batch_size, task.rng)
                direction = adam(semi_gradient(network, w, w_target, batch, gamma, double))
                w = w + step_size("alpha", scheduled(alpha, t)) * direction
            if watch:
                watch(t + 1, w.copy())
    return task.result(w, q.values)


double_dqn = partial(dqn, double=True)


class ReplayBuffer:
    """The latest transitions. Sparse features stay sparse until they are sampled."""

    def __init__(self, capacity: int, like: Features) -> None:
        sparse = isinstance(like, SparseVector)
        self._x = np.empty((2, capacity), object) if sparse else np.empty((2, capacity, len(like)))
        self._actions, self._rewards = np.empty(capacity, np.intp), np.empty(capacity)
        self._terminated = np.empty(capacity, bool)
        self._added = 0

    def add(self, x: Features, action: int, reward: float, x_next: Features, end: bool) -> None:
        i = self._added % len(self._actions)
        self._x[0, i], self._x[1, i] = x, x_next
        self._actions[i], self._rewards[i], self._terminated[i] = action, reward, end
        self._added += 1

    def sample(self, size: int, rng: np.random.Generator) -> Batch:
        rows = rng.integers(min(self._added, len(self._actions)), size=size)
        x: Matrix = self._x.take(rows, axis=1)
        x = np.array(x.tolist()) if x.ndim == 2 else x
        return Batch(x[0], self._actions[rows], self._rewards[rows], x[1], self._terminated[rows])


class Adam:
    """A gradient's running mean over the root of its running mean square. Kingma & Ba (2015)."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._mean, self._square, self._calls = np.zeros(shape), np.zeros(shape), 0

    def __call__(self, gradient: Array) -> Array:
        self._calls += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        spread = np.sqrt(self._square * (1 / (1 - 0.999**self._calls))) + 1e-8
        direction: Array = self._mean / (spread * (1 - 0.9**self._calls))
        return direction


def _falling(first: float, last: float, duration: float) -> Callable[[int], float]:
    return lambda t: last + (first - last) * max(0.0, 1 - t / duration)
