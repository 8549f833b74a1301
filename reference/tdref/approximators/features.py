"""Feature functions: each turns an observation into a vector of length `size`."""

import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators.sparse import SparseVector
from tdref.arguments import count, numbers
from tdref.arrays import Matrix, Vector

MAX_FEATURES = 10**8


class Aggregation:
    """Indicators of `n_groups` runs of consecutive states, as equal in length as can be.

    States are numbered from `start`. Sutton & Barto (2018), section 9.3.
    """

    def __init__(self, n_states: int, n_groups: int, start: int = 0) -> None:
        self.n_states, self.size = count("n_states", n_states), count("n_groups", n_groups)
        self.start = operator.index(start)
        if self.size > self.n_states:
            raise ValueError(f"n_groups is {n_groups}. Pass at most n_states, {n_states}.")

    def __call__(self, state: SupportsIndex) -> SparseVector:
        number = operator.index(state) - self.start
        if not 0 <= number < self.n_states:
            last = self.start + self.n_states - 1
            raise ValueError(f"state is {state}. Pass a number from {self.start} to {last}.")
        group = number * self.size // self.n_states
        return SparseVector(np.array([group]), np.array([1.0]), self.size)


class OneHot(Aggregation):
    """One feature for each state: a table."""

    def __init__(self, n_states: int, start: int = 0) -> None:
        super().__init__(n_states, n_states, start)


class Polynomial:
    """The products Π sⱼ^cⱼ for c in {0, ..., order}ᵏ, with s scaled to the unit cube.

    Sutton & Barto (2018), section 9.5.1.
    """

    def __init__(self, low: ArrayLike, high: ArrayLike, order: int) -> None:
        self._box = Box(low, high)
        self.exponents = _lattice(order, len(self._box.low))
        self.size = len(self.exponents)

    def __call__(self, point: ArrayLike) -> Vector:
        products: Vector = (self._box.unit(point) ** self.exponents).prod(axis=1)
        return products


class Fourier:
    """The waves cos(π·c·s) for c in {0, ..., order}ᵏ, with s scaled to the unit cube.

    Sutton & Barto (2018), section 9.5.2.
    """

    def __init__(self, low: ArrayLike, high: ArrayLike, order: int) -> None:
        self._box = Box(low, high)
        self.frequencies = np.pi * _lattice(order, len(self._box.low))
        self.size = len(self.frequencies)

    def __call__(self, point: ArrayLike) -> Vector:
        waves: Vector = np.cos(self.frequencies.dot(self._box.unit(point)))
        return waves


class Box:
    """The bounded region that continuous features cover."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self.low = numbers("low", low).flatten()
        self.width = numbers("high", np.ravel(high), self.low.shape) - self.low
        if not (self.low.size and (self.width > 0).all()):
            raise ValueError(f"low is {low!r} and high is {high!r}. Pass low < high throughout.")

    def point(self, point: ArrayLike) -> Vector:
        return numbers("observation", np.asarray(point).ravel(), self.low.shape)

    def unit(self, point: ArrayLike) -> Vector:
        """The point's place in the unit cube; outside the box, that of the nearest one inside."""
        return np.minimum(np.maximum((self.point(point) - self.low) / self.width, 0.0), 1.0)


def limited(size: int, arguments: str) -> int:
    if size > MAX_FEATURES:
        raise ValueError(
            f"These features need {size:,} numbers, over the limit of {MAX_FEATURES:,}. "
            f"Lower {arguments}, or use fewer dimensions."
        )
    return size


def _lattice(order: int, dimensions: int) -> Matrix:
    side = count("order", order, least=0) + 1
    limited(dimensions * side**dimensions, "order")
    return np.indices((side,) * dimensions, dtype=np.float64).reshape(dimensions, -1).T
