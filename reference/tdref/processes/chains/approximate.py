"""Ways to solve a large sparse system roughly, and the order in which to try them.

Chains that mix fast suit a Krylov method and fill an LU factorisation in; chains that mix slowly
are thin, so it is the other way round. Nothing here is trusted: `certified` checks every answer.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
import scipy

from tdref.arrays import Indices, Vector
from tdref.processes.matrices import Sparse, entries

if TYPE_CHECKING:
    from scipy.sparse.linalg import SuperLU

_THIN = 64  # LU is cheaper than any iteration when the elimination front is no wider
_MAX_FRONT = 4000
_MAX_FILL = 2e8  # entries of L and U: under 3 GiB
_LIGHT_FILL = 200  # entries per state up to which LU beats a long iteration
_QUICK_STEPS = 80
_PATIENT_CYCLES = 40  # of 20 steps each


class Method(Protocol):
    def __call__(self, right: Vector, transposed: bool, reduction: float) -> Vector:
        """An x that leaves about `reduction` of the residual, or a useless one."""


@dataclass(frozen=True, eq=False)
class Methods:
    """For the matrix I − jumps, where `jumps` is non-negative with row sums of at most 1."""

    jumps: Sparse

    def in_order(self) -> list[Callable[[], Method | None]]:
        """Each is built only when the one before has failed, and is None if it does not apply."""
        if _front(_without(self.jumps, _hubs(self.jumps)), np.arange(self.jumps.shape[0])) <= _THIN:
            return [lambda: _factorised(self.jumps)]
        room = _MAX_FILL / self.jumps.shape[0]
        return [
            lambda: _quick_krylov(self.jumps),
            lambda: _factorised(self.jumps) if self._fill <= min(_LIGHT_FILL, room) else None,
            lambda: _patient_krylov(self.jumps),
            lambda: _factorised(self.jumps) if _LIGHT_FILL < self._fill <= room else None,
        ]

    @cached_property
    def _fill(self) -> float:
        """LU's entries per state, estimated from the front and from how neighbourhoods grow."""
        links = _without(self.jumps, _hubs(self.jumps))
        links = scipy.sparse.csr_array(links + links.T)
        n = links.shape[0]
        order = scipy.sparse.csgraph.reverse_cuthill_mckee(links, symmetric_mode=True)
        front = _front(links, np.argsort(order))
        if front > _MAX_FRONT:
            return np.inf
        near = links[np.arange(n // 16, n, n // 8)]
        for _ in range(5):
            near = (near + near @ links).sign()
        return min(2 * front, float(np.median(np.diff(near.indptr))))


def _quick_krylov(jumps: Sparse) -> Method:
    """BiCGSTAB: cheap steps, but erratic once the system is ill-conditioned."""
    system = _system(jumps)

    def method(right: Vector, transposed: bool, reduction: float) -> Vector:
        # From zero, it breaks down on right-hand sides such as one state or all ones.
        generic = np.random.default_rng(0).random(len(right)) * np.abs(right).mean()
        size, matrix = np.abs(right).max(), system.T if transposed else system
        x, _ = scipy.sparse.linalg.bicgstab(
            matrix, right / size, generic / size, rtol=reduction, maxiter=_QUICK_STEPS
        )
        return np.asarray(size * x, dtype=np.float64)

    return method


def _patient_krylov(jumps: Sparse) -> Method | None:
    """GCROT, whose residual never grows, preconditioned by the tree of likeliest moves.

    A tree's LU cannot fill in, and it takes away the long thin parts of the chain.
    """
    tree = scipy.sparse.csgraph.minimum_spanning_tree(-(jumps + jumps.T))
    along_tree = _factorised(
        scipy.sparse.csr_array(jumps.multiply((tree + tree.T).astype(np.bool_)))
    )
    if along_tree is None:
        return None
    system = _system(jumps)

    def method(right: Vector, transposed: bool, reduction: float) -> Vector:
        inverse = scipy.sparse.linalg.LinearOperator(
            system.shape, lambda y: along_tree(y, transposed, 0.0), dtype=np.float64
        )
        matrix = system.T if transposed else system
        x, _ = scipy.sparse.linalg.gcrotmk(
            matrix, right, rtol=max(reduction, 1e-6), maxiter=_PATIENT_CYCLES, M=inverse, k=20
        )
        return np.asarray(x, dtype=np.float64)

    return method


def _factorised(jumps: Sparse) -> Method | None:
    """LU in minimum-degree order. That takes quadratic time on hubs, so they go last by hand."""
    hubs, n = _hubs(jumps), jumps.shape[0]
    try:
        lu, order = _lu(_without(jumps, hubs), "MMD_AT_PLUS_A"), np.arange(n)
        if len(hubs):
            order = np.lexsort([lu.perm_c, np.isin(order, hubs)])
            del lu
            lu = _lu(jumps[order][:, order], "NATURAL")
    except RuntimeError:  # singular to rounding
        return None
    solve: Callable[..., Vector] = lu.solve

    def method(right: Vector, transposed: bool, reduction: float) -> Vector:
        x = np.empty(n)
        x[order] = solve(right[order], "N" if transposed else "T")
        return x

    return method


def _lu(jumps: Sparse, ordering: Literal["MMD_AT_PLUS_A", "NATURAL"]) -> SuperLU[np.float64]:
    """Of the transposed system, which is dominant by columns and so needs no pivoting."""
    return scipy.sparse.linalg.splu(
        _system(jumps).T.tocsc(),
        permc_spec=ordering,
        diag_pivot_thresh=0.0,
        panel_size=4,
        options={"SymmetricMode": True},
    )


def _system(jumps: Sparse) -> Sparse:
    return scipy.sparse.eye_array(jumps.shape[0], format="csr") - jumps


def _hubs(jumps: Sparse) -> Indices:
    """The few states, such as a reset, that are linked to very many others."""
    n = jumps.shape[0]
    degree = np.diff(jumps.indptr) + np.bincount(jumps.indices, minlength=n)
    hubs = np.flatnonzero(degree > np.sqrt(n) + 10 * np.median(degree))
    return hubs[np.argsort(-degree[hubs])[:_THIN]]


def _without(jumps: Sparse, states: Indices) -> Sparse:
    if not len(states):
        return jumps
    keep = scipy.sparse.diags_array(1.0 * ~np.isin(np.arange(jumps.shape[0]), states))
    return scipy.sparse.csr_array(keep @ jumps @ keep)


def _front(links: Sparse, position: Indices) -> int:
    """The most states linked across any cut, when they are eliminated in this order."""
    rows, columns, _ = entries(links)
    a, b = position[rows], position[columns]
    first = np.arange(len(position))
    np.minimum.at(first, np.maximum(a, b), np.minimum(a, b))
    return int(np.cumsum(np.bincount(first, minlength=len(first)) - 1).max())
