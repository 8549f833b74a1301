"""Finding the arithmetic that a candidate works in, and whether it repeats itself."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tdcheck.cases.case import HYPERPARAMETERS, Case
from tdcheck.cases.domain import Domain
from tdcheck.checking.judge import Fit, Judge
from tdcheck.checking.observer import Observation, Observer
from tdcheck.models.account import Account
from tdcheck.models.tape import Undefined
from tdcheck.readings import FLOAT32
from tdref.arrays import Array

REAL_SETTINGS = tuple(name for name in HYPERPARAMETERS if name != "n")
# Many float32 roundings' worth, yet too little to move a smooth error. One may miss by chance.
NUDGES = tuple(factor * 2.0**-18 for factor in (1, 0.71, 1.37, 0.53))


def is_rounding_noise(
    account: Account, mismatch: Observation, judge: Judge, observe: Observer
) -> bool:
    """Whether a tiny difference comes from coarser arithmetic inside the code.

    Nudging the inputs draws fresh rounding errors, but leaves a wrong formula's error as it was.
    A built-in constant cannot be nudged, so its rounding is allowed for by its size.
    """
    coarse = replace(judge, roundoff=FLOAT32)
    first = error_of(account, mismatch, coarse)
    if first is None:
        return False
    for nudge in NUDGES:
        nudged = observe(_nudged(mismatch.case, nudge, judge.candidate.domain))
        if (error := error_of(account, nudged, coarse)) is None:
            return False
        if abs(error - first).max() > abs(first).max() / 16:
            return True
    return bool(abs(first).max() <= _effect_of_rounded_constants(account, mismatch, coarse))


def error_of(account: Account, observation: Observation, judge: Judge) -> Array | None:
    """The result minus the account's, if the judge accepts it."""
    ruling = judge(account, observation)
    if ruling.fit is not Fit.MATCHES or not observation.answer or ruling.expected is None:
        return None
    return observation.answer.result - ruling.expected


def _nudged(case: Case, by: float, domain: Domain) -> Case:
    smaller = {name: getattr(case, name) * (1 - by) for name in (*REAL_SETTINGS, "rho")}
    larger = {name: getattr(case, name) * (1 + 1.7 * by) for name in ("w", "w_target", "reward")}
    if not domain.has("binary"):
        larger |= {name: getattr(case, name) * (1 + 2.3 * by) for name in ("x", "x_next")}
    return domain.tidy(case.but(**smaller, **larger))


def _effect_of_rounded_constants(account: Account, mismatch: Observation, judge: Judge) -> float:
    """How far the result can move if each built-in constant is rounded to float32 twice.

    Twice, because a product such as γλ is rounded as well as its factors.
    """
    answer, choices = mismatch.answer, judge(account, mismatch).choices
    assert answer

    def result(**changes: float) -> Array:
        tape = account.tape(answer.case.but(**changes), judge.approximator, choices)
        return judge.read_out(answer, account.run(tape))

    fixed = judge.candidate.domain.fixed
    rounded = [name for name in REAL_SETTINGS if fixed.get(name, 0) not in (0, 1)]
    moved = (result(**{name: fixed[name] * (1 - 2 * FLOAT32)}) - result() for name in rounded)
    try:
        return sum(float(abs(each).max()) for each in moved)
    except Undefined:
        return 0.0


def second_answer(
    observations: Iterable[Observation], judge: Judge, observe: Observer
) -> tuple[Observation, Observation] | None:
    """An observation and a repeat of it that differ by more than rounding."""
    for first in observations:
        again = observe(first.case)
        if first.mishap or again.mishap or not first.answer or not again.answer:
            if again.mishap and not first.mishap:
                return first, again
            continue
        gap = np.abs(first.answer.result - again.answer.result).max()
        if gap and gap > 2 * judge.allowance(first.answer, first.answer.result):
            return first, again
    return None
