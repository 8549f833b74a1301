"""Which states lead to which. Only the pattern of non-zero probabilities matters here."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import scipy

from tdref.arrays import Flags, Indices, Matrix
from tdref.processes.matrices import DenseOrSparse

if TYPE_CHECKING:
    from scipy.sparse import csc_array

    Graph = DenseOrSparse | csc_array[np.float64]


def search(P: Graph, sources: Flags) -> Indices:
    """The states that the sources lead to, themselves included, nearest first."""
    if sources.all() or not sources.any():
        return np.flatnonzero(sources)
    if isinstance(P, np.ndarray):
        return _search_dense(P, sources)
    n, edges = len(sources), P.tocsr()
    heads = np.concatenate([edges.indices, np.flatnonzero(sources).astype(edges.indices.dtype)])
    offsets = np.append(edges.indptr, len(heads)).astype(heads.dtype)
    rooted = scipy.sparse.csr_array((np.ones(len(heads)), heads, offsets), shape=(n + 1, n + 1))
    order = scipy.sparse.csgraph.breadth_first_order(rooted, n, return_predecessors=False)
    return order[1:].astype(np.intp)


def _search_dense(P: Matrix, sources: Flags) -> Indices:
    unseen = ~sources
    levels = [sources.nonzero()[0]]
    left = len(sources) - len(levels[0])
    while left and len(levels[-1]):
        level = levels[-1]
        found = np.logical_and(P[level[0]] if len(level) == 1 else P[level].any(axis=0), unseen)
        unseen ^= found
        levels.append(found.nonzero()[0])
        left -= len(levels[-1])
    return np.concatenate(levels)


def reachable(P: Graph, sources: Flags) -> Flags:
    """Whether the sources lead to each state. With Pᵀ: whether each state leads to a source."""
    found = np.zeros(len(sources), dtype=np.bool_)
    found[search(P, sources)] = True
    return found


def recurrent_class(P: DenseOrSparse, state: int) -> tuple[Indices, Flags]:
    """A recurrent class that the state leads to, and whether each state leads to that class."""
    n = P.shape[0]
    if isinstance(P, np.ndarray) and _linked_to_first(P > 0):
        return np.arange(n), np.ones(n, dtype=np.bool_)
    while True:
        source = np.arange(n) == state
        ahead, behind = search(P, source), reachable(P.T, source)
        no_return = ahead[~behind[ahead]]
        if not len(no_return):
            return np.sort(ahead), behind
        state = no_return[-1]


def _linked_to_first(edges: Flags) -> bool:
    """A quick sufficient test: each later state has an edge to an earlier one, and one from one."""
    earlier = np.tri(len(edges), k=-1, dtype=np.bool_)
    return all((links & earlier)[1:].any(axis=1).all() for links in (edges, edges.T))
