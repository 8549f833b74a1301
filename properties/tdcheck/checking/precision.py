"""Finding the arithmetic that a candidate works in, and whether it repeats itself."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tdcheck.checking.judge import Fit, Judge
from tdcheck.checking.observer import Observation, Observer
from tdcheck.models.account import Account
from tdcheck.readings import FLOAT32

NUDGE = 2.0**-18  # many float32 roundings' worth, yet too little to move a smooth error


def is_rounding_noise(
    account: Account, mismatch: Observation, judge: Judge, observe: Observer
) -> bool:
    """Whether a tiny difference comes from coarser arithmetic inside the code.

    Nudging the inputs draws fresh rounding errors, but leaves a wrong formula's error as it was.
    """
    case = mismatch.case
    smaller = {name: getattr(case, name) * (1 - NUDGE) for name in ("alpha", "gamma", "lam", "rho")}
    larger = {name: getattr(case, name) * (1 + 1.7 * NUDGE) for name in ("w", "w_target", "reward")}
    if not judge.candidate.domain.has("binary"):
        larger |= {name: getattr(case, name) * (1 + 2.3 * NUDGE) for name in ("x", "x_next")}
    nudged = observe(judge.candidate.domain.tidy(case.but(**smaller, **larger)))

    coarse, errors = replace(judge, roundoff=FLOAT32), []
    for observation in (mismatch, nudged):
        ruling = coarse(account, observation)
        if ruling.fit is not Fit.MATCHES or not observation.answer or ruling.expected is None:
            return False
        errors.append(observation.answer.result - ruling.expected)
    return bool(abs(errors[1] - errors[0]).max() > abs(errors[0]).max() / 16)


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
