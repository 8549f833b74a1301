"""What a simulation returns, and how it reports divergence."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from tdref.arrays import Array, Flags, Indices, Matrix
from tdref.processes.matrices import DenseOrSparse, entries

_GROWTH = 1e6


class DivergenceWarning(RuntimeWarning):
    """Some runs diverged. The result's `diverged` says which."""


@dataclass(frozen=True, eq=False)
class Run:
    """The result of `simulate`. Weights that overflowed are infinite, never NaN."""

    weights: Matrix  # (runs, d), at the end
    diverged: Flags  # (runs,)
    steps: Indices  # (runs,), learned from
    episodes: Indices  # (runs,), completed
    history: Array | None  # (runs, len(times), d), if `every` was given
    times: Indices | None  # 0, every, 2·every, ... and the budget, in its unit


def report_divergence(
    algorithm: str, records: Array, w0: Matrix, X: DenseOrSparse | None, largest_return: Array
) -> Flags:
    """Flag the runs that diverged, warn of them, and turn their NaNs into infinities.

    `records` is (runs, times, d), and `w0` has a row for each run or one for all. A run has
    diverged if its last weights are not finite or, given linear features X, if one of them adds
    to a value a million times more than the largest return or any first weight does.
    """
    last, reach, limit = records[:, -1], np.ones(1), np.full(len(records), np.inf)
    with np.errstate(all="ignore"):
        if X is not None:
            reach = _largest_in_each_column(X)
            limit = _GROWTH * np.maximum(np.abs(w0 * reach).max(axis=1), largest_return)
        # The largest weight of all settles the usual case in one pass.
        if max(last.max(), -last.min()) * reach.max() < limit.min():
            return np.zeros(len(records), bool)
        diverged: Flags = ~np.isfinite(last).all(axis=1) | (
            np.abs(last * reach).max(axis=1) > limit
        )
    np.copyto(records, np.inf, where=np.isnan(records))
    if diverged.any():
        warnings.warn(
            f"{algorithm} diverged in {diverged.sum()} of {len(diverged)} runs; `diverged` on the "
            "result says which. Use a smaller alpha; off-policy, see whether solve(...).stable.",
            DivergenceWarning,
            stacklevel=3,
        )
    return diverged


def _largest_in_each_column(X: DenseOrSparse) -> Array:
    if isinstance(X, np.ndarray):
        return np.asarray(np.abs(X).max(axis=0))
    _, columns, values = entries(X)
    largest = np.zeros(X.shape[1])
    np.maximum.at(largest, columns, np.abs(values))
    return largest
