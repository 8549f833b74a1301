"""Step sizes, constant or varying with the number of steps taken."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms.method import finite
from tdref.arguments import step_size
from tdref.arrays import Array, Vector

StepSize = float | Callable[[Array], ArrayLike]
_ROUNDING = 1e-6  # a few of float32's


@dataclass(frozen=True)
class Decay:
    """The step size initial/(1 + t/scale)^power at step t = 0, 1, ...

    A power above 1/2 and up to 1 meets the Robbins–Monro conditions for convergence.
    """

    initial: float
    scale: float = 1000.0
    power: float = 1.0

    def __post_init__(self) -> None:
        step_size("initial", finite("initial", self.initial))
        if finite("scale", self.scale) <= 0 or finite("power", self.power) < 0:
            raise ValueError(
                f"scale is {self.scale} and power is {self.power}. "
                "Pass a positive scale and a power of at least 0."
            )

    def __call__(self, t: Array) -> Array:
        return self.initial * (self.scale / (self.scale + t)) ** self.power


def sizes(name: str, size: StepSize, start: int, stop: int) -> Vector:
    """The step size at each step from `start` up to `stop`."""
    if not callable(size):
        return np.full(stop - start, step_size(name, finite(name, size)))
    values = _evaluated(name, size, start, stop)
    if not 0 <= values.min() <= values.max() < np.inf:
        wrong = int(np.argmin((values >= 0) & np.isfinite(values)))
        step_size(f"{name}({start + wrong})", values[wrong])
    again = _evaluated(name, size, start, min(start + 2, stop))
    if (abs(again - values[:2]) > _ROUNDING * again).any():
        raise ValueError(
            f"{name} gave {values[:2]} from step {start} on, and then {again}. Runs share one "
            "schedule, so pass a function of the step's number alone."
        )
    return values


def _evaluated(name: str, size: Callable[[Any], Any], start: int, stop: int) -> Vector:
    """With one call if the function takes arrays, and otherwise with one for each step."""
    with suppress(TypeError, ValueError, IndexError):
        steps = np.arange(start, stop, dtype=np.float64).view(_Steps)
        values = np.array(size(steps), np.float64)
        if values.shape == steps.shape and _same_one_by_one(size, start, values):
            return values
    singly = [size(t) for t in range(start, stop)]
    if singly[0] is None or np.size(singly[0]) != 1:
        finite(f"{name}({start})", singly[0])
    return np.array(singly, np.float64).reshape(stop - start)


class _Steps(np.ndarray[Any, Any]):
    """Steps' numbers. Conditions on them add up as Python's do, where NumPy's would be or-ed."""

    def __add__(self, other: Any) -> Any:
        return np.add(self.astype(int) if self.dtype == bool else self, other)

    __iadd__ = __add__


def _same_one_by_one(size: Callable[[Any], Any], start: int, values: Vector) -> bool:
    """A function of one number may take an array, and mean something else by it."""
    places = [(len(values) - 1) * i // 4 for i in range(5)]
    try:
        return all(math.isclose(size(start + i), values[i], rel_tol=_ROUNDING) for i in places)
    except Exception:  # it takes arrays alone
        return True
