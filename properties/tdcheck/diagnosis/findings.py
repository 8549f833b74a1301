"""From a trial's evidence to what is wrong: each root cause once, with the properties it breaks."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from tdcheck.cases.suites import MATCHES
from tdcheck.checking import exploration
from tdcheck.checking.judge import Fit, Judge
from tdcheck.checking.observer import Halted, Observation
from tdcheck.checking.trial import DETERMINISTIC, EXPLORES, RUNS, SAMPLE, Trial
from tdcheck.models.account import Account
from tdcheck.models.variants import AFTER, BEFORE, VARIANTS
from tdcheck.readings import FLOAT32, plain


@dataclass(frozen=True)
class Finding:
    text: str  # completes "Your code ..."
    fault: str | None
    properties: tuple[str, ...]
    witness: Observation | None


@dataclass
class Diagnosis:
    """`account` reproduces the candidate if its faults were found, and is the right one if not."""

    judge: Judge
    account: Account
    findings: list[Finding] = field(default_factory=list)
    decided: set[str] = field(default_factory=set)  # the properties that evidence settled
    reproduced: bool = True  # if not, the account's variants are only the nearest fit
    timing: str | None = None
    behaves_as: str | None = None

    @cached_property
    def right(self) -> Account:
        return replace(self.account, faults=()) if self.account.faults else self.account

    @property
    def variants(self) -> list[str]:
        followed = self.account.variant_ids - {BEFORE} | {self.timing}
        return [name for name in VARIANTS if name in followed and self.reproduced]


def diagnose(trial: Trial, naming: bool) -> Diagnosis:
    diagnosis = Diagnosis(trial.judge, trial.account)
    if trial.two_answers:
        first, again = trial.two_answers
        answers = [
            plain(each.answer.result, 12) if each.answer else "an error" for each in (first, again)
        ]
        text = f"gives two answers to one input: {answers[0]}, then {answers[1]}"
        diagnosis.findings.append(Finding(text, "nondeterministic", (DETERMINISTIC,), first))
    else:
        _compare(trial, diagnosis, naming)
    if trial.repeated:
        diagnosis.decided.add(DETERMINISTIC)
    _note_mishaps(trial, diagnosis)
    if trial.candidate.domain.has("loop actions explores"):
        _watch_actions(trial, diagnosis)
    if trial.candidate.domain.has("loop sampled-action") and not diagnosis.findings:
        diagnosis.timing = BEFORE  # Sarsa's update needs the action
    return diagnosis


def _compare(trial: Trial, diagnosis: Diagnosis, naming: bool) -> None:
    judge, broken = trial.judge, trial.mismatches()
    for name, observations in trial.evidence.items():
        if any(judge(trial.account, each).fit is not Fit.UNDECIDED for each in observations):
            diagnosis.decided.add(name)
    diagnosis.decided |= set(trial.laws)
    violated = {law: complaint for law, complaint in trial.laws.items() if complaint}
    if not broken:
        for law, complaint in violated.items():
            diagnosis.findings.append(Finding(f"breaks {law}: {complaint}", None, (law,), None))
        return

    coarse = replace(judge, roundoff=FLOAT32)
    suspects = chain(broken.values(), trial.observations[:SAMPLE])
    gross = any(coarse.refutes(trial.account, each) for each in suspects)
    if gross and not trial.candidate.options.precision:
        # A fault's own error hides what the arithmetic is, so allow for float32.
        diagnosis.judge = coarse
    if naming:
        with suppress(Halted):
            _name(trial, diagnosis)

    properties = tuple(dict.fromkeys([*broken, *violated]))
    right, shortest = diagnosis.right, sorted(trial.observations, key=lambda each: len(each.case))
    convicting = (each for each in shortest if trial.is_wrong(each, diagnosis.judge))
    inconsistent = (each for each in shortest if diagnosis.judge.refutes(right, each))
    witness = next(chain(convicting, inconsistent, broken.values()))
    for fault in diagnosis.account.faults:
        diagnosis.findings.append(Finding(fault.text, fault.id or None, properties, witness))
    if not diagnosis.account.faults:
        diagnosis.reproduced = False
        text = _unexplained(trial, diagnosis, list(broken), gross, naming)
        diagnosis.findings.append(Finding(text, None, properties, witness))


def _name(trial: Trial, diagnosis: Diagnosis) -> None:
    from tdcheck.diagnosis.naming import Search  # the catalogue of faults loads only on a failure

    search = Search(diagnosis.judge, trial)
    diagnosis.behaves_as = search.other_algorithm()
    diagnosis.account = search.faults(pairs=not diagnosis.behaves_as) or trial.account


def _unexplained(
    trial: Trial, diagnosis: Diagnosis, broken: list[str], gross: bool, searched: bool
) -> str:
    algorithm = trial.candidate.algorithm.id
    if diagnosis.behaves_as:
        return f"is a right implementation of {diagnosis.behaves_as}, not of {algorithm}"
    answers = [each.answer for each in trial.observations[:SAMPLE] if each.answer]
    if len(answers) > 1 and all(np.array_equal(each.result, each.case.w) for each in answers):
        return "leaves the weights as they were: return the new ones, or change `w` in place"
    spread = [each.result for each in answers if len(each.case) > 4]
    if spread and all(abs(each.mean()) < 1e-4 and 0.8 < each.std() < 1.001 for each in spread):
        return "standardises its results: check them before they are normalised"
    if not gross:
        return (
            f"differs from {algorithm} by more than float64 rounding but less than float32's; "
            'if it holds float32 constants, declare precision="float32"'
        )
    if nearest := sorted(trial.account.variant_ids):
        algorithm += f" (the nearest form, which `expected` follows, is with {', '.join(nearest)})"
    if not searched:
        return f"differs from {algorithm}"
    only = "" if MATCHES in broken else f" only in {', '.join(broken)}"
    return f"differs from {algorithm}{only}, in a way that no known fault reproduces"


def _note_mishaps(trial: Trial, diagnosis: Diagnosis) -> None:
    everything = [*trial.observations, *trial.exploring, *(trial.two_answers or ())]
    if everything and not trial.observe.out_of_time:
        diagnosis.decided.add(RUNS)
    noted = set()
    for each in sorted(everything, key=lambda each: len(each.case)):
        if each.mishap and each.mishap.fault not in noted:
            foreseen = each.mishap.fault and diagnosis.judge.foresees_mishap(
                diagnosis.account, each
            )
            if not foreseen or (trial.observe.halted and each is everything[-1]):
                noted.add(each.mishap.fault)
                diagnosis.findings.append(
                    Finding(each.mishap.text, each.mishap.fault, (RUNS,), each)
                )


def _watch_actions(trial: Trial, diagnosis: Diagnosis) -> None:
    judge, account = diagnosis.judge, diagnosis.account
    results = [exploration.skew(each, account, judge) for each in trial.exploring]
    skews = [each for each in results if isinstance(each, exploration.Skew)]
    if skews or Fit.MATCHES in results:
        diagnosis.decided.add(EXPLORES)
    if skews:
        text, fault = skews[0].text, "epsilon-greedy"
        if all(exploration.repeats_its_first_action(each.observation) for each in skews):
            named = any(each.id == "sarsa-next-action" for each in account.faults)
            text = "keeps an episode's first action to its end"
            fault = "sarsa-next-action" if named else "stale-value"
        elif all(
            exploration.skew(each, account, judge, lagging=True) is Fit.MATCHES
            for each, result in zip(trial.exploring, results, strict=True)
            if result is not Fit.UNDECIDED
        ):
            text, fault = "chooses its next action in the state that it has left", "current-as-next"
        diagnosis.findings.append(Finding(text, fault, (EXPLORES,), skews[0].observation))
        return

    choosers, culprit = exploration.greedy_choosers(trial.observations, account, judge)
    timings = choosers & {AFTER, BEFORE}
    if culprit:
        stale = exploration.STALE in choosers
        text = "chooses actions with " + (
            "the weights that the episode began with" if stale
            else "neither the weights before the last update nor those after it"
        )  # fmt: skip
        diagnosis.findings.append(
            Finding(text, "stale-value" if stale else None, (EXPLORES,), culprit)
        )
        return
    if trial.candidate.domain.has("watkins") and not diagnosis.findings:
        if trial.candidate.domain.fixed.get("epsilon"):
            runs = [*trial.observations, *trial.exploring]
            timings -= exploration.unlikely_timings(runs, account, judge)
        timings = {each for each in timings if _cuts_by(each, trial, diagnosis)}
        if not timings:
            text = "cuts the trace by other weights than those that chose the action"
            diagnosis.findings.append(Finding(text, "watkins-cut", (EXPLORES,), None))
    if len(timings) == 1:
        diagnosis.timing = timings.pop()


def _cuts_by(timing: str, trial: Trial, diagnosis: Diagnosis) -> bool:
    account = diagnosis.account
    others = tuple(each for each in account.variants if each.id != BEFORE)
    if (timing == BEFORE) != (others != account.variants):
        account = replace(account, variants=others + VARIANTS[timing].forms)
    return not any(diagnosis.judge.refutes(account, each) for each in trial.observations)
