"""Joining each step to the n − 1 that follow it, at a cost that does not depend on n.

The steps are kept in blocks of n. When a block is full, each of its steps is joined to the rest of
the block. A window is then the end of one block joined to the beginning of the next.
"""

import numpy as np

from tdref.algorithms.steps import Step, join
from tdref.simulation.walk import Record

LINK = np.dtype(
    [
        ("reward", "f8"),
        ("discount", "f8"),
        ("rho", "f8"),
        ("state", "u4"),
        ("successor", "u4"),
        ("ended", "?"),
    ],
    align=True,
)
_ONE = np.uint64(1)


def slide(
    links: Record, cursor: Record, i: np.uint64, step: Step, ended: bool
) -> tuple[Step, bool]:
    """Put a step at place i, and return the window that it completes.

    `links` has n places and one more, for the block's beginning. The flag that comes back says
    whether the window's first step ended its episode.
    """
    n = np.uint64(len(links) - 1)
    _write(links[i], step)
    links[i]["ended"] = ended
    if i + _ONE == n:
        while i:
            i -= _ONE
            step = join(_read(links[i]), step)
            _write(links[i], step)
        cursor["phase"] = 0
        return step, links[0]["ended"]
    beginning = join(_read(links[n]), step) if i else step
    _write(links[n], beginning)
    cursor["phase"] = i + _ONE
    first = links[i + _ONE]
    return join(_read(first), beginning), first["ended"]


def _read(link: Record) -> Step:
    states: Record = np.uint64(link["state"]), np.uint64(link["successor"])
    return Step(states[0], link["reward"], link["discount"], states[1], link["rho"])


def _write(link: Record, step: Step) -> None:
    link["state"], link["reward"], link["discount"], link["successor"], link["rho"] = step
