"""Driving a batch of runs, stretch by stretch, and recording their weights."""

import math
from dataclasses import dataclass
from threading import Event

import numpy as np
from numpy.typing import NDArray

from tdref.algorithms.memory import Memory
from tdref.arrays import Array, Indices, Matrix
from tdref.simulation import backend
from tdref.simulation.layout import Layout
from tdref.simulation.loops import History, Loop, Stretch, all_at_once, run_by_run, widths_of
from tdref.simulation.schedules import StepSize, sizes
from tdref.simulation.walk import Chain, cursors_at_start
from tdref.simulation.window import LINK

_NEVER = np.iinfo(np.int64).max


class WindowTooShortError(Exception):
    """An episode outlasted the window that was meant to hold all of it."""


@dataclass(frozen=True)
class Job:
    """The weights are recorded whenever the count of steps, or of episodes, reaches a mark."""

    chain: Chain
    layout: Layout
    alpha: StepSize
    beta: StepSize | None
    lam: float
    marks: Indices
    in_episodes: bool

    def drive(
        self, counters: NDArray[np.uint64], w0: Matrix, window: int, records: Array, stop: Event
    ) -> tuple[Indices, Indices]:
        """Fill `records`, of shape (runs, marks, d). Returns each run's steps and episodes."""
        runs, table, memory = len(w0), self.layout.table, self.layout.memory(w0)
        marks, history = self.marks, None
        if self.layout.compiled and not self.layout.solves and len(marks) > 2:
            # The loop records as it goes, which leaves the first and last marks to handle here.
            history = History(records, int(marks[1]), self.in_episodes)
            marks, records = marks[[0, -1]], records[:, :: len(marks) - 1]
        loop = self._loop(memory, window, history)
        cursors = cursors_at_start(self.chain, counters)
        cursors["steps"], cursors["pause"] = 1 - window, _NEVER
        links = np.zeros((runs, window + 1), LINK) if window > 1 else None
        clock = cursors["episodes" if self.in_episodes else "steps"]
        steps, episodes, recorded = np.zeros((3, runs), np.intp)
        active, stretch = np.arange(runs), self._stretch(0, runs, window)
        while not stop.is_set():
            due = active[np.maximum(clock[active], 0) == marks[recorded[active]]]
            records[due, recorded[due]] = self.layout.weights(memory, due)
            recorded[due] += 1
            done = due[recorded[due] == len(marks)]
            steps[done], episodes[done] = cursors["steps"][done], cursors["episodes"][done]
            active = active[recorded[active] < len(marks)]
            if not len(active):
                break
            if cursors["steps"][active].min() == stretch.stop:
                stretch = self._stretch(stretch.stop, runs, window)
            until = stretch.stop
            if self.in_episodes:
                cursors["pause"][active] = marks[recorded[active]]
            else:
                until = min(until, int(marks[recorded[0]]))
            part = stretch._replace(stop=until)
            if not loop(self.chain, table, cursors, links, memory, part, history):
                raise WindowTooShortError
        return steps.clip(0), episodes

    def _loop(self, memory: Memory, window: int, history: History | None) -> Loop:
        layout, method = self.layout, self.layout.method
        if not layout.compiled and method.approximator is None and len(memory.w) > 2:
            return all_at_once(method.algorithm.rule)
        # Loops of known length are unrolled, which past this width spills registers.
        short = layout.width <= 256 and (layout.tabular or not layout.sparse)
        loop = run_by_run(method.algorithm.rule, widths_of(layout.table, memory) if short else ())
        variant = f"{type(layout.table)} {window > 1=} {layout.gradients is None=} {not history=}"
        return backend.prepared(loop, layout.compiled, variant)

    def _stretch(self, start: int, runs: int, window: int) -> Stretch:
        """As many steps as take a small part of a second, so that Ctrl-C is soon seen."""
        work, method = self.layout.work, self.layout.method
        varying = callable(self.alpha) or callable(self.beta)
        longest = 2**10 if not self.layout.compiled else 2**15 if varying else 2**19
        stop = start + min(max(2**30 // (runs * (work + 256)), 1), longest)
        if not self.in_episodes:
            stop = min(stop, int(self.marks[-1]))
        last = stop if varying and stop > start else start + 1
        alpha = sizes("alpha", self.alpha, start, last)
        beta = alpha if self.beta is None else sizes("beta", self.beta, start, last)
        whole_episodes, together = window < method.span, min(4, math.ceil(1024 / work))
        v = method.approximator if self.layout.gradients is None else self.layout.gradients
        return Stretch(start, stop, alpha, beta, self.lam, v, whole_episodes, together)
