"""What a law is, and how one is run."""

import inspect
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from hypothesis import strategies as st
from hypothesis.errors import UnsatisfiedAssumption

from tdcheck.search import search
from tdcheck.strategies import as_code

Effort = Literal["quick", "standard", "thorough"]

_EXAMPLES: dict[Effort, int] = {"quick": 8, "standard": 32, "thorough": 320}
_SHRINKS = 1500


class Violation(AssertionError):
    """A law does not hold on a problem."""


class Undecided(UnsatisfiedAssumption):
    """Rounding hides the answer on this problem, so it counts neither for a law nor against it."""


@dataclass(frozen=True)
class LawResult:
    """`examples` counts the problems decided. On failure, `code` rebuilds the problem."""

    id: str
    passed: bool
    examples: int
    message: str = ""
    code: str = ""


@dataclass(frozen=True)
class Law:
    """A theorem, as a function that raises `Violation`, with a strategy for each argument."""

    id: str
    check: Callable[..., None]
    arguments: Mapping[str, st.SearchStrategy[object]]

    @property
    def statement(self) -> str:
        """The first paragraph of the function's docstring."""
        return " ".join((inspect.getdoc(self.check) or self.id).split("\n\n")[0].split())

    def run(self, seed: int = 0, effort: Effort = "standard") -> LawResult:
        """Look for a counterexample. Any exception is one."""
        cases = st.tuples(*self.arguments.values()).map(
            lambda values: dict(zip(self.arguments, values, strict=True))
        )
        outcome = search(
            lambda case: self.check(**case),
            cases,
            at_effort(_EXAMPLES, effort),
            own_seed(self.id, seed),
            shrinks=_SHRINKS,
        )
        if outcome.failure is None:
            return without_violation(self.id, outcome.examples)
        error = outcome.failure.error
        message = str(error) if isinstance(error, Violation) else f"{type(error).__name__}: {error}"
        call = ", ".join(f"{name}={name}" for name in self.arguments)
        code = f"""from tdcheck.laws import LAWS
{as_code(**outcome.failure.example)}
LAWS["{self.id}"].check({call})"""
        return LawResult(self.id, False, outcome.examples, message, code)


def law(id: str, /, **arguments: st.SearchStrategy[object]) -> Callable[[Callable[..., None]], Law]:
    """Make a law of a function, given a strategy for each of its arguments."""
    return lambda check: Law(id, check, arguments)


def without_violation(id: str, examples: int) -> LawResult:
    return LawResult(id, examples > 0, examples, "" if examples else "No problem could be decided.")


def own_seed(id: str, seed: int) -> int:
    """Laws that share a strategy still meet different problems."""
    return int(seed) << 32 | zlib.crc32(id.encode())


def at_effort(counts: Mapping[Effort, int], effort: Effort) -> int:
    if effort not in counts:
        raise ValueError(f"effort is {effort!r}. Pass one of {', '.join(counts)}.")
    return counts[effort]
