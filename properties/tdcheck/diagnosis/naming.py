"""The simplest account that reproduces everything a candidate returned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from tdcheck.cases.draw import SHORT
from tdcheck.checking.judge import Fit, Judge
from tdcheck.checking.observer import Observation
from tdcheck.checking.trial import Trial
from tdcheck.diagnosis.faults import FAULTS, UNNAMED
from tdcheck.diagnosis.faults.gradients import LEARNS, scaled
from tdcheck.models import variants
from tdcheck.models.account import Account
from tdcheck.models.alteration import Alteration
from tdcheck.models.catalogue import ALGORITHMS
from tdcheck.models.tape import Undefined
from tdref.arrays import Array

MOST_TRIES = 40_000


class Search:
    """Tries accounts against the observations, the smallest and most telling first."""

    def __init__(self, judge: Judge, trial: Trial) -> None:
        self.careful, self.judge = judge, replace(judge, hasty=True)
        self.baseline, self.mind_the_time = trial.account, trial.observe.mind_the_time
        self.domain, self.algorithm = judge.candidate.domain, judge.candidate.algorithm
        given = {*judge.candidate.asked, *self.domain.fixed}
        self._varied = given - set(self.algorithm.pins)
        answered = [each for each in trial.observations if not each.mishap]
        answered.sort(key=lambda each: max(2, len(each.case)) * each.case.size)
        fits = {e: self.judge(self.baseline, e).fit for e in answered if len(e.case) <= SHORT}
        self.right = [each for each, fit in fits.items() if fit is Fit.MATCHES]
        self.wrong = [each for each, fit in fits.items() if fit is Fit.DIFFERS]
        self.queue = list(dict.fromkeys(self.wrong + answered))
        self.wrong = self.wrong or list(trial.mismatches().values())

    def other_algorithm(self) -> str | None:
        shape = "step" if self.domain.has("loop -actions") else self.judge.candidate.shape.name
        others = [
            a for a in ALGORITHMS.values() if shape in a.shapes.split() and a is not self.algorithm
        ]
        others.sort(key=lambda other: ("control" in other.traits) != self.domain.has("control"))
        for other in others:
            traits = set(other.traits.split())
            if self.domain.has("loop") and ("control" in traits) != self.domain.has("actions"):
                continue
            if not set(other.needs.split()) <= self._varied:
                continue
            if self.domain.has("nonlinear") and "any-value" not in traits:
                continue
            facts = self.domain.traits - set(self.algorithm.traits.split())
            for chosen in variants.combinations(replace(self.domain, traits=facts | traits)):
                if self._explains(Account(other, chosen)):
                    return other.id
        return None

    def faults(self, pairs: bool) -> Account | None:
        for tries, account in enumerate(self._accounts(pairs)):
            if tries > MOST_TRIES:
                break
            if self._explains(account) and self._each_fault_is_needed(account):
                return account
        return None

    def _accounts(self, pairs: bool) -> Iterator[Account]:
        """Single faults, then pairs of the likely ones, then the other pairs."""
        named = (form for fault in FAULTS.values() for form in fault.forms)
        forms = [form for form in (*named, *UNNAMED) if self.domain.has(form.where)]
        yield from self._under_each_variant([(form,) for form in forms])
        for account in self._under_each_variant([()]):
            yield from self._with_fitted_step(account)
        if not pairs:
            return
        suspects = {form: None for form in forms if not self._cleared(faults=(form,))}
        every = [(a, b) for a, b in combinations(forms, 2) if a.id != b.id]
        yield from self._under_each_variant([p for p in every if suspects.keys() >= {*p}])
        unscaled = [(form,) for form in suspects if form.id != "step-size-scaled"]
        for account in self._under_each_variant(unscaled):
            yield from self._with_fitted_step(account)
        others = [p for p in every if not suspects.keys() >= {*p}]
        for chosen in variants.combinations(self.domain, styles=True):
            if not self._cleared(variants=chosen):
                yield from (Account(self.algorithm, chosen, pair) for pair in others)

    def _under_each_variant(self, faults: Sequence[tuple[Alteration, ...]]) -> Iterator[Account]:
        for chosen in variants.combinations(self.domain, styles=True):
            yield from (Account(self.algorithm, chosen, each) for each in faults)

    def _cleared(self, **changes: Any) -> bool:
        """Whether these faults or variants would have spoilt right results, unless hidden."""
        account = replace(self.baseline, **changes)
        spoilt = (each for each in self.right[:40] if self.judge.refutes(account, each))
        return next(spoilt, None) is not None and next(spoilt, None) is not None

    def _explains(self, account: Account) -> bool:
        self.mind_the_time()
        for position, observation in enumerate(self.queue):
            if self.judge.refutes(account, observation):
                if position and len(observation.case) <= SHORT:
                    self.queue.insert(0, self.queue.pop(position))
                return False
        return any(self.judge(account, each).fit is Fit.MATCHES for each in self.wrong)

    def _each_fault_is_needed(self, account: Account) -> bool:
        matched = [each for each in self.queue if self.judge(account, each).fit is Fit.MATCHES]
        for fault in account.faults:
            without = replace(account, faults=tuple(f for f in account.faults if f is not fault))
            if not any(self.careful.refutes(without, each) for each in matched):
                return False
        return True

    def _with_fitted_step(self, account: Account) -> Iterator[Account]:
        if not self.domain.has(LEARNS):
            return
        for throughout in (False, True) if self.domain.has("dutch") else (False,):
            multiple = self._fit_step(account, throughout)
            if multiple is None or abs(multiple) < 1e-6:
                continue
            flipped = FAULTS["sign-flipped"].forms[:1] if multiple < 0 else ()
            if flipped and account.faults:
                continue
            for value in dict.fromkeys(
                [float(Fraction(multiple).limit_denominator(1000)), multiple]
            ):
                faults = (*account.faults, *flipped, scaled(abs(value), throughout))
                yield replace(account, faults=faults)

    def _fit_step(self, account: Account, throughout: bool) -> float | None:
        """The multiple of α that fits a small case exactly, by Gauss–Newton."""

        def run(observation: Observation, multiple: float) -> Array:
            assert observation.answer
            trial = replace(account, faults=(*account.faults, scaled(multiple, throughout)))
            w = trial.run(trial.tape(observation.answer.case, self.judge.approximator))
            return self.judge.read_out(observation.answer, w).ravel()

        misses = 0
        probes = [p for p in self.wrong[:12] if p.answer and len(p.case) <= SHORT]
        for probe in sorted(probes, key=lambda p: bool(p.case.truncated.any())):
            assert probe.answer
            got, multiple = probe.answer.result.ravel(), 1.0
            try:
                for _ in range(6 if len(probe.case) > 1 else 1):
                    here = run(probe, multiple)
                    slope = (run(probe, multiple + 2.0**-10) - here) * 2.0**10
                    multiple += float(slope @ (got - here) / (slope @ slope))
                    if not np.isfinite(multiple):
                        raise Undefined
                residual = got - run(probe, multiple)
                multiple += float(slope @ residual / (slope @ slope))
            except Undefined:
                continue
            if (
                np.count_nonzero(slope)
                and abs(residual).max() <= 1e-3 * abs(multiple * slope).max()
            ):
                return multiple
            if (misses := misses + 1) == 3:
                break
        return None
