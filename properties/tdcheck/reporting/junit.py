"""Results as JUnit XML: a suite for each candidate, a test case for each property."""

from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from tdcheck.reporting.report import LawReport, Report
from tdcheck.reporting.text import printable

Row = tuple[str, str, str, str]  # name, status, message, details
TAGS = {"fail": "failure", "error": "error", "skip": "skipped", "xfail": "skipped"}


def junit(reports: Iterable[Report], laws: Iterable[LawReport]) -> bytes:
    root = ElementTree.Element("testsuites", name="tdcheck")
    for report in reports:
        details = str(report)
        rows: list[Row] = [
            (each.id, each.status, each.message, details) for each in report.properties
        ]
        if report.verdict == "error":
            rows.append(("could-be-checked", "error", report.error or "", details))
        _suite(root, report.name, rows, report.seconds)
    if results := [(law.id, law.status, law.message, law.code) for law in laws]:
        _suite(root, "laws", results, 0)
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _suite(root: ElementTree.Element, name: str, rows: Sequence[Row], seconds: float) -> None:
    name, tags = printable(name), [TAGS.get(status) for _, status, _, _ in rows]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        {count: str(tags.count(tag)) for count, tag in counts.items()},
        name=name,
        tests=str(len(rows)),
        time=f"{seconds:.3f}",
    )
    for (test, _, message, details), tag in zip(rows, tags, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=test)
        if tag:
            outcome = ElementTree.SubElement(case, tag, message=printable(message))
            outcome.text = None if tag == "skipped" else printable(details)
