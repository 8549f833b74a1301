"""An environment that notes what a learner does in it. Importing this module imports Gymnasium."""

from typing import Any, SupportsFloat

import gymnasium

Info = dict[str, Any]


class Recorder(gymnasium.Wrapper[int, int, int, int]):
    """`episodes` holds the (state, action, reward) of each step."""

    def __init__(self, env: gymnasium.Env[int, int]) -> None:
        super().__init__(env)
        self.episodes: list[list[tuple[int, int, float]]] = []

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        self._state, info = super().reset(seed=seed, options=options)
        self.episodes.append([])
        return self._state, info

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, Info]:
        result = super().step(action)
        self.episodes[-1].append((self._state, action, float(result[1])))
        self._state = result[0]
        return result
