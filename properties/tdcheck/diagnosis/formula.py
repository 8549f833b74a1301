"""Recovering the update that a candidate makes, in each situation, from random probes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.cases.draw import BOTH, RUNNING, TERMINATED, TRUNCATED, Dealer
from tdcheck.checking.judge import Judge
from tdcheck.checking.observer import Observation
from tdcheck.diagnosis.regression import Regression, Sample, written
from tdcheck.models.account import Account
from tdref import Approximator
from tdref.arrays import Array

PROBES, MOST_WEIGHTS = 48, 500
PRIMES = ("", "′", "″")


@dataclass(frozen=True)
class Recovered:
    situation: str
    got: str
    expected: str


def recover(
    account: Account, judge: Judge, observe: Callable[[Case], Observation], deal: Dealer
) -> list[Recovered]:
    """The situations in which the candidate's formula can be read, and is not the account's."""
    domain, judge = deal.domain, replace(judge, hasty=True)
    if domain.has("least-squares") or deal.case(1, 4, 3).w.size > MOST_WEIGHTS:
        return []
    situations = [
        (name, 1, ending)
        for name, ending, where in (
            ("an ordinary step", RUNNING, "step|batch"),
            ("a terminal step", TERMINATED, "terminates"),
            ("a truncated step", TRUNCATED, "truncates"),
        )
        if domain.has(where)
    ]
    found = list(_differences(situations, account, judge, observe, deal))
    if not found and domain.has("terminates truncates"):
        both = [("a step that is both terminal and truncated", 1, BOTH)]
        found = list(_differences(both, account, judge, observe, deal))
    if not found and domain.has("replay|loop -nonlinear") and (domain.n_inputs or 4) >= 4:
        last = TERMINATED if domain.has("terminates") else TRUNCATED
        found = list(_differences([("a two-step episode", 2, last)], account, judge, observe, deal))

    merged: dict[tuple[str, str], list[str]] = {}
    for each in found:
        merged.setdefault((each.got, each.expected), []).append(each.situation)
    return [Recovered(" or ".join(names), *formulas) for formulas, names in merged.items()]


def _differences(
    situations: list[tuple[str, int, int]],
    account: Account,
    judge: Judge,
    observe: Callable[[Case], Observation],
    deal: Dealer,
) -> Iterator[Recovered]:
    domain = deal.domain
    for name, steps, ending in situations:
        observations = [observe(_probe(deal, steps, ending)) for _ in range(3)]
        if not any(judge.refutes(account, each) for each in observations):
            continue
        observations += [observe(_probe(deal, steps, ending)) for _ in range(PROBES * steps)]
        answers = [each.answer for each in observations if each.answer and not each.mishap]
        expected = [judge(account, each).expected for each in observations]
        if len(answers) < len(observations) or answers[0].probes is not None:
            continue
        known = [(a, e) for a, e in zip(answers, expected, strict=True) if e is not None]
        regression = Regression([_sample(a.case, domain, judge.approximator) for a, _ in known])
        noise = max(judge.allowance(a, a.result) / a.case.alpha for a, _ in known)
        if domain.has("nonlinear"):
            noise = max(noise, 100 * judge.roundoff ** (2 / 3))  # the error of finite differences
        got = regression.fit([(a.result - a.case.w) / a.case.alpha for a, _ in known], noise)
        right = regression.fit([(e - a.case.w) / a.case.alpha for a, e in known], noise)
        if got is not None and got != right:
            yield Recovered(
                name, written(got), written(right) if right else account.algorithm.definition
            )


def _probe(deal: Dealer, steps: int, ending: int) -> Case:
    domain, rng = deal.domain, deal.rng
    spread: dict[str, Any] = {name: rng.uniform(0.15, 1) for name in ("gamma", "lam", "epsilon")}
    case = deal.case(steps, 4, 3, episode=np.inf, last=ending, **spread)
    if steps > 1 or (domain.has("binary") and case.x.shape[1] > 1):
        # With orthogonal features, one update leaves the next one's values as they were.
        states = np.eye(case.x.shape[1])[rng.permutation(case.x.shape[1])[: steps + 1]]
        case = case.but(x=states[:-1], x_next=states[1:])
    rho = rng.uniform(0.3, 2.5, 1) if steps == 1 else np.ones(steps)
    scale = 2.0**-6 if domain.has("batch") else 1  # inside Huber's threshold
    return domain.tidy(
        case.but(
            w=scale * case.w, w_target=scale * case.w_target, reward=scale * case.reward,
            rho=rho, legal=case.legal | True, integer_rewards=False,
        )
    )  # fmt: skip


def _sample(case: Case, domain: Domain, approximator: Approximator) -> Sample:
    families = [{"": 1.0, "γ": case.gamma, "γ²": case.gamma**2}]
    if len(case) > 1 and domain.has("trace"):
        families.append({"": 1.0, "λ": case.lam})
    if domain.has("expected-action") and len(case) == 1:
        families.append({"": 1.0, "ε": case.epsilon})
    if domain.has("ratio") and len(case) == 1:
        families.append(
            {"": 1.0, "ρ": case.rho[0], "ρ²": case.rho[0] ** 2, "(1/ρ)": 1 / case.rho[0]}
        )
    factors = {
        "".join(names): float(
            np.prod([family[n] for family, n in zip(families, names, strict=True)])
        )
        for names in product(*families)
    }
    scalars = {f"r{PRIMES[t]}": float(case.reward[t]) for t in range(len(case))}
    states = [*case.x, case.x_next[-1]]
    if domain.has("actions"):
        values, vectors = _action_terms(case, states, domain)
    else:
        names = ("∇v(s{})" if domain.has("nonlinear") else "x{}").format
        values = {f"v(s{PRIMES[t]})": approximator.value(case.w, x) for t, x in enumerate(states)}
        vectors = {names(PRIMES[t]): approximator.gradient(case.w, x) for t, x in enumerate(states)}
    return Sample(factors, scalars | values, vectors, {"α·w": case.w, "w": case.w / case.alpha})


def _action_terms(
    case: Case, states: list[Array], domain: Domain
) -> tuple[dict[str, float], dict[str, Array]]:
    one = np.eye(len(case.w))
    values, vectors = {}, {}
    for t, action in enumerate(case.action):
        pair = f"q(s{PRIMES[t]}, a{PRIMES[t]})"
        values[pair], vectors[f"∇{pair}"] = (
            case.w[action] @ states[t],
            np.outer(one[action], states[t]),
        )
    for t, x in enumerate(states[1:], start=1):
        s, online, target = f"s{PRIMES[t]}", case.w @ x, case.w_target @ x
        networks = {"q": online} | ({"q̄": target} if domain.has("target-network") else {})
        for name, q in networks.items():
            values |= {f"max {name}({s}, ·)": q.max(), f"mean {name}({s}, ·)": q.mean()}
            if len(case) == 1:
                values |= {f"min {name}({s}, ·)": q.min(), f"{name}({s}, a)": q[case.action[0]]}
        if domain.has("target-network"):
            values[f"q̄({s}, argmax q)"] = target[online.argmax()]
            values[f"q({s}, argmax q̄)"] = online[target.argmax()]
        if len(case) == 1:
            vectors[f"∇max q({s}, ·)"] = np.outer(one[online.argmax()], x)
    return values, vectors
