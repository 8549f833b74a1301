"""Action values as a value function of state–action pairs, which any prediction rule can learn."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators import LINEAR, MLP, Approximator, Linear, SparseVector
from tdref.arguments import numbers
from tdref.arrays import Array, Indices, Vector
from tdref.control.interaction import Interaction
from tdref.control.observations import Features, merged, sparse


class LinearQ:
    """q̂(s, a) = w[a]·x(s). A pair's features are x(s) in the block of a, and 0 elsewhere."""

    def __init__(self, task: Interaction) -> None:
        self.approximator: Approximator = LINEAR
        self.shape = (task.n_actions, task.n_features)
        self._size = task.n_actions * task.n_features
        self._blocks = np.arange(0, self._size, task.n_features)[:, None]

    def initial_weights(self, w: ArrayLike | None) -> Array:
        return np.zeros(self.shape) if w is None else numbers("w", w, self.shape)

    def values(self, w: Array, x: Features) -> Vector:
        if isinstance(x, SparseVector):
            w, x = w.take(x.indices, axis=1), x.values
        q: Vector = w.dot(x)
        return q

    def pair(self, x: Features, action: int) -> Vector:
        x = sparse(x)
        return cast(Vector, SparseVector(x.indices + action * x.size, x.values, self._size))

    def mixture(self, x: Features, policy: list[float]) -> Vector:
        """Σ π(a)·pair(x, a), whose value is the expected action value."""
        x = sparse(x)
        where, values = x.indices + self._blocks, np.multiply.outer(policy, x.values)
        return cast(Vector, SparseVector(where.ravel(), values.ravel(), self._size))


class SharedQ:
    """q̂(s, a) = w·x(s, a). A state's features are those of its pairs, end to end."""

    def __init__(self, task: Interaction) -> None:
        self.approximator: Approximator = LINEAR
        self._n_actions, self._size = task.n_actions, task.n_features // task.n_actions

    def initial_weights(self, w: ArrayLike | None) -> Array:
        return np.zeros(self._size) if w is None else numbers("w", w, (self._size,))

    def values(self, w: Array, x: Features) -> Vector:
        actions, where, values = self._entries(x)
        return np.bincount(actions, values * w[where], self._n_actions).astype(np.float64)

    def pair(self, x: Features, action: int) -> Vector:
        actions, where, values = self._entries(x)
        own = actions == action
        return cast(Vector, SparseVector(where[own], values[own], self._size))

    def mixture(self, x: Features, policy: list[float]) -> Vector:
        actions, where, values = self._entries(x)
        return cast(Vector, merged(where, values * np.array(policy)[actions], self._size))

    def _entries(self, x: Features) -> tuple[Indices, Indices, Vector]:
        x = sparse(x)
        return x.indices // self._size, x.indices % self._size, x.values


class NetworkQ:
    """q̂(s, ·) is a network's output. A pair is x(s) followed by a weight for each action."""

    def __init__(self, task: Interaction, network: MLP) -> None:
        if (network.n_inputs, network.n_outputs) != (task.n_features, task.n_actions):
            raise ValueError(
                f"network has {network.n_inputs} inputs and {network.n_outputs} outputs. "
                f"Pass MLP({task.n_features}, n_outputs={task.n_actions}) for this environment."
            )
        self.approximator: Approximator = self
        self._network, self._rng = network, task.rng

    def initial_weights(self, w: ArrayLike | None) -> Array:
        if w is None:
            return self._network.initial_weights(self._rng)
        return numbers("w", w, (self._network.n_weights,))

    def values(self, w: Array, x: Features) -> Vector:
        return self._network.outputs(w, np.asarray(x)[None]).ravel()

    def pair(self, x: Features, action: int) -> Vector:
        return self.mixture(x, [a == action for a in range(self._network.n_outputs)])

    def mixture(self, x: Features, policy: list[float]) -> Vector:
        return np.concatenate([np.asarray(x), policy])

    def value(self, w: Vector, x: Vector) -> float:
        split = self._network.n_inputs
        return float(self.values(w, x[:split]).dot(x[split:]))

    def gradient(self, w: Vector, x: Vector) -> Vector:
        split = self._network.n_inputs
        _, pull_back = self._network.differentiate(w, x[None, :split])
        return pull_back(x[None, split:])


ActionValues = LinearQ | SharedQ | NetworkQ


def action_values(task: Interaction, network: MLP | Linear) -> ActionValues:
    return LinearQ(task) if isinstance(network, Linear) else NetworkQ(task, network)
