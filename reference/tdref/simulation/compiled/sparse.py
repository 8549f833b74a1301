"""Sparse features and traces in compiled code, at a cost that follows their active entries."""

from typing import NamedTuple

import numpy as np

from tdref.arrays import Indices, Vector
from tdref.simulation.compiled.lanes import Numba
from tdref.simulation.tables import SparseTable

_FADED = 2.0**-60  # of what an entry was when last visited: far below rounding


class Active(NamedTuple):
    """The entries of a sparse table from `first` up to `last`."""

    indices: Indices
    values: Vector
    first: np.uint64
    last: np.uint64


class Trace(NamedTuple):
    """The entries of a trace that have not faded, packed at the front of its arrays."""

    indices: Indices
    values: Vector
    floors: Vector  # the size at which each entry is dropped
    places: Indices  # for each feature, its entry's place plus 1, or 0
    counts: Indices  # the entries held, and the number at which to look for faded ones


def sparse_traces(runs: int, d: int) -> Numba:
    """An empty trace for each run."""
    indices, places = np.zeros((2, runs, d), np.intp)
    values, floors = np.zeros((2, runs, d))
    return Trace(indices, values, floors, places, np.zeros((runs, 2), np.intp))


def trace_of(z: Numba, run: np.uint64) -> Numba:
    return Trace(z.indices[run], z.values[run], z.floors[run], z.places[run], z.counts[run])


def row_of(table: SparseTable, state: int) -> Numba:
    first, last = table.offsets[state], table.offsets[state + 1]
    return Active(table.indices, table.values, np.uint64(first), np.uint64(last))


def entry_of(table: SparseTable, state: np.uint64) -> Numba:
    return Active(table.indices, table.values, state, state + np.uint64(1))


def entries_of(z: Trace) -> Numba:
    return Active(z.indices, z.values, np.uint64(0), np.uint64(z.counts[0]))


def gather(w: Vector, x: Active) -> float:
    total = 0.0
    for k in range(x.first, x.last):
        total += w[np.uint64(x.indices[k])] * x.values[k]
    return total


def scatter(w: Vector, a: float, x: Active) -> None:
    for k in range(x.first, x.last):
        w[np.uint64(x.indices[k])] += a * x.values[k]


def trace_dot(z: Trace, x: Active) -> float:
    total = 0.0
    for k in range(x.first, x.last):
        place = z.places[x.indices[k]]
        if place:
            total += z.values[place - 1] * x.values[k]
    return total


def trace_scale_add(z: Trace, c: float, a: float, x: Active) -> None:
    if c == 0:
        trace_clear(z)
    for i in range(np.uint64(z.counts[0])):
        z.values[i] *= c
    if z.counts[0] > z.counts[1]:
        _drop_faded(z)
    for k in range(x.first, x.last):
        feature = np.uint64(x.indices[k])
        if not z.places[feature]:
            z.indices[z.counts[0]], z.values[z.counts[0]] = x.indices[k], 0.0
            z.counts[0] += 1
            z.places[feature] = z.counts[0]
        place = np.uint64(z.places[feature] - 1)
        z.values[place] += a * x.values[k]
        z.floors[place] = _FADED * abs(z.values[place])


def trace_clear(z: Trace) -> None:
    for i in range(z.counts[0]):
        z.places[z.indices[i]] = 0
    z.counts[0] = 0


def _drop_faded(z: Trace) -> None:
    kept = 0
    for i in range(z.counts[0]):
        z.places[z.indices[i]] = 0
        if not abs(z.values[i]) <= z.floors[i] < np.inf:
            z.indices[kept], z.values[kept], z.floors[kept] = z.indices[i], z.values[i], z.floors[i]
            kept += 1
            z.places[z.indices[i]] = kept
    z.counts[0], z.counts[1] = kept, kept + kept // 4 + 16
