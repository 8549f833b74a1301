"""One pytest test for each property of a candidate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from tdcheck.api import check
from tdcheck.errors import CheckFailed, UsageError
from tdcheck.options import Effort, Settings
from tdcheck.reporting.report import Report

if TYPE_CHECKING:
    import pytest


@dataclass(frozen=True, repr=False)
class Prop:
    """Call it to assert one property. A candidate is checked once, for all of its properties."""

    id: str
    report: Callable[[], Report]

    def __call__(self) -> None:
        import pytest

        __tracebackhide__ = True
        report = self.report()
        if report.verdict == "error":
            report.raise_for_failures()
        (result,) = (each for each in report.properties if each.id == self.id)
        if result.status == "fail":
            first = next(each for each in report.properties if each.message == result.message)
            again = f"{report.name} {result.message}. The test of {first.id} has the full report."
            raise CheckFailed(str(report) if first is result else again)
        if result.status == "xfail":
            pytest.xfail(result.message)
        if result.status == "skip":
            pytest.skip(f"{self.id} could not be decided for {report.name}")

    def __repr__(self) -> str:
        return self.id


def parametrize(
    *candidates: Callable[..., Any],
    seed: int = 0,
    effort: Effort = "standard",
    timeout: float | None = None,
) -> pytest.MarkDecorator:
    """Give a test's `prop` argument each property of each candidate, with ids `name-property`."""
    import pytest

    from tdcheck.checking.candidate import Candidate, name_of
    from tdcheck.runner import properties_of

    Settings(seed, effort, timeout)
    if not candidates:
        raise UsageError("there is no candidate to check.")
    params = []
    for function in candidates:
        report = cache(partial(check, function, seed=seed, effort=effort, timeout=timeout))
        try:
            ids = properties_of(Candidate.of(function))
        except UsageError:
            ids = ["signature"]  # its one test raises this again, and the others still run
        params += [pytest.param(Prop(id, report), id=f"{name_of(function)}-{id}") for id in ids]
    return pytest.mark.parametrize("prop", params)
