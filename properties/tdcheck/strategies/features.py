"""Feature matrices: a row for each state."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from hypothesis import strategies as st

from tdcheck.strategies.numbers import chosen, digits, numbers
from tdref.arguments import count
from tdref.arrays import Matrix

FeatureKind = Literal["dense", "aggregated", "tabular", "rank_deficient", "badly_scaled"]
Features = FeatureKind | Sequence[FeatureKind]

FEATURE_KINDS: tuple[FeatureKind, ...] = get_args(FeatureKind)


@st.composite
def feature_matrices(
    draw: st.DrawFn, n_states: int, kinds: Features = FEATURE_KINDS, *, min_rank: int = 1
) -> Matrix:
    """Matrices of rank at least `min_rank` and, unless tabular or forced to, below `n_states`."""
    n = count("n_states", n_states)
    if count("min_rank", min_rank) > n:
        raise ValueError(f"min_rank is {min_rank}. Pass at most n_states, which is {n}.")
    kind = draw(st.sampled_from(chosen("kinds", kinds, FEATURE_KINDS)))
    if kind == "tabular":
        return np.eye(n)
    d = draw(st.integers(min_rank, max(min_rank, n - 1)))
    if kind == "aggregated":
        return _aggregated(draw, n, d)
    X = independent(numbers(draw, n, d))
    if kind == "rank_deficient":
        combinations = digits(draw, draw(st.integers(1, 2)), d, 3).T
        return np.hstack([X, X @ np.array([1.0, 0, -1])[combinations]])
    if kind == "badly_scaled":  # neighbouring columns differ by a factor of 2¹⁶ to 2⁴⁶
        exponents = (8 + digits(draw, 1, d, 16)) * (-1) ** (np.arange(d) + draw(st.booleans()))
        X *= 2.0**exponents
    return X


def independent(X: Matrix) -> Matrix:
    """X + cI for the least whole c that leaves no singular value below 1/4."""
    while np.linalg.svd(X, compute_uv=False)[-1] < 0.25:
        X = X + np.eye(*X.shape)
    return X


def _aggregated(draw: st.DrawFn, n: int, d: int) -> Matrix:
    """Indicators of d groups, none of them empty."""
    group, order = digits(draw, 2, n, 256)
    group %= d
    group[np.argsort(order, kind="stable")[:d]] = np.arange(d)
    indicators: Matrix = np.eye(d)[group]
    return indicators
