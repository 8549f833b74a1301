"""How a simulation stores its features and its learners' memory, and reads the weights back."""

from functools import cached_property

import numpy as np

from tdref.algorithms.memory import Memory
from tdref.algorithms.method import Method
from tdref.arrays import Indices, Matrix, Vector
from tdref.processes.matrices import DenseOrSparse, dense, stored
from tdref.simulation import backend
from tdref.simulation.tables import (
    SparseTable,
    Table,
    aligned_zeros,
    dense_table,
    one_hot_table,
    table_of,
)


class Layout:
    """The cheapest storage for a method with d weights on the features X.

    If states are few, batch LSTD is `tabular`: it sums Aₛ and bₛ with one-hot features, at a cost
    that does not grow with d, and then A = XᵀAₛX and b = Xᵀbₛ. If features are fewer still,
    compiled code keeps the trace in features, by way of `gradients`, so that A = AₛX and b = bₛ.
    """

    def __init__(self, method: Method, X: DenseOrSparse, d: int, compiled: bool) -> None:
        self.method, self.X, self.d, self.compiled = method, X, d, compiled
        n, uses = X.shape[0], method.algorithm.uses
        self.solves = method.algorithm.least_squares == "batch"  # each time its weights are read
        few_states = self.solves and n <= 1024
        active = np.count_nonzero(stored(X)) / n if few_states else 0
        narrow = compiled and active > 8 and d < n
        self.tabular = bool(narrow or 2 * n + 256 < d * active)
        self.width = width = backend.padded(n if self.tabular and not narrow else d, compiled)
        self.gradients = dense_table(X, width) if narrow else None
        self.table: Table
        if method.approximator is not None:
            self.table = dense(X)
        else:
            self.table = one_hot_table(n, width) if self.tabular else table_of(X, width)
        self.sparse = isinstance(self.table, SparseTable)
        self.rows = (n if narrow else width) * ("A" in uses)
        self.size = width * (1 + 4 * len(uses) + self.rows)  # a run's numbers, at most
        self.work = self.size  # roughly, the numbers that a step touches
        if self.sparse and compiled and "A" not in uses:
            self.work = min(self.size, 2**16 if uses else 2**8)

    def memory(self, w0: Matrix) -> Memory:
        """The memory of runs that begin with these weights."""
        w = np.zeros((len(w0), self.width))
        if not self.tabular:
            w[:, : self.d] = w0
        memory = self.method.memory(w, aligned_zeros)
        if self.gradients is not None:
            memory = memory._replace(A=aligned_zeros((len(w0), self.rows, self.width)))
        return backend.suited(memory, self.sparse, self.compiled)

    def weights(self, memory: Memory, runs: Indices) -> Matrix:
        if not self.solves:
            return memory.w[runs, : self.d]
        solved = [self._least_squares(memory.A[run].T, memory.b[run]) for run in runs]
        return np.reshape(solved, (len(runs), self.d))

    def _least_squares(self, A: Matrix, b: Vector) -> Vector:
        n, d = self.X.shape
        if not b.any():
            return np.zeros(d)
        if not self.tabular:
            return self.method.solution(A[:d, :d], b[:d])
        if self.gradients is not None:
            return self.method.solution(A[:d] @ self.gradients[:, :d], b[:d])
        X, A, b = dense(self.X), A[:n, :n], b[:n]
        if n < d and self.method.ridge:  # (ridge·I + XᵀAX)⁻¹Xᵀ = Xᵀ(ridge·I + AXXᵀ)⁻¹
            return X.T @ self.method.solution(A @ self._gram, b)
        return self.method.solution(X.T @ A @ X, X.T @ b)

    @cached_property
    def _gram(self) -> Matrix:
        X = dense(self.X)
        return X @ X.T
