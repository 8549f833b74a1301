"""A finite process as a Gymnasium environment. Importing this module imports Gymnasium."""

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from tdref.arrays import Vector
from tdref.processes import END, MDP, MRP

Info = dict[str, object]


class FiniteEnv(gymnasium.Env[np.int64, np.int64]):
    def __init__(self, process: MDP | MRP) -> None:
        self._n_actions = process.n_actions if isinstance(process, MDP) else 1
        self.observation_space = Discrete(process.n_states)
        self.action_space = Discrete(self._n_actions)
        self._outcomes, self._start = process.outcomes, process.start.cumsum()
        self._offsets: list[int] = self._outcomes.offsets.tolist()
        self._state: int | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.int64, Info]:
        super().reset(seed=seed)
        self._state = self._draw(self._start)
        return np.int64(self._state), {}

    def step(self, action: np.int64) -> tuple[np.int64, float, bool, bool, Info]:
        if (state := self._state) is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        if not 0 <= action < self._n_actions:
            raise ValueError(f"action is {action}. Pass one from 0 to {self._n_actions - 1}.")
        outcomes, pair = self._outcomes, state * self._n_actions + int(action)
        first, last = self._offsets[pair : pair + 2]
        drawn = first + self._draw(outcomes.probability[first:last].cumsum())
        successor, reward = int(outcomes.successor[drawn]), float(outcomes.reward[drawn])
        terminated = successor == END
        self._state = None if terminated else successor
        return np.int64(state if terminated else successor), reward, terminated, False, {}

    def _draw(self, totals: Vector) -> int:
        return int(totals.searchsorted(self.np_random.random() * totals[-1], side="right"))
