"""Any algorithm, fed one transition at a time."""

import math
from collections import deque
from collections.abc import Iterable
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms.catalogue import find
from tdref.algorithms.memory import Memory, Settings, restart
from tdref.algorithms.steps import Step, Transition, discounted, join
from tdref.approximators import LINEAR, Approximator, Linear
from tdref.arrays import Vector


class Learner:
    """A prediction algorithm that learns from one `Transition` at a time, on a copy of `w`.

    Features are dense or `SparseVector`s. `beta` is `alpha` unless given.
    """

    def __init__(
        self,
        algorithm: str,
        w: ArrayLike,
        *,
        gamma: float,
        alpha: float = math.nan,
        lam: float = 0.0,
        beta: float | None = None,
        n: int = 1,
        ridge: float = 1e-6,
        approximator: Approximator = LINEAR,
    ) -> None:
        self._algorithm = chosen = find(algorithm)
        self._span = {"step": 1, "n": n, "episode": math.inf}[chosen.lookahead]
        self._waiting: deque[Step] = deque()
        self._ridge = ridge
        v = None if isinstance(approximator, Linear) else approximator
        self._settings = Settings(alpha, alpha if beta is None else beta, gamma, lam, v)
        w = np.array(w, dtype=np.float64)
        d = len(w)
        shapes = {"z": d, "carry": 1, "h": d, "A": (d, d), "b": d}
        self._memory = Memory(
            w, *(np.zeros(shape if part in chosen.uses else 0) for part, shape in shapes.items())
        )

    @property
    def w(self) -> Vector:
        """The weights: the same array throughout, which updates change in place."""
        m = self._memory
        if self._algorithm.least_squares == "batch":
            try:
                m.w[:] = np.linalg.solve(m.A + self._ridge * np.eye(len(m.w)), m.b)
            except np.linalg.LinAlgError:
                m.w[:] = np.nan
        return m.w

    def update(self, step: Transition) -> None:
        """Learn from a transition, and end the episode if either of its flags is set."""
        self._learn(step)
        if step.terminated or step.truncated:
            self.end_episode()

    def cut_trace(self) -> None:
        """Set the trace to zero, as Watkins's Q(λ) does after an exploratory action."""
        restart(self._memory, True)

    def end_episode(self) -> None:
        """Make the updates that were waiting for later rewards, and restart the traces."""
        returns: list[Step] = []
        while self._waiting:
            last = self._waiting.pop()
            returns.append(join(last, returns[-1]) if returns else last)
        for step in reversed(returns):
            self._algorithm.rule(self._memory, step, self._settings)
        self.cut_trace()

    def _learn(self, transition: Transition) -> None:
        step = discounted(transition, self._settings.gamma)
        if self._span > 1:
            self._waiting.append(step)
            if len(self._waiting) < self._span:
                return
            step = reduce(join, self._waiting)
            self._waiting.popleft()
        self._algorithm.rule(self._memory, step, self._settings)


def replay(
    algorithm: str,
    episodes: Iterable[Iterable[Transition]],
    w: ArrayLike,
    *,
    gamma: float,
    alpha: float = math.nan,
    lam: float = 0.0,
    beta: float | None = None,
    n: int = 1,
    ridge: float = 1e-6,
    approximator: Approximator = LINEAR,
) -> Vector:
    """The weights after learning from recorded episodes, starting from `w`.

    An episode ends where its list does. Weights that overflow come back as they are, not finite.
    """
    learner = Learner(
        algorithm,
        w,
        gamma=gamma,
        alpha=alpha,
        lam=lam,
        beta=beta,
        n=n,
        ridge=ridge,
        approximator=approximator,
    )
    with np.errstate(all="ignore"):
        for episode in episodes:
            for step in episode:
                learner._learn(step)
            learner.end_episode()
        return learner.w


def td0(
    w: Vector, step: Transition, alpha: float, gamma: float, approximator: Approximator = LINEAR
) -> Vector:
    """Semi-gradient TD(0): w + αρδ∇v̂(x), with the target held constant."""
    return replay("td0", [[step]], w, alpha=alpha, gamma=gamma, approximator=approximator)


def residual_gradient(
    w: Vector, step: Transition, alpha: float, gamma: float, approximator: Approximator = LINEAR
) -> Vector:
    """The true gradient step on ½δ²: w + αρδ(∇v̂(x) − γ∇v̂(x′))."""
    return replay(
        "residual_gradient", [[step]], w, alpha=alpha, gamma=gamma, approximator=approximator
    )
