"""Recovering a wrong target: returns are linear, so a unit impulse reads off each coefficient."""

from collections.abc import Callable, Iterator

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.checking.judge import Judge
from tdcheck.checking.observer import Observation
from tdcheck.diagnosis.formula import Recovered
from tdcheck.diagnosis.regression import signed_sum
from tdcheck.models.account import Account

REACH = 6  # steps on each side of the wrong one

Index = tuple[int, ...]


def recover_target(
    mismatch: Observation, account: Account, judge: Judge, observe: Callable[[Case], Observation]
) -> list[Recovered]:
    """The last wrong target, which those before it may only inherit, in terms of the inputs."""
    case, expected = mismatch.case, judge(account, mismatch).expected
    if not mismatch.answer or expected is None:
        return []
    gap = abs(mismatch.answer.result - expected)
    wrong = tuple(
        np.argwhere(gap >= min(gap.max(), judge.allowance(mismatch.answer, expected)))[-1].tolist()
    )

    got, right = [], []
    probe = {name: 0 * getattr(case, name) for name in ("x", "reward", "x_next")}
    rebuilt, rng = 0.0, np.random.default_rng(0)
    for name, field, index in _inputs(case, wrong, set(judge.candidate.asked)):
        array = getattr(case, field).copy()
        size = max(1.0, round(abs(array[index])))
        array[index] += size
        pushed = observe(judge.candidate.domain.tidy(case.but(**{field: array})))
        after = judge(account, pushed).expected
        if not pushed.answer or after is None:
            return []
        slope = (pushed.answer.result[wrong] - mismatch.answer.result[wrong]) / size
        got.append((slope, name))
        right.append(((after[wrong] - expected[wrong]) / size, name))
        probe[field][index] = size * rng.normal()
        rebuilt += slope * probe[field][index]

    def text(terms: list[tuple[float, str]]) -> str:
        digits = 4 if judge.roundoff > 1e-10 else 8
        return signed_sum([term for term in terms if abs(term[0]) > 10.0**-digits], digits)

    # The coefficients are a formula only if they also predict a case that they were not read from.
    other = observe(judge.candidate.domain.tidy(case.but(**probe, integer_rewards=False))).answer
    size = max(float(abs(array).max()) for array in probe.values())
    linear = other and abs(other.result[wrong] - rebuilt) <= 1e-4 * size
    formula = text(got) if linear else "something that is not linear in the rewards and values"
    return [Recovered(f"step {_index(wrong)} of the case below", formula, text(right))]


def _inputs(case: Case, wrong: Index, asked: set[str]) -> Iterator[tuple[str, str, Index]]:
    """Inside an episode `values[t + 1]` is `next_values[t]`, so one impulse moves both."""
    for index in np.ndindex(case.reward.shape):
        if any(abs(i - centre) > REACH for i, centre in zip(index, wrong, strict=True)):
            continue
        before = (index[0] - 1, *index[1:])
        starts = case.started[index]
        if "values" in asked and (starts or index == wrong):
            yield f"values[{_index(index)}]", "x", index
        elif not starts:
            yield f"next_values[{_index(before)}]", "x", index
        yield f"rewards[{_index(index)}]", "reward", index
        if case.ended[index] or index[0] == len(case) - 1:
            yield f"next_values[{_index(index)}]", "x_next", index


def _index(index: Index) -> str:
    return ", ".join(map(str, index))
