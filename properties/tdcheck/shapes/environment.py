"""The Gymnasium environment that a training loop is run in."""

from typing import Any

import gymnasium
import numpy as np

from tdcheck.cases.case import Case
from tdcheck.readings import as_array
from tdcheck.shapes.shape import OWN_TIME_LIMIT, Misconduct


class ScriptedEnv(gymnasium.Env[Any, Any]):
    """Plays a case's episodes in turn, whatever the actions, and records the actions.

    Gymnasium's `check_env` asks two things of a seeded reset. The same seed must play the same
    episode, and its first step must not truncate: where it would, a self-loop comes first.
    """

    def __init__(self, case: Case, numbered: bool = False, reuses_buffer: bool = False) -> None:
        self._case, self._steps, self._spans = case, case.steps(), case.spans()
        self._numbered = numbered
        d = case.x.shape[1]
        self._buffer = np.zeros(d) if reuses_buffer else None
        seen = np.concatenate([case.x, case.x_next])
        box = gymnasium.spaces.Box(min(0, seen.min()), max(1, seen.max()), (d,), np.float64)
        self.observation_space = gymnasium.spaces.Discrete(d) if numbered else box
        self._n_actions = case.legal.shape[1]
        seed = int(np.random.randint(2**31))  # noqa: NPY002 (a check seeds the global generator)
        self.action_space = gymnasium.spaces.Discrete(self._n_actions, seed=seed)
        super().reset(seed=seed + 1)

        self._upcoming = 0
        self._episode_of_seed: dict[int, int] = {}
        self._episode = 0
        self._row: int | None = None  # None between episodes
        self._loops_first = False
        self._taken: list[tuple[int, int, bool]] = []  # row, action, and whether a self-loop
        self._overran = ""
        self._calls_left = 10_000 + 10 * len(case)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._count_call()
        self._episode = self._upcoming
        if seed is not None:
            self._episode = self._episode_of_seed.setdefault(seed, self._upcoming)
        self._row = self._spans[self._episode].start
        self._loops_first = seed is not None and self._steps[self._row].truncated
        return self._observe(self._steps[self._row].x), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._count_call()
        if self._row is None:
            # Told afterwards, so that a loop that would never stop is told apart.
            self._overran = self._overran or self._when_over()
            return self._observe(self._steps[0].x), 0.0, True, True, {}
        number = action if isinstance(action, int | np.integer) else as_array(action).item()
        if number not in range(self._n_actions):
            raise Misconduct(f"takes action {action}, which is not in {self.action_space}")
        step = self._steps[self._row]
        self._taken.append((self._row, int(number), self._loops_first))
        self._upcoming = (self._episode + 1) % len(self._spans)
        if self._loops_first:
            self._loops_first = False
            return self._observe(step.x), step.reward, False, False, {}
        self._row = None if step.terminated or step.truncated else self._row + 1
        return self._observe(step.x_next), step.reward, step.terminated, step.truncated, {}

    def steps_taken(self) -> Case | None:
        """With their actions. An episode that was left counts as truncated there."""
        if not self._taken:
            return None
        rows, actions, loops = map(np.array, zip(*self._taken, strict=True))
        taken = self._case.rows(rows).but(action=actions)
        taken.x_next[loops] = taken.x[loops]
        taken.terminated[loops] = taken.truncated[loops] = False
        self._left = ~taken.ended & (np.diff(rows, append=-1) != 1 - loops)
        taken.truncated[self._left] = True
        return taken

    def experience(self) -> Case:
        """The steps taken, if they were taken by the rules."""
        if self._overran:
            raise Misconduct(f"calls step() {self._overran}, without calling reset()")
        if (taken := self.steps_taken()) is None:
            raise Misconduct("never steps the environment")
        for span in taken.spans() if self._left.any() else ():
            if self._left[span.stop - 1] and (length := span.stop - span.start) < OWN_TIME_LIMIT:
                raise Misconduct(f"leaves an episode after {length} step(s), before it has ended")
        return taken

    def _observe(self, x: Any) -> Any:
        if self._numbered:
            return int(x.argmax())
        if self._buffer is None:
            return x.copy()
        self._buffer[:] = x
        return self._buffer

    def _count_call(self) -> None:
        self._calls_left -= 1
        if self._calls_left < 0:
            raise Misconduct("never finishes: it goes on long after `n_episodes` episodes", "crash")

    def _when_over(self) -> str:
        if not self._taken:
            return "at the start"
        terminated = self._steps[self._taken[-1][0]].terminated
        return f"after the episode was {'terminated' if terminated else 'truncated'}"
