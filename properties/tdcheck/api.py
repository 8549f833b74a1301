"""The library's entry points. Each imports what it needs, so that `import tdcheck` stays quick."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tdcheck.errors import UsageError, require_known
from tdcheck.options import Effort, Settings
from tdcheck.reporting.files import load_counterexamples
from tdcheck.reporting.report import Report

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tdcheck.laws import LawResult


def check(
    candidate: Callable[..., Any],
    *,
    seed: int = 0,
    effort: Effort = "standard",
    timeout: float | None = None,
    diagnose: bool = True,
    executor: Executor | None = None,
) -> Report:
    """Hold a function marked with `candidate` to its algorithm.

    It runs in this process, or with `executor` in a process of its own. `diagnose=False` gives
    the verdict alone. A signature that cannot be supplied raises `UsageError`.
    """
    from tdcheck.checking.candidate import Candidate

    Candidate.of(candidate)
    options: dict[str, Any] = {"effort": effort, "timeout": timeout, "diagnose": diagnose}
    return check_all([candidate], seed=seed, executor=executor, **options)[0]


def check_all(
    candidates: Iterable[Callable[..., Any]],
    *,
    seed: int = 0,
    effort: Effort = "standard",
    timeout: float | None = None,
    diagnose: bool = True,
    executor: Executor | None = None,
) -> list[Report]:
    """One report for each candidate, in order; the same with any executor as with none."""
    from tdcheck.checking.candidate import name_of, source_of
    from tdcheck.runner import run

    settings, functions = Settings(seed, effort, timeout, diagnose), list(candidates)
    if not functions:
        raise UsageError("there is no candidate to check.")
    if executor is None:
        return [run(f, name_of(f), settings, {"source": source_of(f)}) for f in functions]
    from tdcheck.isolation.jobs import Pickled, check_alone

    jobs = [Pickled.of(f, name_of(f), source_of(f)) for f in functions]
    futures = [executor.submit(check_alone, job, settings) for job in jobs]
    return [future.result() for future in futures]


def check_laws(
    ids: Iterable[str] | None = None,
    *,
    seed: int = 0,
    effort: Effort = "standard",
    executor: Executor | None = None,
) -> list[LawResult]:
    """Hold the reference to the theory's laws: to all, or to those named."""
    from tdcheck.laws import LAWS, run_law

    Settings(seed, effort)
    chosen = list(LAWS if ids is None else [ids] if isinstance(ids, str) else ids)
    require_known("law", chosen, LAWS)
    if not chosen:
        raise UsageError("there is no law to check.")
    if executor is None:
        return [run_law(id, seed, effort) for id in chosen]
    return [
        future.result() for future in [executor.submit(run_law, id, seed, effort) for id in chosen]
    ]


def replay(
    counterexample: str | os.PathLike[str] | Mapping[str, Any],
    candidate: Callable[..., Any],
    *,
    timeout: float | None = None,
) -> Report:
    """Run a candidate on a counterexample: a saved file, or `report.counterexample`."""
    from tdcheck.checking.candidate import name_of, source_of
    from tdcheck.runner import run

    name, saved = name_of(candidate), load_counterexamples(counterexample)
    matching = saved if len(saved) == 1 else [each for each in saved if each["name"] == name]
    if not matching:
        raise UsageError(f"that report holds no counterexample for {name}.")
    origin = {"source": source_of(candidate)}
    return run(candidate, name, Settings(timeout=timeout), origin, stored=matching[0])
