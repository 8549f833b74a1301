"""What a differentiable value function is, and the simplest one."""

from dataclasses import dataclass
from typing import Protocol

from tdref.arrays import Vector


class Approximator(Protocol):
    """A value function v̂(x; w) that is differentiable in its flat weight vector w."""

    def value(self, w: Vector, x: Vector) -> float:
        """v̂(x; w)."""

    def gradient(self, w: Vector, x: Vector) -> Vector:
        """∇v̂(x; w), of the same length as w."""


@dataclass(frozen=True)
class Linear:
    """v̂(x; w) = w·x, whose gradient is x."""

    def value(self, w: Vector, x: Vector) -> float:
        return float(x.dot(w))

    def gradient(self, w: Vector, x: Vector) -> Vector:
        return x


LINEAR = Linear()
