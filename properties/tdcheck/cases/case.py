"""One input to a candidate, whatever its shape: a table of steps, weights and hyperparameters."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tdcheck.options import require_range
from tdref import LINEAR, Approximator, Transition, replay
from tdref.arrays import Array, Flags, Indices

PER_STEP = ("x", "reward", "x_next", "terminated", "truncated", "rho", "action", "legal")
HYPERPARAMETERS = ("alpha", "beta", "gamma", "lam", "n", "ridge", "epsilon")


@dataclass(frozen=True, eq=False)
class Case:
    """Arrays of steps have time on their first axis.

    In the targets shape `x` and `x_next` hold values instead of features, and `w` is empty.
    """

    w: Array
    w_target: Array
    x: Array
    reward: Array
    x_next: Array
    terminated: Flags
    truncated: Flags
    rho: Array
    action: Indices
    legal: Flags
    alpha: float
    beta: float
    gamma: float
    lam: float
    n: int
    ridge: float
    epsilon: float
    integer_rewards: bool = False

    @classmethod
    def of(cls, w: Array, step: Transition, alpha: float, gamma: float) -> Self:
        """The case that holds one step."""
        columns: dict[str, Any] = {name: np.array([v]) for name, v in step._asdict().items()}
        return cls(
            w=w, w_target=w, **columns, action=np.zeros(1, np.intp), legal=np.ones((1, 1), bool),
            alpha=alpha, beta=alpha, gamma=gamma, lam=0.0, n=1, ridge=1.0, epsilon=0.0,
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.reward)

    @property
    def ended(self) -> Flags:
        return self.terminated | self.truncated

    @property
    def started(self) -> Flags:
        started = np.roll(self.ended, 1, axis=0)
        started[0] = True
        return started

    @property
    def size(self) -> int:
        return self.x.size + self.w.size

    @cached_property
    def weight_scale(self) -> float:
        """The size of the first weights, and of what a reward adds to them."""
        return float(abs(self.w).max() + self.alpha * abs(self.reward).max() * abs(self.x).max())

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def rows(self, which: Indices | slice) -> Self:
        return self.but(**{name: getattr(self, name)[which] for name in PER_STEP})

    def spans(self) -> list[slice]:
        """The rows of each episode."""
        starts = np.flatnonzero(self.started).tolist()
        return [slice(a, b) for a, b in zip(starts, [*starts[1:], len(self)], strict=True)]

    def given_rewards(self) -> Array:
        """A fresh copy of the rewards, of the type that the candidate receives."""
        return self.reward.astype(np.int64 if self.integer_rewards else np.float64)

    def steps(self) -> list[Transition]:
        """Fresh transitions, with Python scalars."""
        rewards, rho = self.given_rewards().tolist(), self.rho.tolist()
        flags = self.terminated.tolist(), self.truncated.tolist()
        return list(map(Transition, self.x.copy(), rewards, self.x_next.copy(), *flags, rho))

    def episodes(self) -> list[list[Transition]]:
        steps = self.steps()
        return [steps[span] for span in self.spans()]

    def hyperparameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in HYPERPARAMETERS}

    def replayed(self, rule: str, approximator: Approximator = LINEAR) -> Array:
        """The weights that one of tdref's prediction rules learns from this case."""
        numbers = self.hyperparameters()
        del numbers["epsilon"]
        return replay(rule, self.episodes(), self.w, **numbers, approximator=approximator)

    def to_json(self) -> dict[str, Any]:
        return {f.name: np.asarray(getattr(self, f.name)).tolist() for f in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        types = {"terminated": bool, "truncated": bool, "legal": bool, "action": np.intp}
        arrays: dict[str, Any] = {
            name: np.array(stored[name], dtype=types.get(name, np.float64))
            for name in ("w", "w_target", *PER_STEP)
        }
        case = cls(**{**stored, **arrays})
        if not len(case) or any(len(getattr(case, name)) != len(case) for name in PER_STEP):
            raise ValueError("its arrays of steps are empty or differ in length")
        if case.x.shape != case.x_next.shape or case.w.shape != case.w_target.shape:
            raise ValueError("its arrays differ in shape")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("it holds something other than finite numbers")
        for name in HYPERPARAMETERS:
            require_range(name, getattr(case, name))
        return case
