"""The cases behind each property. Every kind is dealt on every run, not left to chance."""

from collections.abc import Callable, Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.cases.draw import RUNNING, TERMINATED, Dealer
from tdcheck.options import Effort
from tdref.arrays import Array

Suite = Callable[[Dealer, int], Iterator[Case]]

MATCHES = "matches-reference"
ROUNDS: dict[Effort, int] = {"quick": 1, "standard": 2, "thorough": 16}
# (steps, features, actions). Few sizes, because JAX compiles again for each; some are square.
SIZES = ((5, 3, 2), (1, 3, 2), (2, 4, 3), (3, 2, 3), (8, 5, 4), (2, 2, 2), (13, 3, 2))


def _sizes(domain: Domain) -> list[tuple[int, int, int]]:
    # Nonlinear cases are short: each step's gradient costs four evaluations a weight.
    return [size for size in SIZES if size[0] <= 3 or not domain.has("nonlinear")]


def ordinary(deal: Dealer, rounds: int) -> Iterator[Case]:
    for last in islice(cycle(range(4)), 4 * rounds):
        for size in _sizes(deal.domain):
            yield deal.case(*size, last=last)


def _with_zeros(case: Case, name: str) -> Case:
    array = getattr(case, name).copy()
    array[::2] = 0
    return case.but(**{name: array})


def _nearly_one_state(case: Case) -> Case:
    return case.but(x=case.x[0] * (1 + 1e-7 * case.x), x_next=case.x[0] * (1 + 1e-7 * case.x_next))


def _all_tied(w: Array) -> Array:
    return np.repeat(w[:1], len(w), axis=0)


def _fading_trace(deal: Dealer) -> Case:
    """A feature that only the first step has, so that its trace decays to almost nothing."""
    case = deal.case(*SIZES[-1], episode=np.inf, gamma=0.5, lam=0.45)
    first_and_last = np.eye(case.x.shape[1])[[0, -1]]
    return deal.domain.tidy(case.but(x=first_and_last[np.sign(np.arange(len(case)))]))


EDGE_SETTINGS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("", {"gamma": 0.0}),
    ("", {"gamma": 1.0}),
    ("", {"gamma": 0.02}),
    ("", {"gamma": 0.999}),
    ("", {"episode": 1}),
    ("", {"episode": np.inf}),
    ("-targets", {"states": 1}),
    ("-targets -least-squares", {"alpha": 1.0}),
    ("-targets -least-squares", {"alpha": 1e-3}),
    ("trace|recursion", {"lam": 0.0}),
    ("trace|recursion", {"lam": 1.0}),
    ("trace|recursion", {"lam": 1.0, "gamma": 1.0}),
    ("window", {"n": 1}),
    ("window", {"n": 7, "episode": 10}),
    ("window", {"n": 40, "episode": 10}),
    ("least-squares", {"ridge": 0.01}),
)
EDGE_TWISTS: tuple[tuple[str, Callable[[Case], Case]], ...] = (
    ("", lambda c: c.but(reward=0 * c.reward)),
    ("", lambda c: _with_zeros(c, "reward")),
    ("", lambda c: c.but(reward=np.round(c.reward), w=np.round(c.w))),
    ("", lambda c: c.but(reward=-abs(c.reward), w=-abs(c.w), w_target=-abs(c.w_target),
                         x=abs(c.x), x_next=abs(c.x_next))),
    ("weights -nonlinear", lambda c: c.but(w=0 * c.w, w_target=0 * c.w)),
    ("weights -nonlinear", lambda c: c.but(w=0 * c.w, w_target=0 * c.w, reward=0 * c.reward)),
    ("-binary", lambda c: c.but(x=np.round(c.x), x_next=np.round(c.x_next))),
    ("-binary", lambda c: _with_zeros(c, "x")),
    ("-binary", _nearly_one_state),
    ("ratio", lambda c: _with_zeros(c, "rho")),
    ("ratio", lambda c: c.but(rho=np.ones_like(c.rho))),
    ("ratio", lambda c: c.but(rho=np.where(c.rho == c.rho.max(), 150.0, c.rho))),
    ("actions", lambda c: c.but(w=_all_tied(c.w), w_target=_all_tied(c.w_target))),
    ("expected-action", lambda c: c.but(w=_all_tied(c.w), epsilon=0.3)),
    ("actions", lambda c: c.but(w=np.stack([c.w[0], -c.w[0]] * len(c.w))[: len(c.w)], epsilon=0.3)),
    ("target-network", lambda c: c.but(w_target=c.w)),
    ("legal-mask terminates", lambda c: c.but(terminated=~c.truncated, legal=c.legal & False)),
)  # fmt: skip


def edges(deal: Dealer, rounds: int) -> Iterator[Case]:
    domain = deal.domain
    sizes = cycle([size for size in _sizes(domain) if size[0] > 2])
    for _ in range(rounds):
        for where, setting in EDGE_SETTINGS:
            if domain.has(where):
                yield deal.case(*next(sizes), **setting)
        for where, twist in EDGE_TWISTS:
            if domain.has(where):
                yield domain.tidy(twist(deal.case(*next(sizes))))
        if domain.has("trace -nonlinear"):
            yield _fading_trace(deal)
        yield deal.case(3, 1, 2)
        yield deal.case(1, 1, 2, last=TERMINATED)
        if domain.has("-targets -least-squares"):
            yield deal.case(*SIZES[1], alpha=1.0)


def extreme_values(deal: Dealer, rounds: int) -> Iterator[Case]:
    domain = deal.domain
    # Masks commonly stand −1e9 in for −∞, and greedy choices commonly treat 1e-8 as a tie.
    huge = 1e5 if domain.has("legal-mask") else 1e7
    tiny = 1e-3 if domain.has("loop actions") else 1e-10
    scales = ((30, 30), (1e3, 1), (1, 1e3), (huge, huge), (1e-3, 1e-3), (tiny, tiny))
    for _ in range(rounds):
        for rewards, values in scales:
            case = deal.case(*SIZES[1 if domain.has("nonlinear") else 0])
            case = case.but(reward=rewards * case.reward)
            if domain.has("targets"):
                case = case.but(x=values * case.x, x_next=values * case.x_next)
            elif not domain.has("nonlinear"):
                case = case.but(w=values * case.w, w_target=values * case.w_target)
            yield domain.tidy(case)
        if domain.has("-targets -binary -nonlinear"):
            case = deal.case(*SIZES[1 if "alpha" in domain.fixed else 0])
            rates = {"alpha": case.alpha / 1e6, "beta": case.beta / 1e6, "ridge": case.ridge * 1e6}
            yield domain.tidy(case.but(x=1e3 * case.x, x_next=1e3 * case.x_next, **rates))
            yield domain.tidy(case.but(x=1e-3 * case.x, x_next=1e-3 * case.x_next))


def many_features(deal: Dealer, rounds: int) -> Iterator[Case]:
    widest = 200 if deal.domain.has("least-squares|targets") else 2100 * rounds
    for _ in range(rounds):
        yield deal.case(5, 70, 20, episode=np.inf, last=TERMINATED)
    yield deal.case(5, widest, 3, states=3)


def long_runs(deal: Dealer, rounds: int) -> Iterator[Case]:
    domain = deal.domain
    longest = 550 * rounds
    patient: dict[str, Any] = {"gamma": 0.998, "lam": 0.99, "n": 35, "epsilon": 0.0}
    if domain.has("nonlinear"):
        yield deal.case(12 * rounds, 3, episode=6)
        if domain.has("replay"):
            yield deal.case(60 * rounds, 3, episode=np.inf, last=TERMINATED, **patient)
    elif domain.has("step|batch"):
        yield deal.case(longest, 3, episode=50)
    else:
        # Right code may take quadratic time in an episode's length; a forward view, cubic.
        one_episode = 150 if domain.has("dutch") else min(longest, 2200)
        yield deal.case(one_episode, 3, episode=np.inf, last=TERMINATED, **patient)
        if domain.has("targets"):
            yield deal.case(2 * longest, 3, episode=40, last=RUNNING)
        else:
            yield deal.case(longest * (5 if domain.has("replay") else 2), 3, episode=4, epsilon=0.3)
        if domain.has("trace binary"):  # features cannot be large, so a trace must pile up
            piling: dict[str, Any] = patient | {"gamma": 1.0, "lam": 1.0, "states": 1}
            yield deal.case(min(one_episode, 300), 3, episode=np.inf, last=TERMINATED, **piling)
        if domain.has("binary -least-squares") and "alpha" in domain.fixed:
            # Terms in α² show if α is small only once many steps have pulled the same way.
            case = deal.case(300, 3, episode=10)
            yield domain.tidy(case.but(w=0 * case.w, reward=abs(case.reward)))


def suites(domain: Domain) -> dict[str, Suite]:
    """Each property that is decided by comparing results, with its cases."""
    chosen: dict[str, Suite] = {
        MATCHES: ordinary,
        "edge-cases": edges,
        "extreme-values": extreme_values,
    }
    if not domain.n_inputs and (domain.has("-targets") or domain.has("batched")):
        chosen["many-features"] = many_features
    if not domain.has("step -weights"):
        chosen["long-run"] = long_runs
    return chosen
