"""Off-by-one reads, with each thing that code does where the index runs off the end."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from tdcheck.models.alteration import Alteration
from tdcheck.models.tape import Tape
from tdref.arrays import Array

Shift = Callable[[Array], Array]


def shifted_forms(
    what: str,
    where: str,
    edit: Callable[[Tape, Shift], dict[str, Array]],
    fills: tuple[float, ...],
) -> Iterator[Alteration]:
    """`edit` gives the tape's new fields. Past the end, code wraps, stays or reads a fill."""

    def apply(by: int, edge: float | str, per_episode: bool, tape: Tape) -> None:
        for name, array in edit(tape, partial(_shift, tape, by, edge, per_episode)).items():
            setattr(tape, name, array)

    edges: tuple[float | str, ...] = ("wrap", "stay", *fills)
    scopes = (False,) if "targets" in where.split() else (False, True)
    for by, edge, per_episode in product((-1, 1), edges, scopes):
        shapes = "replay|loop" if per_episode else "-step"
        text = f"uses {what} of step t{'+' if by > 0 else '−'}1"
        possible = f"{where} {shapes} {'-loop' if by > 0 else ''}"
        yield Alteration(text, possible, partial(apply, by, edge, per_episode))


def _shift(tape: Tape, by: int, edge: float | str, per_episode: bool, array: Array) -> Array:
    t = np.arange(len(array))
    first, stop = 0 * t, 0 * t + len(t)
    if per_episode:
        for span in tape.case.spans():
            first[span], stop[span] = span.start, span.stop
    moved = array[first + (t + by - first) % (stop - first)]
    outside = (t + by < first) | (t + by >= stop)
    if edge != "wrap":
        moved[outside] = array[outside] if edge == "stay" else edge
    return moved
