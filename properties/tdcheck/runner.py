"""One check, from a function to its report."""

import inspect
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from tdcheck.cases.case import Case
from tdcheck.cases.suites import MATCHES
from tdcheck.checking.candidate import Candidate
from tdcheck.checking.guard import contained
from tdcheck.checking.observer import Observer, Supervision
from tdcheck.checking.trial import EXPECTATIONS, Trial, property_ids
from tdcheck.diagnosis.findings import diagnose
from tdcheck.diagnosis.statuses import is_expected, stale_expectations, status_of
from tdcheck.errors import UsageError
from tdcheck.options import Settings, options_of
from tdcheck.readings import FLOAT32
from tdcheck.reporting.report import Property, Report, Verdict


def run(
    function: Callable[..., Any],
    name: str,
    settings: Settings,
    origin: Mapping[str, Any],
    supervision: Supervision | None = None,
    stored: Mapping[str, Any] | None = None,
) -> Report:
    """Check a candidate in this process: on generated cases, or on one `stored` counterexample.

    `origin` says where the code is, for a counterexample to carry.
    """
    began, options = time.perf_counter(), options_of(function)
    report = Report(name, options.algorithm if options else "", "error", seed=int(settings.seed))
    try:
        candidate = Candidate.of(function)
        report = replace(report, shape=candidate.shape.name)
        with contained(report.seed, getattr(inspect.unwrap(function), "__globals__", {})):
            observer = Observer(candidate, settings.timeout, supervision or Supervision())
            trial = Trial(candidate, settings, observer)
            if stored is None:
                trial.run()
            else:
                trial.run_case(_stored_case(stored, candidate), stored.get("under_variants"))
            report = _conclude(report, trial, whole=stored is None)
    except UsageError as error:
        report = replace(report, error=str(error))
    if report.counterexample:
        report.counterexample.update(origin)
    return replace(report, seconds=round(time.perf_counter() - began, 3))


def properties_of(candidate: Candidate) -> list[str]:
    return [*property_ids(candidate), *[EXPECTATIONS] * bool(candidate.options.expected_failures)]


def _stored_case(stored: Mapping[str, Any], candidate: Candidate) -> Case:
    for key, now in (("algorithm", candidate.algorithm.id), ("shape", candidate.shape.name)):
        if stored.get(key, now) != now:
            raise UsageError(f"the case was saved for the {key} {stored[key]}, and this is {now}.")
    try:
        return candidate.domain.tidy(Case.from_json(stored["case"]))
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise UsageError(f"the saved case is damaged: {error!r}") from error


def _conclude(report: Report, trial: Trial, whole: bool) -> Report:
    candidate = trial.candidate
    expected = candidate.options.expected_failures if whole else {}
    diagnosis = diagnose(trial, naming=whole and (trial.settings.diagnose or bool(expected)))
    ids = [id for id in property_ids(candidate) if whole or id in diagnosis.decided]
    properties = [status_of(id, diagnosis, expected) for id in ids]
    stale = [] if trial.observe.out_of_time else stale_expectations(expected, ids, diagnosis)
    if expected:
        properties.append(Property(EXPECTATIONS, "fail" if stale else "pass", "; ".join(stale)))

    verdict, error = _verdict(properties, trial)
    float32 = trial.judge.roundoff == FLOAT32
    untested = candidate.untested(float32) if whole else {}
    untested |= {each.id: each.message for each in properties if each.status == "skip"}
    report = replace(
        report,
        verdict=verdict,
        error=error,
        variants=diagnosis.variants if whole else [],
        behaves_as=diagnosis.behaves_as,
        precision="float32" if float32 else "float64",
        properties=properties,
        untested=list(untested),
        untested_because=untested,
        findings=[*(each.text for each in diagnosis.findings), *stale],
    )
    if not diagnosis.findings:
        return report
    from tdcheck.diagnosis.presentation import with_failure  # loads only on a failure

    unexpected = [each for each in diagnosis.findings if not is_expected(each, expected)]
    return with_failure(report, trial, diagnosis, (unexpected or diagnosis.findings)[0], whole)


def _verdict(properties: list[Property], trial: Trial) -> tuple[Verdict, str | None]:
    statuses = {each.id: each.status for each in properties}
    if "fail" in statuses.values():
        return "fail", None
    if trial.observe.out_of_time:
        return "error", "its time ran out. Raise the timeout, or lower the effort."
    if statuses.get(MATCHES) != "pass" and "xfail" not in statuses.values():
        return "error", "no case could be decided: the reference itself overflows or ties."
    if "xfail" not in statuses.values() and trial.lost_to_its_ridge():
        return "error", (
            "its weights are far off, but rounding could do that to a recursion from 1/ridge. "
            "Let it take `ridge` as a parameter, or compute in float64."
        )
    return "pass", None
