"""The result of checking one candidate. Plain data, with no import of NumPy."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tdcheck.errors import CheckFailed, UsageError

Verdict = Literal["pass", "fail", "error"]
Status = Literal["pass", "fail", "xfail", "skip"]


@dataclass(frozen=True)
class Property:
    """`xfail` is a failure that was declared in `expected_failures`; `skip` was not decided."""

    id: str
    status: Status
    message: str = ""


@dataclass(frozen=True)
class Effect:
    """Values and value errors where learning settles on a small problem; None if it diverges."""

    true_values: list[float]
    reference_values: list[float]
    reference_error: float
    values: list[float] | None
    error: float | None


@dataclass(frozen=True)
class Report:
    name: str
    algorithm: str
    verdict: Verdict
    shape: str | None = None
    seed: int = 0
    faults: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)
    behaves_as: str | None = None
    formula: str | None = None
    findings: list[str] = field(default_factory=list)  # each completes "Your code ..."
    fixes: list[str] = field(default_factory=list)
    effect: Effect | None = None
    precision: str | None = None
    untested: list[str] = field(default_factory=list)
    untested_because: dict[str, str] = field(default_factory=dict)
    properties: list[Property] = field(default_factory=list)
    counterexample: dict[str, Any] | None = None
    error: str | None = None
    seconds: float = field(default=0.0, compare=False)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def raise_for_failures(self) -> None:
        """Raise `CheckFailed` if the code is wrong, `UsageError` if it could not be checked."""
        __tracebackhide__ = True
        if not self.passed:
            raise (CheckFailed if self.verdict == "fail" else UsageError)(str(self))

    def __bool__(self) -> bool:
        """So that `assert tdcheck.check(f)` cannot pass by accident."""
        return self.passed

    def __str__(self) -> str:
        from tdcheck.reporting.text import describe

        return describe(self)


@dataclass(frozen=True)
class LawReport:
    id: str
    status: Verdict | Literal["skip"]
    statement: str = ""
    examples: int = 0
    message: str = ""
    code: str = ""
