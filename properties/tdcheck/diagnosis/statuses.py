"""Each property's status, given what was found and what was declared an expected failure."""

from collections.abc import Mapping

from tdcheck.cases.suites import MATCHES
from tdcheck.diagnosis.findings import Diagnosis, Finding
from tdcheck.errors import unknown
from tdcheck.reporting.report import Property, Status


def _excuse(finding: Finding, id: str, expected: Mapping[str, str]) -> str | None:
    """The declared reason for this finding to break this property, if there is one.

    A fault, or a wrong result on generic inputs, covers whatever else follows from it.
    """
    covering = [id, finding.fault, MATCHES if MATCHES in finding.properties else None]
    return next((expected[each] for each in covering if each in expected and each), None)


def is_expected(finding: Finding, expected: Mapping[str, str]) -> bool:
    return all(_excuse(finding, id, expected) is not None for id in finding.properties)


def status_of(id: str, diagnosis: Diagnosis, expected: Mapping[str, str]) -> Property:
    causes = [each for each in diagnosis.findings if id in each.properties]
    if not causes:
        status: Status = "pass" if id in diagnosis.decided else "skip"
        return Property(id, status, "no case could decide it" if status == "skip" else "")
    excuses = [_excuse(each, id, expected) for each in causes]
    if None not in excuses:
        return Property(id, "xfail", str(excuses[0]))
    return Property(id, "fail", "; ".join(each.text for each in causes))


def stale_expectations(
    expected: Mapping[str, str], ids: list[str], diagnosis: Diagnosis
) -> list[str]:
    if not expected:
        return []
    from tdcheck.diagnosis.faults import FAULTS

    failing = {id for each in diagnosis.findings for id in (each.fault, *each.properties)}
    return [
        f"is expected to fail {id!r}, but does not: remove it from expected_failures"
        if id in (*ids, *FAULTS)
        else f"lists in expected_failures an {unknown('id', id, (*ids, *FAULTS)).rstrip('.')}"
        for id in expected
        if id not in failing
    ]
