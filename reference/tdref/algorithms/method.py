"""An algorithm with the choices that fix its memory, whoever then feeds it."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from tdref.algorithms.catalogue import find
from tdref.algorithms.memory import Memory
from tdref.approximators import Approximator, Linear
from tdref.arguments import count
from tdref.arrays import Array, Matrix, Vector

RIDGE = 1e-6
Size = TypeVar("Size")


class Method:
    """Validated once. `span` is how many transitions are joined into each step."""

    def __init__(self, name: str, n: int, ridge: float, approximator: Approximator) -> None:
        self.name = name
        self.algorithm = algorithm = find(name)
        self.span = count("n", n) if algorithm.lookahead == "n" else 1.0
        if algorithm.lookahead == "episode":
            self.span = math.inf
        self.ridge = finite("ridge", ridge)
        if self.ridge < 0 or (self.ridge == 0 and algorithm.least_squares == "recursive"):
            raise ValueError(f"ridge is {ridge}. Pass a small positive number, such as {RIDGE}.")
        self.approximator = None if isinstance(approximator, Linear) else approximator
        if self.approximator is not None and not algorithm.nonlinear:
            raise ValueError(
                f"approximator is {approximator!r}, but {name} is defined for linear values only. "
                "Leave it out, or use td0, td_lambda or n_step_td."
            )

    def required_alpha(self, alpha: Size | None) -> Size | float:
        """Least squares needs no step size; everything else does."""
        if alpha is None and not self.algorithm.least_squares:
            raise ValueError(f"alpha is missing, and {self.name} needs it. Pass a step size.")
        return 0.0 if alpha is None else alpha

    def memory(self, w: Array, zeros: Callable[[tuple[int, ...]], Array] = np.zeros) -> Memory:
        """The memory before the first step, for weights (d,) or (runs, d)."""
        runs, d, uses = w.shape[:-1], w.shape[-1], self.algorithm.uses
        z, h, *rest = (zeros((*runs, d * (part in uses))) for part in (*"zhbu", "spare"))
        carry, A = zeros((*runs, int("carry" in uses))), zeros((*runs, d * ("A" in uses), d))
        m = Memory(zeros(w.shape), z, carry, h, A, *rest)
        if not self.algorithm.least_squares:
            m.w[...] = w
        if self.algorithm.least_squares == "recursive":
            m.A[..., range(d), range(d)] = 1 / self.ridge
        return m

    def solution(self, A: Matrix, b: Vector) -> Vector:
        """The w with (ridge·I + A)w = b; if that is singular, the best one of least norm."""
        system = A + self.ridge * np.eye(len(b))
        if not np.isfinite(system).all():
            return np.full(len(b), np.nan)
        if self.ridge:
            with suppress(np.linalg.LinAlgError):
                return np.linalg.solve(system, b).astype(np.float64, copy=False)
        return np.linalg.lstsq(system, b)[0].astype(np.float64, copy=False)


def finite(name: str, value: float) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        pass
    raise ValueError(f"{name} is {value!r}. Pass one finite number.")
