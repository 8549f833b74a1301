"""An alteration is one way in which code can differ from the reference."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tdcheck.models.tape import Moment, Tape

Edit = Callable[[Tape], None]
# Edits are made stage by stage, and within a stage in the catalogue's order.
RELOAD, VARIANT, FAULT, STYLE = range(4)


@dataclass(frozen=True, eq=False)
class Alteration:
    text: str  # completes "Your code ..."
    where: str  # the traits of the code in which it can occur; see Domain.has
    edit: Edit
    id: str = ""  # of the fault or variant that it is a form of
    stage: int = FAULT


@dataclass(frozen=True)
class Entry:
    """A fault or a variant, with the forms that it takes."""

    id: str
    summary: str
    fix: str
    forms: tuple[Alteration, ...]


def entry(id: str, summary: str, fix: str, *forms: Alteration) -> Entry:
    named = tuple(Alteration(f.text or summary, f.where, f.edit, id, f.stage) for f in forms)
    return Entry(id, summary, fix, named)


def inputs(**changes: Callable[[Tape], Any]) -> Edit:
    """The edit that gives fields of the tape new values, each computed from the old ones."""

    def edit(tape: Tape) -> None:
        for name, value in [(name, change(tape)) for name, change in changes.items()]:
            setattr(tape, name, value)

    return edit


def parts(**changes: Callable[[Moment], Any]) -> Edit:
    """The edit that replaces parts of the formula."""
    return replacing(**changes)


def replacing(**changes: object) -> Edit:
    """As `parts`, for those that do not read a moment."""

    def edit(tape: Tape) -> None:
        for name, part in changes.items():
            setattr(tape.formula, name, part)

    return edit


def seeing(name: str, **changes: Callable[[Moment], Any]) -> Edit:
    """The edit after which one part, alone, reads other values from the moment."""

    def edit(tape: Tape) -> None:
        part = getattr(tape.formula, name)

        def misled(s: Moment) -> Any:
            view = copy.copy(s)
            vars(view).update({field: change(s) for field, change in changes.items()})
            return part(view)

        setattr(tape.formula, name, part and misled)

    return edit


def around(name: str, change: Callable[[Moment, Any], Any]) -> Edit:
    """The edit that changes what a part gives, whatever the part is."""

    def edit(tape: Tape) -> None:
        part = getattr(tape.formula, name)
        setattr(tape.formula, name, part and (lambda s: change(s, part(s))))

    return edit


def both(*edits: Edit) -> Edit:
    def edit(tape: Tape) -> None:
        for each in edits:
            each(tape)

    return edit
