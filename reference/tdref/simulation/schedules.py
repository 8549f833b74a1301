"""Step sizes, constant or varying with the number of steps taken."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tdref.algorithms.method import finite
from tdref.arguments import step_size
from tdref.arrays import Array, Vector

StepSize = float | Callable[[Array], ArrayLike]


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
    t = np.arange(start, stop, dtype=np.float64)
    try:
        given = size(t)
    except (TypeError, ValueError):  # written for one number at a time
        given = np.vectorize(size, otypes=[np.float64])(t)
    values = np.empty(len(t))
    values[:] = given
    if not 0 <= values.min() <= values.max() < np.inf:
        wrong = int(np.argmin((values >= 0) & np.isfinite(values)))
        step_size(f"{name}({start + wrong})", values[wrong])
    return values
