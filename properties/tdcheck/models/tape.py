"""What a model reads: a case spelt out as coefficients, and a formula in named parts.

A fault or a variant is an edit to a tape. Unedited, every model equals the reference.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdref import LINEAR, Approximator
from tdref.arrays import Array, Flags

TIE = 2.0**-14  # action values this close, relative to their terms, may tie in float32


def tie_width(case: Case, weights: Array, x: Array) -> Array:
    """How close action values at x may tie. A weight that cancelled keeps its old rounding."""
    return np.asarray(TIE * ((abs(weights) + case.weight_scale / 16) @ abs(x)[..., None]).max(-2))


class Undefined(Exception):
    """The model cannot say what the code would do with this case."""


class Raises(Undefined):
    """Code with this fault would be likely to raise on this case."""


_identity = cache(np.eye)


class Moment:
    """Everything known at one step (or of a whole batch), for the parts of a formula to read."""

    t: int
    w: Array
    w_before: Array  # before the episode's last update
    w_episode: Array  # at the episode's start
    alpha: Any
    beta: Any
    rho: Any
    reward: Any
    discount: Any  # γ·m
    action: Any
    q: Array
    q_next: Array
    q_online: Array  # at the next state, under the online weights
    policy: Array  # the weight of each next action in the bootstrap
    v: Any
    v_next: Any
    delta: Any
    g: Array  # ∇v(x)
    direction: Array
    z_before: Array
    decayed: Array
    z: Array
    h: Array
    v_old: float
    follow_on: float
    rho_before: float
    explored: bool
    explored_before: bool
    steps_ahead: Any  # the length of each n-step window

    def __init__(self, tape: Tape) -> None:
        self.tape = tape

    @property
    def g_next(self) -> Array:
        """∇v(x′)."""
        return self.gradient_at(self.tape.x_next[self.t], self.policy if self.w.ndim > 1 else None)

    def gradient_at(self, x: Array, actions: Array | None) -> Array:
        if actions is None:
            return self.tape.approximator.gradient(self.w, x)
        return actions[:, None] * x

    def only(self, action: Any) -> Array:
        """The policy that always takes `action`."""
        return np.asarray(_identity(len(self.w))[action])


Part = Callable[[Moment], Any]
Rounding = Callable[[Any], Any]


def unchanged(value: Any) -> Any:
    return value


@dataclass(slots=True)
class Formula:
    """TD(λ), part by part. Other algorithms replace a few parts, and so do faults."""

    # The TD error.
    value_weights: Part = lambda s: s.w
    next_weights: Part = lambda s: s.w
    masked: Callable[[Moment, Array], Array] = lambda s, q: np.where(s.tape.case.legal, q, -np.inf)
    chooser: Part = lambda s: s.q_next
    policy: Part = lambda s: s.only(s.tape.formula.chooser(s).argmax(axis=-1))
    next_value: Part = lambda s: (s.policy * s.q_next).sum(axis=-1)
    target: Part = lambda s: s.reward + s.discount * s.v_next
    error: Part = lambda s: s.tape.formula.whole_target(s.tape.formula.target(s)) - s.tape.own * s.v
    bootstrap_discount: Part = lambda s: s.tape.decay ** (s.steps_ahead - 1) * s.tape.gamma
    # The trace.
    direction: Part = lambda s: s.g
    follow_on: Part | None = None
    choosing_weights: Part = lambda s: s.w
    cut: Part | None = None
    decayed: Part = lambda s: s.tape.decay * s.z_before
    trace: Part = lambda s: s.rho * (s.decayed + s.direction)
    credit: Part = lambda s: s.z
    # The update.
    increment: Part = lambda s: s.alpha * s.delta * s.tape.formula.credit(s)
    correction: Part | None = None
    secondary: Part | None = None
    remembered: Part = lambda s: s.v_next
    slope: Rounding = unchanged  # of a batch loss, at δ
    clipped: Callable[[Array], tuple[Array, Array]] = lambda rho: (np.minimum(rho, 1),) * 2
    # Where code can lose the fractions.
    whole_start: Rounding = unchanged
    whole_target: Rounding = unchanged
    whole_sum: Rounding = unchanged
    whole_increment: Rounding = unchanged
    whole_weights: Rounding = unchanged
    whole_result: Rounding = unchanged


class Tape:
    """Edits replace these arrays; they never write into them."""

    __slots__ = (
        "active", "alpha", "approximator", "backward", "beta", "carry", "carry_scalars",
        "carry_secondary", "case", "choose", "decay", "formula", "gain", "gamma", "keep", "lam",
        "n", "nested", "order", "own", "reward", "rho", "sequential", "w", "w_target", "x",
        "x_next",
    )  # fmt: skip
    case: Case
    formula: Formula
    gamma: float
    decay: float
    own: float

    def __init__(self, case: Case, formula: Formula, approximator: Approximator = LINEAR) -> None:
        self.formula = formula
        self.approximator = approximator
        self.choose: Callable[[int], int] = lambda ways: 0  # picks among unobservable events
        self.w, self.w_target = case.w, case.w_target
        self.gamma, self.lam, self.n = case.gamma, case.lam, case.n
        self.decay = case.gamma * case.lam  # what a trace or a return shrinks by in a step
        self.own = 1.0  # the coefficient of v(x) in δ
        self.gain = 1.0  # multiplies each update
        self.sequential = False  # w is updated from the new secondary weights
        self.nested = False  # a return recurs on returns, not on advantages
        self.backward = 0  # the axis along which returns are summed
        self.load(case)

    def load(self, case: Case) -> None:
        self.case = case
        self.x, self.x_next, self.reward, self.rho = case.x, case.x_next, case.reward, case.rho
        self.keep: Array = np.where(case.terminated, 0.0, 1.0)  # m
        self.carry: Array = np.where(case.ended, 0.0, 1.0)  # 0 where a trace or a return is cut
        self.carry_scalars = self.carry  # for v_old and the follow-on trace
        self.carry_secondary: Array = np.ones(len(case))
        self.active: Flags = np.ones(case.reward.shape, bool)
        self.alpha: Array = case.alpha * self.carry_secondary
        self.beta: Array = case.beta * self.carry_secondary
        self.order = list(range(len(case)))

    def shake(self, rng: np.random.Generator, by: float) -> None:
        """Disturb every number as rounding would, by a relative `by`."""
        for name in ("w", "w_target", "x", "x_next", "reward", "rho", "alpha", "beta", "keep"):
            array = getattr(self, name)
            setattr(self, name, array * (1 + by * rng.normal(size=array.shape)))
        self.decay *= 1 + by * rng.normal()
        self.gamma *= 1 + by * rng.normal()
