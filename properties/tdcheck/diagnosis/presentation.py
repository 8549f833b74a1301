"""Filling in a report's account of a failure."""

from dataclasses import replace

from tdcheck.checking.trial import Trial
from tdcheck.diagnosis.counterexample import counterexample
from tdcheck.diagnosis.exhibits import Exhibits
from tdcheck.diagnosis.faults import FAULTS
from tdcheck.diagnosis.findings import Diagnosis, Finding
from tdcheck.diagnosis.formula import Recovered
from tdcheck.reporting.report import Report


def with_failure(
    report: Report, trial: Trial, diagnosis: Diagnosis, shown: Finding, whole: bool
) -> Report:
    faults = list(dict.fromkeys(each.fault for each in diagnosis.findings if each.fault))
    report = replace(
        report,
        faults=faults,
        fixes=[FAULTS[fault].fix for fault in faults],
        formula="; ".join(report.findings),
    )
    if shown.witness is None:
        return report
    exhibits = Exhibits(trial, diagnosis, shown, shown.witness)
    if whole and trial.settings.diagnose:
        exhibits.prepare()

    seen, judge = exhibits.smallest, diagnosis.judge
    expected = judge(exhibits.right, seen).expected if judge.refutes(exhibits.right, seen) else None
    allowance = 0.0
    if seen.answer and expected is not None:
        gap = abs(seen.answer.result - expected).max()
        allowance = min(gap / 2, 4 * judge.allowance(seen.answer, expected))
    inconsistent = expected is not None and not exhibits.convicts
    under = sorted(exhibits.right.variant_ids) if inconsistent else None
    example = counterexample(trial, report.name, seen, expected, allowance, under)
    example["faults"] = faults
    if exhibits.first_wrong_step is not None and len(seen.case) > 1:
        example["summary"] += (
            f"\nThe first transition to go wrong is step {exhibits.first_wrong_step}."
        )
    right = " with ".join([report.algorithm, *sorted(exhibits.right.variant_ids)])
    formula = "\n".join(_side_by_side(each, right) for each in exhibits.formulas)
    return replace(
        report, counterexample=example, effect=exhibits.effect, formula=formula or report.formula
    )


def _side_by_side(recovered: Recovered, algorithm: str) -> str:
    return (
        f"On {recovered.situation}\n"
        f"  {'your code computes':<{max(18, len(algorithm) + 3)}}  {recovered.got}\n"
        f"  {algorithm + ' is':<18}  {recovered.expected}"
    )
