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
    for by, edge, per_episode in product((-1, 1), ("wrap", "stay", *fills), (False, True)):

        def apply(tape: Tape, how: tuple[int, float | str, bool] = (by, edge, per_episode)) -> None:  # type: ignore[assignment]
            for name, array in edit(tape, partial(_shift, tape, *how)).items():
                setattr(tape, name, array)

        shapes = "replay|loop" if per_episode else "-step"
        text = f"uses {what} of step t{'+' if by > 0 else '−'}1"
        yield Alteration(text, f"{where} {shapes} {'-loop' if by > 0 else ''}", apply)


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
