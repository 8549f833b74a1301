"""What is shown of a failure: its smallest case, the formula, and the effect on learning."""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, field

from tdcheck.cases.case import Case
from tdcheck.cases.draw import SHORT
from tdcheck.cases.shrink import shrink
from tdcheck.checking.observer import Halted, Observation
from tdcheck.checking.trial import EXPLORES, RUNS, Trial
from tdcheck.diagnosis.effect import effect
from tdcheck.diagnosis.findings import Diagnosis, Finding
from tdcheck.diagnosis.formula import Recovered, recover
from tdcheck.diagnosis.impulses import recover_target
from tdcheck.errors import UsageError
from tdcheck.models.account import Account
from tdcheck.models.tape import Undefined
from tdcheck.reporting.report import Effect
from tdref.arrays import Array

GOES = 3  # at one case, for a loop that explores at random


@dataclass
class Exhibits:
    trial: Trial
    diagnosis: Diagnosis
    finding: Finding
    smallest: Observation
    formulas: list[Recovered] = field(default_factory=list)
    first_wrong_step: int | None = None
    effect: Effect | None = None

    def __post_init__(self) -> None:
        self.right = self.diagnosis.right
        # Code may follow one variant here and another there, so that no one case convicts it.
        self.convicts = self.trial.is_wrong(self.smallest, self.diagnosis.judge)

    def prepare(self) -> None:
        """Do as much as the candidate and the clock allow."""
        trial, domain = self.trial, self.trial.candidate.domain
        if self.finding.properties == (EXPLORES,) or trial.two_answers:
            return
        with suppress(Halted, UsageError):
            shrink(self.smallest.case, domain, self._keep_if_it_fails)
            if self.finding.properties == (RUNS,):
                return
            self.formulas = self._recover()
            if domain.has("replay|loop"):
                self.first_wrong_step = self._first_wrong_step()
            self.effect = effect(trial.dealer("effect"), self._run_wrong, self._run_right)

    def _recover(self) -> list[Recovered]:
        trial, coarser = self.trial, self.diagnosis.judge
        if trial.candidate.domain.has("targets"):
            return recover_target(self.smallest, self.right, trial.judge, trial.observe)
        found = recover(self.right, trial.judge, trial.observe, trial.dealer("formula"))
        if found or coarser is trial.judge:
            return found
        return recover(self.right, coarser, trial.observe, trial.dealer("formula"))

    def _failure(self, case: Case) -> Observation | None:
        at_random = self.trial.candidate.domain.has("loop actions") and len(case) <= SHORT
        for _ in range(GOES if at_random and case.epsilon else 1):
            seen, judge = self.trial.observe(case), self.diagnosis.judge
            if self.finding.properties != (RUNS,):
                if judge.refutes(self.right, seen) and (
                    not self.convicts or self.trial.is_wrong(seen, judge)
                ):
                    return seen
            elif seen.mishap and self.smallest.mishap and _kind(seen) == _kind(self.smallest):
                return None if judge.foresees_mishap(self.right, seen) else seen
        return None

    def _keep_if_it_fails(self, case: Case) -> bool:
        seen = self._failure(case)
        self.smallest = seen or self.smallest
        return seen is not None

    def _first_wrong_step(self) -> int:
        """The last step of the shortest failing start of the case, cut off by a truncation."""
        case, domain = self.smallest.case, self.trial.candidate.domain

        def fails(last: int) -> bool:
            return self._failure(domain.tidy(case.rows(slice(last + 1)))) is not None

        return bisect_left(range(len(case) - 1), True, key=fails)

    def _run_wrong(self, case: Case) -> Array | None:
        account = self.diagnosis.account
        if self.trial.candidate.domain.has("loop actions"):  # its actions would differ each time
            return self._model(account, case) if account.faults else None
        seen = self.trial.observe(case)
        return seen.answer.result if seen.answer else None

    def _run_right(self, case: Case) -> Array | None:
        return self._model(self.right, case)

    def _model(self, account: Account, case: Case) -> Array | None:
        with suppress(Undefined):
            return account.run(account.tape(case, self.trial.judge.approximator))
        return None


def _kind(observation: Observation) -> list[str]:
    """Enough of a mishap's text to tell one exception from another."""
    return observation.mishap.text.split()[:2] if observation.mishap else []
