"""A Gymnasium environment as a learner sees it: features in, action numbers out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from tdref.arrays import Array, Indices, Vector
from tdref.control.observations import (
    FeatureFunction,
    Features,
    Observation,
    PairFeatures,
    feature_function,
)

if TYPE_CHECKING:
    import gymnasium

Env: TypeAlias = "gymnasium.Env[Any, Any]"
Seed: TypeAlias = "int | np.random.Generator | None"
ValueFunction = Callable[[Array, Features], Vector | float]
Schedule = float | Callable[[int], float]


@dataclass(frozen=True)
class Training:
    """What a learner ends with. As an array, it is its weights."""

    weights: Array
    returns: Vector  # the undiscounted sum of rewards of each finished episode
    lengths: Indices  # and its number of steps
    _features: Callable[[Observation], Features] = field(repr=False)
    _values: ValueFunction = field(repr=False)

    def estimate(self, observation: Observation) -> Vector:
        """The learned value of each action or, after prediction, the state's one value."""
        return np.asarray(self._values(self.weights, self._features(observation)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.weights, dtype, copy=copy)


class Interaction:
    """Steps an environment and keeps the score. `observation` and `x` describe where it is now.

    The environment is seeded from `rng`, so that its random numbers differ from the learner's.
    """

    def __init__(
        self, env: Env, features: FeatureFunction | PairFeatures | None, seed: Seed
    ) -> None:
        from gymnasium.spaces import Discrete

        if not isinstance(actions := getattr(env, "action_space", None), Discrete):
            raise ValueError(
                f"env is {env!r}, with action space {actions}. Pass one environment with "
                "Discrete actions, such as gymnasium.make('CartPole-v1')."
            )
        self.actions = range(actions.start, actions.start + actions.n)
        self.n_actions = len(self.actions)
        self.rng = np.random.default_rng(seed)
        if isinstance(features, PairFeatures):
            features = partial(features.stacked, self.actions)
        self.features = feature_function(env.observation_space, features)
        self._env = env
        self._seed: int | None = int(self.rng.integers(2**31))
        self._returns: list[float] = []
        self._lengths: list[int] = []
        self._running = False
        self.n_features = len(self.start())

    def start(self) -> Features:
        """The current features, after a reset if no episode is under way."""
        if not self._running:
            self.observation, _ = self._env.reset(seed=self._seed)
            self.x = self.features(self.observation)
            self._seed, self._running, self._return, self._length = None, True, 0.0, 0
        return self.x

    def step(self, action: int) -> tuple[float, Features, bool, bool]:
        """The reward, next features and flags. A terminal observation is never looked at."""
        self.observation, paid, terminated, truncated, _ = self._env.step(self.actions[action])
        if not math.isfinite(reward := float(paid)):
            raise ValueError(f"env gave the reward {reward}. Rewards must be finite.")
        if not terminated:
            self.x = self.features(self.observation)
        self._return += reward
        self._length += 1
        if terminated or truncated:
            self._returns.append(self._return)
            self._lengths.append(self._length)
            self._running = False
        return reward, self.x, bool(terminated), bool(truncated)

    def result(self, w: Array, values: ValueFunction) -> Training:
        require_bounded(bool(np.isfinite(w).all()))
        lengths = np.array(self._lengths, np.intp)
        return Training(w, np.array(self._returns), lengths, self.features, values)


def scheduled(schedule: Schedule, time: int) -> float:
    return schedule(time) if callable(schedule) else schedule


def require_bounded(finite: bool) -> None:
    if not finite:
        raise FloatingPointError("Learning diverged. Lower alpha, or scale the features down.")
