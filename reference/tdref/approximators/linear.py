"""What a differentiable value function is, and the simplest one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tdref.arrays import Array, Matrix, Vector


class Approximator(Protocol):
    """A value function v̂(x; w) that is differentiable in its flat weight vector w."""

    def value(self, w: Vector, x: Vector) -> float:
        """v̂(x; w)."""

    def gradient(self, w: Vector, x: Vector) -> Vector:
        """∇v̂(x; w), of the same length as w."""


class Network(Protocol):
    """A differentiable function with several outputs, such as a value for each action."""

    def outputs(self, w: Array, inputs: Matrix) -> Matrix:
        """The (B, outputs) values of a (B, inputs) batch."""

    def differentiate(self, w: Array, inputs: Matrix) -> tuple[Matrix, Callable[[Matrix], Array]]:
        """The outputs, and a function from c to the gradient of Σ c·outputs."""


@dataclass(frozen=True)
class Linear:
    """v̂(x; w) = w·x, whose gradient is x. As a network, w has one row for each output."""

    def value(self, w: Vector, x: Vector) -> float:
        return float(x.dot(w))

    def gradient(self, w: Vector, x: Vector) -> Vector:
        return x

    def outputs(self, w: Matrix, inputs: Matrix) -> Matrix:
        if w.ndim != 2 or w.shape[1] != inputs.shape[1]:
            raise ValueError(f"w has shape {w.shape}. Pass (actions, {inputs.shape[1]}).")
        return inputs @ w.T

    def differentiate(self, w: Matrix, inputs: Matrix) -> tuple[Matrix, Callable[[Matrix], Matrix]]:
        return self.outputs(w, inputs), lambda c: c.T @ inputs


LINEAR = Linear()
