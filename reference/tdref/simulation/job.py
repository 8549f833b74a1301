"""One simulation: its layout, and the driving of a batch of its runs."""

import math
from dataclasses import dataclass
from functools import cached_property
from threading import Event

import numpy as np
from numpy.typing import NDArray

from tdref.algorithms.memory import Memory
from tdref.algorithms.method import Method
from tdref.arrays import Array, Indices, Matrix, Vector
from tdref.processes.matrices import DenseOrSparse, dense, stored
from tdref.simulation import backend
from tdref.simulation.loops import Loop, Stretch, all_at_once, run_by_run, widths_of
from tdref.simulation.schedules import StepSize, sizes
from tdref.simulation.tables import SparseTable, Table, aligned_zeros, one_hot_table, table_of
from tdref.simulation.walk import Chain, cursors_at_start
from tdref.simulation.window import LINK

_NEVER = np.iinfo(np.int64).max


class WindowTooShortError(Exception):
    """An episode outlasted the window that was meant to hold all of it."""


@dataclass(frozen=True)
class Job:
    """The weights are recorded whenever the count of steps, or of episodes, reaches a mark."""

    method: Method
    chain: Chain
    X: DenseOrSparse
    alpha: StepSize
    beta: StepSize | None
    lam: float
    marks: Indices
    in_episodes: bool
    compiled: bool

    @cached_property
    def tabular(self) -> bool:
        """Whether LSTD sums over states instead of features, which is cheaper if states are few.

        With one-hot features it gives Aₛ and bₛ; then A = XᵀAₛX and b = Xᵀbₛ.
        """
        n, d = self.X.shape
        cheaper = n <= 1024 and 2 * n + 256 < d * np.count_nonzero(stored(self.X)) / n
        return self.method.algorithm.least_squares == "batch" and bool(cheaper)

    @cached_property
    def table(self) -> Table:
        n, d = self.X.shape
        if self.method.approximator is not None:
            return dense(self.X)
        if self.tabular:
            return one_hot_table(n, backend.padded(n, self.compiled))
        return table_of(self.X, backend.padded(d, self.compiled))

    def width(self, d: int) -> int:
        return backend.padded(self.X.shape[0] if self.tabular else d, self.compiled)

    def numbers_per_run(self, d: int, window: int) -> int:
        uses, width = self.method.algorithm.uses, self.width(d)
        return width * (1 + 4 * len(uses) + width * ("A" in uses)) + window * LINK.itemsize // 8

    def drive(
        self, counters: NDArray[np.uint64], w0: Matrix, window: int, records: Array, stop: Event
    ) -> tuple[Indices, Indices]:
        """Fill `records`, of shape (runs, marks, d). Returns each run's steps and episodes."""
        runs, d = w0.shape
        memory = self._memory(w0)
        loop = self._loop(memory, window)
        cursors = cursors_at_start(self.chain, counters)
        cursors["steps"], cursors["pause"] = 1 - window, _NEVER
        links = np.zeros((runs, window + 1), LINK) if window > 1 else None
        clock = cursors["episodes" if self.in_episodes else "steps"]
        steps, episodes, recorded = np.zeros((3, runs), np.intp)
        active, stretch = np.arange(runs), self._stretch(0, runs, d, window)
        while not stop.is_set():
            due = active[np.maximum(clock[active], 0) == self.marks[recorded[active]]]
            records[due, recorded[due]] = self._weights(memory, due, d)
            recorded[due] += 1
            done = due[recorded[due] == len(self.marks)]
            steps[done], episodes[done] = cursors["steps"][done], cursors["episodes"][done]
            active = active[recorded[active] < len(self.marks)]
            if not len(active):
                break
            if cursors["steps"][active].min() == stretch.stop:
                stretch = self._stretch(stretch.stop, runs, d, window)
            until = stretch.stop
            if self.in_episodes:
                cursors["pause"][active] = self.marks[recorded[active]]
            else:
                until = min(until, int(self.marks[recorded[0]]))
            if not loop(
                self.chain, self.table, cursors, links, memory, stretch._replace(stop=until)
            ):
                raise WindowTooShortError
        return steps.clip(0), episodes

    def _loop(self, memory: Memory, window: int) -> Loop:
        rule, (runs, width) = self.method.algorithm.rule, memory.w.shape
        if not self.compiled and self.method.approximator is None and runs > 2:
            return all_at_once(rule)
        short = width <= 256 and (self.tabular or not isinstance(self.table, SparseTable))
        widths = widths_of(self.table, memory) if short else ()
        layout = f"{type(self.table).__name__} {window > 1}"
        return backend.prepared(run_by_run(rule, widths), self.compiled, layout)

    def _memory(self, w0: Matrix) -> Memory:
        runs, d = w0.shape
        w = np.zeros((runs, self.width(d)))
        if not self.tabular:
            w[:, :d] = w0
        return backend.suited(
            self.method.memory(w, aligned_zeros), isinstance(self.table, SparseTable), self.compiled
        )

    def _stretch(self, start: int, runs: int, d: int, window: int) -> Stretch:
        """As many steps as take a small part of a second, so that Ctrl-C is soon seen."""
        numbers = self.numbers_per_run(d, 0)
        sparse, uses = isinstance(self.table, SparseTable), self.method.algorithm.uses
        if sparse and self.compiled and "A" not in uses:  # a step touches few of them
            numbers = min(numbers, 2**16 if "z" in uses else 2**10)
        length = min(max(2**30 // (runs * (numbers + 256)), 1), 2**19 if self.compiled else 2**10)
        varying = callable(self.alpha) or callable(self.beta)
        if varying:
            length = min(length, 2**15)
        stop = start + length if self.in_episodes else min(start + length, int(self.marks[-1]))
        last = stop if varying and stop > start else start + 1
        alpha = sizes("alpha", self.alpha, start, last)
        beta = alpha if self.beta is None else sizes("beta", self.beta, start, last)
        together = 1 if sparse and uses else 4 if sparse else min(4, math.ceil(1024 / numbers))
        v = self.method.approximator
        return Stretch(start, stop, alpha, beta, self.lam, v, window < self.method.span, together)

    def _weights(self, memory: Memory, runs: Indices, d: int) -> Matrix:
        if self.method.algorithm.least_squares != "batch":
            return memory.w[runs, :d]
        solved = [self._least_squares(memory.A[run].T, memory.b[run]) for run in runs]
        return np.reshape(solved, (len(runs), d))

    def _least_squares(self, A: Matrix, b: Vector) -> Vector:
        n, d = self.X.shape
        if not b.any():
            return np.zeros(d)
        if not self.tabular:
            return self.method.solution(A[:d, :d], b[:d])
        X, A, b = dense(self.X), A[:n, :n], b[:n]
        if n < d and self.method.ridge:  # (ridge·I + XᵀAX)⁻¹Xᵀ = Xᵀ(ridge·I + AXXᵀ)⁻¹
            return X.T @ self.method.solution(A @ self._gram, b)
        return self.method.solution(X.T @ A @ X, X.T @ b)

    @cached_property
    def _gram(self) -> Matrix:
        X = dense(self.X)
        return X @ X.T
