"""A small multilayer perceptron over one flat weight vector."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from tdref.arguments import count
from tdref.arrays import Array, Matrix, Vector

# Each activation, and its slope as a function of its output.
_ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "tanh": (np.tanh, lambda y: 1 - y * y),
    "relu": (lambda z: np.maximum(z, 0.0), np.sign),
}


class MLP:
    """Fully connected layers with a linear output.

    The weights hold, layer after layer, an (outputs, inputs) matrix by rows and then the biases:
    the order of PyTorch's `parameters_to_vector`.
    """

    def __init__(
        self,
        n_inputs: int,
        hidden: int | Sequence[int] = (16,),
        n_outputs: int = 1,
        activation: Literal["tanh", "relu"] = "tanh",
    ) -> None:
        if activation not in _ACTIVATIONS:
            raise ValueError(f"activation is {activation!r}. Pass one of {list(_ACTIVATIONS)}.")
        self.activation = activation
        self.n_inputs, self.n_outputs = count("n_inputs", n_inputs), count("n_outputs", n_outputs)
        widths = [count("hidden", width) for width in np.ravel(hidden).tolist()]
        self._sizes = list(pairwise([self.n_inputs, *widths, self.n_outputs]))
        self.n_weights = sum((fan_in + 1) * fan_out for fan_in, fan_out in self._sizes)

    def initial_weights(self, seed: int | np.random.Generator | None = 0) -> Vector:
        """Weights drawn uniformly within ±1/√inputs of each layer."""
        w = np.random.default_rng(seed).uniform(-1, 1, self.n_weights)
        for matrix, bias in self._layers(w):
            matrix /= np.sqrt(matrix.shape[1])
            bias /= np.sqrt(matrix.shape[1])
        return w

    def value(self, w: Vector, x: Vector) -> float:
        return float(self.outputs(w, self._single(x))[0, 0])

    def gradient(self, w: Vector, x: Vector) -> Vector:
        _, pull_back = self.differentiate(w, self._single(x))
        return pull_back(np.ones((1, 1)))

    def outputs(self, w: Vector, inputs: Matrix) -> Matrix:
        """The (B, outputs) values of a (B, inputs) batch."""
        return self._forward(self._layers(w), inputs)[-1]

    def differentiate(self, w: Vector, inputs: Matrix) -> tuple[Matrix, Callable[[Matrix], Vector]]:
        """The outputs, and a function from c to the gradient of Σ c·outputs."""
        layers = self._layers(w)
        *signals, outputs = self._forward(layers, inputs)
        _, slope = _ACTIVATIONS[self.activation]

        def pull_back(c: Matrix) -> Vector:
            pieces: list[Vector] = []
            for depth in reversed(range(len(layers))):
                pieces[:0] = c.T.dot(signals[depth]).ravel(), c.sum(axis=0)
                if depth:
                    c = c.dot(layers[depth][0]) * slope(signals[depth])
            return np.concatenate(pieces)

        return outputs, pull_back

    def _forward(self, layers: list[tuple[Matrix, Vector]], inputs: Matrix) -> list[Matrix]:
        """What enters each layer, and what leaves the last."""
        signals = [np.asarray(inputs, dtype=np.float64)]
        if signals[0].shape[1:] != (self.n_inputs,):
            raise ValueError(f"inputs have shape {signals[0].shape}. Pass (B, {self.n_inputs}).")
        activate, _ = _ACTIVATIONS[self.activation]
        for depth, (matrix, bias) in enumerate(layers, 1):
            z = signals[-1].dot(matrix.T) + bias
            signals.append(activate(z) if depth < len(layers) else z)
        return signals

    def _layers(self, w: Vector) -> list[tuple[Matrix, Vector]]:
        """Each layer's matrix and biases, as views of w."""
        w = np.asarray(w, dtype=np.float64)
        if w.shape != (self.n_weights,):
            raise ValueError(f"w has shape {w.shape}. Pass this MLP's {self.n_weights} weights.")
        layers, end = [], 0
        for fan_in, fan_out in self._sizes:
            start, middle, end = end, end + fan_in * fan_out, end + (fan_in + 1) * fan_out
            layers.append((w[start:middle].reshape(fan_out, fan_in), w[middle:end]))
        return layers

    def _single(self, x: Vector) -> Matrix:
        if self.n_outputs != 1:
            raise ValueError(f"This MLP has {self.n_outputs} outputs, not one. Use outputs().")
        return np.asarray(x)[None]
