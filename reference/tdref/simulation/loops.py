"""The two loops that drive a rule: run by run, which Numba compiles, and all runs at once.

Both go on until the stretch is over, or until a run that they cannot leave behind has reached its
pause. They return False, at once, on meeting an episode too long for the window.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tdref.algorithms.catalogue import Rule
from tdref.algorithms.memory import Memory, Settings, restart
from tdref.algorithms.steps import Step
from tdref.arrays import Array, Vector
from tdref.simulation.tables import Table, width_of, with_features
from tdref.simulation.walk import Chain, Record, any_of, walk
from tdref.simulation.window import slide


class Stretch(NamedTuple):
    """The steps from `start` up to `stop`. A step size has one value for each, or one for all."""

    start: int
    stop: int
    alpha: Vector
    beta: Vector
    lam: float
    approximator: Any  # an Approximator, None if linear, or the layout's gradients
    whole_episodes: bool  # every window must reach the end of its episode
    together: int  # runs that take turns, so that the processor can overlap their steps


class History(NamedTuple):
    """Where a loop copies the weights, every so many steps or episodes, without handing back."""

    records: Array  # (runs, times, d)
    every: int
    in_episodes: bool


Loop = Callable[[Chain, Table, Record, Record, Memory, Stretch, History | None], bool]


def run_by_run(rule: Rule, widths: tuple[int, ...]) -> Loop:
    """The assertions tell the compiler the arrays' widths: the vectors' too, if any are given."""
    fixed = bool(widths)

    def loop(
        chain: Chain,
        table: Table,
        cursors: Record,
        links: Record,
        memory: Memory,
        s: Stretch,
        history: History | None,
    ) -> bool:
        assert (chain.spans.shape[1], chain.columns.shape[1], chain.payments.shape[1]) == (2, 3, 2)
        if fixed:
            assert widths_of(table, memory) == widths
        for first in range(0, len(cursors), s.together):
            last, busy = min(first + s.together, len(cursors)), True
            while busy:
                busy = False
                for turn in range(first, last):
                    run = np.uint64(turn)
                    cursor = cursors[run]
                    t = cursor["steps"]
                    if t >= s.stop or cursor["episodes"] >= cursor["pause"]:
                        continue
                    busy = True
                    cursor["steps"] = t + 1
                    step, ended = walk(chain, cursor)
                    if links is not None:
                        step, ended = slide(links[run], cursor, cursor["phase"], step, ended)
                        if t < 0:
                            continue
                        if s.whole_episodes:
                            if step.discount != 0:
                                return False
                            # x′ counts for nothing, so spare the cache its features.
                            step = Step(step.x, step.reward, 0.0, step.x, step.rho)
                    m = memory_of(memory, run)
                    rule(m, with_features(table, step), _settings(chain, s, t))
                    if ended:
                        restart(m, ended)
                        cursor["episodes"] += 1
                    if history is not None and (ended or not history.in_episodes):
                        _record(history, run, cursor, m.w)
        return True

    return loop


def all_at_once(rule: Rule) -> Loop:
    def loop(
        chain: Chain,
        table: Table,
        cursors: Record,
        links: Record,
        memory: Memory,
        s: Stretch,
        _: History | None,
    ) -> bool:
        cursor, m = cursors[:, None], memory._replace(carry=memory.carry.T[..., None])
        for t in range(cursors[0]["steps"], s.stop):
            cursor["steps"] = t + 1
            step, ended = walk(chain, cursor)
            if links is not None:
                step, ended = slide(links.T[..., None], cursor, cursors[0]["phase"], step, ended)
                if t < 0:
                    continue
                if s.whole_episodes and any_of(step.discount != 0):
                    return False
            rule(m, with_features(table, step), _settings(chain, s, t))
            if any_of(ended):
                restart(m, ended)
                cursor["episodes"] += ended
                if any_of(cursor["episodes"] == cursor["pause"]):
                    break
        return True

    return loop


def widths_of(table: Table, m: Memory) -> tuple[int, ...]:
    vectors = m.w.shape[1], m.z.shape[1], m.h.shape[1], m.b.shape[1], m.u.shape[1], m.spare.shape[1]
    return (width_of(table), m.carry.shape[1], m.A.shape[1], m.A.shape[2], *vectors)


def memory_of(m: Memory, run: np.uint64) -> Memory:
    """One run's part of the memory."""
    return Memory(
        m.w[run], m.z[run], m.carry[run], m.h[run], m.A[run], m.b[run], m.u[run], m.spare[run]
    )


def _record(history: History, run: np.uint64, cursor: Record, w: Vector) -> None:
    time = cursor["episodes"] if history.in_episodes else cursor["steps"]
    if time % history.every == 0:
        record = history.records[run, time // history.every]
        for i in range(len(record)):
            record[i] = w[i]


def _settings(chain: Chain, s: Stretch, t: int) -> Settings:
    place = np.uint64(t - s.start if len(s.alpha) > 1 else 0)
    return Settings(s.alpha[place], s.beta[place], chain.gamma, s.lam, s.approximator)
