"""Feature matrices, laid out for looking up one state at a time."""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tdref.algorithms.operations import SparseRows
from tdref.algorithms.steps import Step
from tdref.approximators import SparseVector
from tdref.arrays import Array, Indices, Matrix, Vector
from tdref.processes.matrices import DenseOrSparse, dense, entries, stored
from tdref.simulation.walk import Record


class SparseTable(NamedTuple):
    """Row s has the entries from offsets[s] up to offsets[s + 1]."""

    offsets: Indices
    indices: Indices
    values: Vector
    width: int


class OneHotTable(SparseTable):
    """Row s has entry s alone, as in a table or an aggregation. Compiled code needs no loops."""


Table: TypeAlias = Matrix | SparseTable


def table_of(X: DenseOrSparse, width: int) -> Table:
    """The cheaper layout for these features, padded with zeros to the width."""
    n, d = X.shape
    mostly_zero = d > 32 + 16 * np.count_nonzero(stored(X)) / n
    if mostly_zero or (not isinstance(X, np.ndarray) and n * width > 2**20):
        return sparse_table(X, width, n)
    return dense_table(X, width)


def dense_table(X: DenseOrSparse, width: int) -> Matrix:
    table = aligned_zeros((X.shape[0], width))
    table[:, : X.shape[1]] = dense(X)
    return table


def sparse_table(X: DenseOrSparse, width: int, rows: int) -> SparseTable:
    states, columns, values = entries(X)
    offsets = np.searchsorted(states, np.arange(rows + 1))
    kind = OneHotTable if np.array_equal(states, np.arange(rows)) else SparseTable
    return kind(offsets, np.array(columns), np.array(values), width)


def one_hot_table(n: int, width: int) -> OneHotTable:
    return OneHotTable(np.arange(n + 1), np.arange(n), np.ones(n), width)


def aligned_zeros(shape: tuple[int, ...]) -> Array:
    """Zeros that begin on a cache line, and share none with another array."""
    size = math.prod(shape)
    spare: NDArray[np.float64] = np.zeros(size + 16)
    first = -spare.ctypes.data % 64 // 8
    return spare[first : first + size].reshape(shape)


def width_of(table: Table) -> int:
    return table.width if isinstance(table, SparseTable) else table.shape[1]


def row(table: Table, state: Record) -> Record:
    """The features of a state, or of a column of states."""
    if isinstance(table, np.ndarray):
        return table[state[:, 0] if isinstance(state, np.ndarray) else state]
    first, last = table.offsets[state], table.offsets[1:][state]
    if not isinstance(state, np.ndarray):
        return SparseVector(table.indices[first:last], table.values[first:last], table.width)
    counts = (last - first)[:, 0]
    runs = np.arange(len(counts)).repeat(counts)
    places = np.arange(len(runs)) + (last[:, 0] - counts.cumsum())[runs]
    return SparseRows(runs, table.indices[places], table.values[places])


def binary(active: Indices, ones: Vector, size: int) -> Record:
    """The features that are 1 at the active indices."""
    return SparseVector(active, ones, size)


def with_features(table: Table, step: Step) -> Step:
    """The step, with its states replaced by their features."""
    return Step(row(table, step.x), step.reward, step.discount, row(table, step.x_next), step.rho)
