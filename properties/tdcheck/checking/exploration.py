"""Whether a control loop acts ε-greedily on its current weights."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.draw import SHORT, Dealer
from tdcheck.checking.judge import Fit, Judge
from tdcheck.checking.observer import Observation
from tdcheck.models import online
from tdcheck.models.account import Account
from tdcheck.models.tape import TIE, Part
from tdcheck.models.variants import AFTER, BEFORE
from tdref.arrays import Array, Flags

FALSE_ALARM = 1e-10  # for one run
STILL = 2.0**-40  # a step size that leaves the greedy actions as they were
STALE = "stale"
CHOOSERS: dict[str, Part] = {
    AFTER: lambda s: s.w,
    BEFORE: lambda s: s.w_before,
    STALE: lambda s: s.w_episode,
}


@dataclass(frozen=True)
class Skew:
    """A count of actions that ε-greedy would almost never give."""

    observation: Observation
    text: str


def exploring_runs(deal: Dealer, rounds: int) -> Iterator[Case]:
    """Runs in which each action is expected to be drawn at random a hundred times or more."""
    fixed = deal.domain.fixed
    draws = 200 if "epsilon" in fixed else 125
    for epsilon, actions in ((0.25, 3), (0.9, 7), (0.0, 3))[: 1 if "epsilon" in fixed else 3]:
        epsilon, actions = fixed.get("epsilon", epsilon), deal.domain.n_actions or actions
        steps = int(min(10_000, draws * actions / epsilon) * rounds / 2) if epsilon else 100
        still: dict[str, Any] = {"alpha": STILL} if deal.domain.has("weights") else {}
        yield deal.case(steps, 5, actions, episode=4, states=12, epsilon=epsilon, lam=0.0, **still)


def skew(observation: Observation, account: Account, judge: Judge) -> Skew | Fit:
    """Test the actions of one long run against ε-greedy, where the greedy action is clear."""
    answer = observation.answer
    if observation.mishap or not answer:
        return Fit.UNDECIDED
    case = answer.case
    believed = account.tape(case, judge.approximator).x  # a fault may have it act on another state
    states = [case.x, *[believed] * (believed is not case.x and len(believed) == len(case))]
    if case.alpha == STILL and np.allclose(answer.result, case.w, rtol=0, atol=TIE / 64):
        seen = [_values(case.w, x) for x in states]
    elif (ruling := judge(account, observation)).fit is Fit.MATCHES:
        history = [w for w, _ in _weights_at_each_choice(account, case, judge, ruling.choices)]
        if len(history) != len(case):
            return Fit.UNDECIDED
        weights = [np.array([w[name] for w in history]) for name in (AFTER, BEFORE)]
        seen = [_values(each, x) for each in weights for x in states]
    else:
        return Fit.UNDECIDED

    greedy, clear = seen[0][0].argmax(axis=1), np.ones(len(case), bool)
    for q, terms in seen:
        clear &= (_best(q, terms).sum(axis=1) == 1) & (q.argmax(axis=1) == greedy)
    if not clear.any():
        return Fit.UNDECIDED

    actions, each = len(case.w), case.epsilon / len(case.w)
    events = [("a non-greedy action", clear, case.action != greedy, each * (actions - 1))]
    for a in range(actions):
        events.append(
            (f"action {a} when it is not greedy", clear & (greedy != a), case.action == a, each)
        )
    parts = (
        ("", True),
        (" first in an episode", case.started),
        (" within an episode", ~case.started),
    )
    # Chernoff's bound on both tails, for every test and every number of trials that could arise.
    threshold = math.log(2 * len(events) * len(parts) * len(case) / FALSE_ALARM)
    for when, part in parts:
        for what, trials, hits, chance in events:
            n, k = int((trials & part).sum()), int((trials & part & hits).sum())
            if n and _surprise(k, n, chance) > threshold:
                return Skew(
                    observation,
                    f"takes {what}{when} in {k} of {n} chances ({k / n:.0%}), "
                    f"where ε = {case.epsilon:g} and {actions} actions give {chance:.0%}",
                )
    return Fit.MATCHES


def repeats_its_first_action(observation: Observation) -> bool:
    """Whether the action changes between episodes, and never within one."""
    case = observation.answer.case if observation.answer else observation.case
    changes = np.diff(case.action, prepend=case.action[0]) != 0
    return bool(changes.any() and not changes[~case.started].any())


def greedy_choosers(
    observations: Iterable[Observation], account: Account, judge: Judge
) -> tuple[set[str], Observation | None]:
    """The weights under which all actions at ε = 0 were greedy, and the case that left none."""
    choosers, culprit = set(CHOOSERS), None
    for observation in observations:
        answer = observation.answer
        if not answer or answer.case.epsilon or len(answer.case) > SHORT:
            continue
        if (ruling := judge(account, observation)).fit is not Fit.MATCHES:
            continue
        case = answer.case
        history = list(_weights_at_each_choice(account, case, judge, ruling.choices))
        if len(history) != len(case):
            continue
        for (weights, believed), x, action in zip(history, case.x, case.action, strict=True):
            choosers = {
                name
                for name in choosers
                if any(_best(*_values(weights[name], seen))[action] for seen in (x, believed))
            }
        if not culprit and not choosers & {AFTER, BEFORE}:
            culprit = observation
    return choosers, culprit


def _weights_at_each_choice(
    account: Account, case: Case, judge: Judge, choices: tuple[int, ...]
) -> Iterator[tuple[dict[str, Array], Array]]:
    """Also the observation that the code believes it has, which a fault can change."""
    tape = account.tape(case, judge.approximator, choices)
    for s in online.moments(tape):
        yield {name: chooser(s) for name, chooser in CHOOSERS.items()}, tape.x[s.t]
        online.update(s)


def _values(weights: Array, x: Array) -> tuple[Array, Array]:
    """Action values, and the sizes of their terms."""
    return (weights @ x[..., None])[..., 0], (abs(weights) @ abs(x)[..., None])[..., 0]


def _best(q: Array, terms: Array) -> Flags:
    """The actions that are greedy, or could be after rounding."""
    return np.asarray(q >= q.max(axis=-1, keepdims=True) - TIE * terms.max(axis=-1, keepdims=True))


def _surprise(k: int, n: int, chance: float) -> float:
    """n times the Kullback–Leibler divergence of k/n from `chance`."""
    total = 0.0
    for count, probability in ((k, chance), (n - k, 1 - chance)):
        if count:
            total += count * math.log(count / (n * probability)) if probability else math.inf
    return total
