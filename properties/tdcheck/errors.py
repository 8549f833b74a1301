"""The two ways a check ends badly: it could not be made, or the code is wrong."""

import difflib
import importlib.util
from collections.abc import Iterable


class UsageError(ValueError):
    """The code could not be checked. The message gives the cause and the remedy."""


class CheckFailed(AssertionError):
    """The code was checked and is wrong. The message is the report."""


def unknown(kind: str, name: object, known: Iterable[str], guess: str | None = None) -> str:
    """A sentence that rejects `name` and suggests the nearest known one."""
    nearest = [guess] if guess else difflib.get_close_matches(str(name), known, n=1, cutoff=0.4)
    return f"unknown {kind} {name!r}." + (f" Did you mean {nearest[0]!r}?" if nearest else "")


def require_known(kind: str, names: Iterable[object], known: Iterable[str]) -> None:
    known = list(known)
    for name in names:
        if name not in known:
            raise UsageError(f"{unknown(kind, name, known)} Known: {', '.join(known)}.")


def require_extra(feature: str, module: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UsageError(f"{feature} needs {module}. Install tdcheck with its `{extra}` extra.")
