"""Whether a control loop acts ε-greedily on its current weights."""

import math
from collections import Counter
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
from tdcheck.models.tape import TIE, Part, tie_width
from tdcheck.models.variants import AFTER, BEFORE
from tdref.arrays import Array, Flags

FALSE_ALARM = 1e-10  # for one run
DOUBTFUL = 6  # a surprise that proves nothing, but earns a longer run
STILL = 2.0**-70  # a step size that leaves the greedy actions, and their ties, as they were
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
    domain = deal.domain
    draws = 200 if "epsilon" in domain.fixed else 125
    still: dict[str, Any] = {"alpha": STILL} if domain.has("weights") else {}

    def run(epsilon: float, actions: int) -> Case:
        epsilon, actions = domain.fixed.get("epsilon", epsilon), domain.n_actions or actions
        steps = int(min(10_000, draws * actions / epsilon) * rounds / 2) if epsilon else 100
        return deal.case(steps, 5, actions, episode=4, states=12, epsilon=epsilon, lam=0.0, **still)

    yield run(0.25, 3)
    if "epsilon" not in domain.fixed:
        yield run(0.9, 7)
        yield run(0.0, 3)
    if still and "alpha" not in domain.fixed:
        case = run(0.5, 6)
        yield case.but(w=case.w[np.arange(len(case.w)) % 2])  # half the actions tie for best


def skew(
    observation: Observation,
    account: Account,
    judge: Judge,
    *,
    threshold: float | None = None,
    lagging: bool = False,
) -> Skew | Fit:
    """Test the actions of one long run against ε-greedy, however it breaks ties.

    Code that is `lagging` chooses each action in the state that it has just left.
    """
    answer = observation.answer
    if observation.mishap or not answer:
        return Fit.UNDECIDED
    case = answer.case
    believed = account.tape(case, judge.approximator).x  # a fault may have it act on another state
    states = [case.x, *[believed] * (believed is not case.x and len(believed) == len(case))]
    if lagging:
        states = [case.x[np.arange(len(case)) - ~case.started]]
    if case.alpha == STILL and np.allclose(answer.result, case.w, rtol=0, atol=TIE / 64):
        timings = [case.w]
    elif (ruling := judge(account, observation)).fit is Fit.MATCHES:
        timings = list(_weights_by_timing(account, case, judge, ruling.choices).values())
    else:
        return Fit.UNDECIDED

    # Each timing is tested alone, since Sarsa's updated weights depend on the action counted.
    worse = [~np.any([_best(case, w, x) for x in states], axis=0) for w in timings]
    if not np.any(worse):
        return Fit.UNDECIDED
    texts = [_unlikely_count(case, each, threshold) for each in worse]
    return Skew(observation, texts[0]) if all(texts) else Fit.MATCHES


def _unlikely_count(case: Case, worse: Flags, threshold: float | None) -> str:
    """The first count that is too surprising, if any. `worse` marks actions surely not greedy."""
    actions, each = len(case.w), case.epsilon / len(case.w)
    count, took_worse = worse.sum(axis=1), worse[np.arange(len(case)), case.action]
    events = [
        (_among(actions - m), count == m, took_worse, each * m) for m in range(actions - 1, 0, -1)
    ]
    for a in range(actions):
        events.append((f"action {a} when it is not greedy", worse[:, a], case.action == a, each))
    parts = (
        ("", True),
        (" first in an episode", case.started),
        (" within an episode", ~case.started),
    )
    # Chernoff's bound on both tails, for every test and every number of trials that could arise.
    threshold = threshold or math.log(2 * len(events) * len(parts) * len(case) / FALSE_ALARM)
    for when, part in parts:
        for what, trials, hits, chance in events:
            n, k = int((trials & part).sum()), int((trials & part & hits).sum())
            if n and _surprise(k, n, chance) > threshold:
                return (
                    f"takes {what}{when} in {k} of {n} chances ({k / n:.0%}), "
                    f"where ε = {case.epsilon:g} and {actions} actions give {chance:.0%}"
                )
    return ""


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
                if any(_best(case, weights[name], seen)[action] for seen in (x, believed))
            }
        if not culprit and not choosers & {AFTER, BEFORE}:
            culprit = observation
    return choosers, culprit


def unlikely_timings(
    observations: Iterable[Observation], account: Account, judge: Judge
) -> set[str]:
    """The timings that a loop with a built-in ε does not follow, as there is no run at ε = 0.

    Where an update changes the greedy action, code strays from its own with a chance under ε.
    """
    epsilon = judge.candidate.domain.fixed["epsilon"]
    steps, trials, strays = 0, 0, Counter[str]()
    for observation in observations:
        answer = observation.answer
        if not answer or answer.case.alpha == STILL:
            continue
        if (ruling := judge(account, observation)).fit is not Fit.MATCHES:
            continue
        case = answer.case
        if timings := _weights_by_timing(account, case, judge, ruling.choices):
            best = {name: _best(case, w, case.x) for name, w in timings.items()}
            changed = np.flatnonzero(~(best[AFTER] & best[BEFORE]).any(axis=1))
            steps, trials = steps + len(case), trials + len(changed)
            strays.update(
                {n: int((~b[changed, case.action[changed]]).sum()) for n, b in best.items()}
            )
    return {
        name
        for name, k in strays.items()
        if k > epsilon * trials and _surprise(k, trials, epsilon) > math.log(steps / FALSE_ALARM)
    }


def _weights_by_timing(
    account: Account, case: Case, judge: Judge, choices: tuple[int, ...]
) -> dict[str, Array]:
    """Every step's weights after and before the last update; none if a fault skips steps."""
    history = [w for w, _ in _weights_at_each_choice(account, case, judge, choices)]
    names = (AFTER, BEFORE) if len(history) == len(case) else ()
    return {name: np.array([w[name] for w in history]) for name in names}


def _weights_at_each_choice(
    account: Account, case: Case, judge: Judge, choices: tuple[int, ...]
) -> Iterator[tuple[dict[str, Array], Array]]:
    """Also the observation that the code believes it has, which a fault can change."""
    tape = account.tape(case, judge.approximator, choices)
    for s in online.moments(tape):
        yield {name: chooser(s) for name, chooser in CHOOSERS.items()}, tape.x[s.t]
        online.update(s)


def _best(case: Case, weights: Array, x: Array) -> Flags:
    """The actions that are greedy, or could be after rounding."""
    q = (weights @ x[..., None])[..., 0]
    return np.asarray(q >= q.max(axis=-1, keepdims=True) - tie_width(case, weights, x))


def _among(tied: int) -> str:
    return "a non-greedy action" + f" when {tied} tie for best" * (tied > 1)


def _surprise(k: int, n: int, chance: float) -> float:
    """n times the Kullback–Leibler divergence of k/n from `chance`."""
    total = 0.0
    for count, probability in ((k, chance), (n - k, 1 - chance)):
        if count:
            total += count * math.log(count / (n * probability)) if probability else math.inf
    return total
