"""Any algorithm, fed one transition at a time."""

from collections import deque
from collections.abc import Iterable
from copy import copy
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms.memory import Settings, restart
from tdref.algorithms.method import RIDGE, Method, finite
from tdref.algorithms.steps import Step, Transition, join
from tdref.approximators import LINEAR, Approximator, SparseVector
from tdref.arrays import Vector


class Learner:
    """A prediction algorithm that learns from one `Transition` at a time, on a copy of `w`.

    Features are dense or `SparseVector`s. `beta` follows `alpha` unless it is given. The
    settings may be any finite numbers: the equations are applied as they stand.
    """

    def __init__(
        self,
        algorithm: str,
        w: ArrayLike,
        *,
        gamma: float,
        alpha: float | None = None,
        lam: float = 0.0,
        beta: float | None = None,
        n: int = 1,
        ridge: float = RIDGE,
        approximator: Approximator = LINEAR,
    ) -> None:
        self._method = method = Method(algorithm, n, ridge, approximator)
        weights = np.asarray(w, dtype=np.float64)
        if weights.ndim != 1:
            raise ValueError(f"w has shape {weights.shape}. Pass one flat vector of weights.")
        self._memory = method.memory(weights)
        self._waiting: deque[Step] = deque()
        self._beta = None if beta is None else finite("beta", beta)
        gamma, lam = finite("gamma", gamma), finite("lam", lam)
        self._settings = Settings(0.0, 0.0, gamma, lam, method.approximator)
        self.alpha = method.required_alpha(alpha)

    @property
    def w(self) -> Vector:
        """The weights: the same array throughout, which updates change in place."""
        if self._method.algorithm.least_squares == "batch":
            self._memory.w[:] = self._method.solution(self._memory.A.T, self._memory.b)
        return self._memory.w

    @property
    def alpha(self) -> float:
        """The step size, which may be changed between updates."""
        return self._settings.alpha

    @alpha.setter
    def alpha(self, alpha: float) -> None:
        alpha = finite("alpha", alpha)
        self._settings = Settings(
            alpha, alpha if self._beta is None else self._beta, *self._settings[2:]
        )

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
            self._method.algorithm.rule(self._memory, step, self._settings)
        self.cut_trace()

    def _learn(self, t: Transition) -> None:
        discount = 0.0 if t.terminated else self._settings.gamma
        x, x_next = self._features("x", t.x), self._features("x_next", t.x_next)
        step = Step(x, float(t.reward), discount, x_next, float(t.rho))
        if self._method.span > 1:
            self._waiting.append(step._replace(x=copy(x), x_next=copy(x_next)))
            if len(self._waiting) < self._method.span:
                return
            step = reduce(join, self._waiting)
            self._waiting.popleft()
        self._method.algorithm.rule(self._memory, step, self._settings)

    def _features(self, name: str, x: Vector) -> Vector:
        if self._method.approximator is not None:
            return x
        if isinstance(x, SparseVector):
            shape = (x.size,)
        else:
            x = np.asarray(x, np.float64)
            shape = x.shape
        if shape != self._memory.w.shape:
            raise ValueError(
                f"{name} has shape {shape}, but w has shape {self._memory.w.shape}. "
                "Pass one feature for each weight."
            )
        return x


def replay(
    algorithm: str,
    episodes: Iterable[Iterable[Transition]],
    w: ArrayLike,
    *,
    gamma: float,
    alpha: float | None = None,
    lam: float = 0.0,
    beta: float | None = None,
    n: int = 1,
    ridge: float = RIDGE,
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
