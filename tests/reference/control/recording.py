"""An awkward environment that keeps a record of what happened in it."""

from typing import NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete


class Event(NamedTuple):
    x: np.ndarray
    action: int  # counted from 0
    reward: float
    x_next: np.ndarray
    terminated: bool
    truncated: bool


class Recording(gymnasium.Env):
    """Its actions start at −1, it reuses one observation buffer, and it ends in every way."""

    observation_space = Box(-1, 1, (4,), np.float64)

    def __init__(self):
        self.action_space = Discrete(3, start=-1)
        self.episodes, self.buffer = [], np.zeros(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.episodes.append([])
        self.buffer[:] = self.np_random.uniform(-1, 1, 4)
        return self.buffer, {}

    def step(self, action):
        assert action in self.action_space
        x, reward = self.buffer.copy(), self.np_random.normal()
        self.buffer[:] = self.np_random.uniform(-1, 1, 4)
        flags = self.np_random.random(2) < 0.15
        self.episodes[-1].append(Event(x, action + 1, reward, self.buffer.copy(), *flags))
        return self.buffer, reward, *flags, {}
