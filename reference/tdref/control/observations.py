"""From an environment's observations to feature vectors that a learner may keep."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators import Aggregation, Fourier, OneHot, Polynomial, SparseVector, TileCoder
from tdref.arguments import indices, numbers
from tdref.arrays import Vector

if TYPE_CHECKING:
    import gymnasium
    import scipy

Observation: TypeAlias = Any  # whatever the environment's space holds
Features = Vector | SparseVector
RawFeatures: TypeAlias = "ArrayLike | scipy.sparse.sparray"
FeatureFunction = Callable[[Observation], RawFeatures]


@dataclass(frozen=True)
class PairFeatures:
    """Features x(s, a) = `function(observation, action)`, for weights that all actions share."""

    function: Callable[[Observation, int], RawFeatures]

    def stacked(self, actions: range, observation: Observation) -> SparseVector:
        """Every action's features, end to end."""
        rows = [sparse(_copied(self.function(observation, action))) for action in actions]
        if len(sizes := {row.size for row in rows}) > 1:
            raise ValueError(f"features gave vectors of lengths {sizes}. Keep one length.")
        return SparseVector(
            np.concatenate([row.indices + a * row.size for a, row in enumerate(rows)]),
            np.concatenate([row.values for row in rows]),
            len(rows) * rows[0].size,
        )


def feature_function(
    space: "gymnasium.Space[Observation]", features: FeatureFunction | None
) -> Callable[[Observation], Features]:
    """`features`, made safe to rely on. By default: a table, or the flattened observation."""
    from gymnasium import spaces

    if features is None and isinstance(space, spaces.Discrete):
        return OneHot(int(space.n), int(space.start))
    if features is None and isinstance(space, spaces.Box):
        return _Checked(np.asarray)
    if features is None:
        return _Checked(cast(FeatureFunction, partial(spaces.flatten, space)))
    if not callable(features):
        raise ValueError(
            f"features is a {type(features).__name__}. Pass a function of the observation; "
            "for a matrix X with a row for each state, lambda state: X[state]."
        )
    if isinstance(features, Aggregation | Fourier | Polynomial | TileCoder):
        return features
    return _Checked(features)


class _Checked:
    """Copies each result, which may live in a reused buffer, and holds it to one length."""

    def __init__(self, features: FeatureFunction) -> None:
        self._features = features
        self._size: int | None = None

    def __call__(self, observation: Observation) -> Features:
        x = _copied(self._features(observation))
        self._size = self._size or len(x)
        if len(x) != self._size:
            raise ValueError(f"features gave {self._size} numbers, then {len(x)}. Keep one length.")
        return x


def _copied(x: RawFeatures) -> Features:
    if isinstance(x, SparseVector):
        return merged(x.indices, x.values, x.size)
    if hasattr(x, "tocoo"):
        entries = x.tocoo().reshape(1, -1)
        return merged(entries.col, entries.data, entries.shape[1])
    return numbers("features", np.asarray(x)).flatten()


def sparse(x: Features) -> SparseVector:
    return x if isinstance(x, SparseVector) else SparseVector(np.arange(len(x)), x, len(x))


def merged(positions: ArrayLike, values: ArrayLike, size: int) -> SparseVector:
    """A sparse vector in which a position listed twice, as by hashing, holds the sum."""
    values = numbers("features' values", values).flatten()
    positions = indices("features' indices", positions, values.shape, size)
    if len(set(positions.tolist())) < len(positions):
        positions, groups = np.unique(positions, return_inverse=True)
        values = np.bincount(groups, values).astype(np.float64)
    return SparseVector(positions, values, size)
