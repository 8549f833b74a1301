"""What a fault costs: where the code settles on a small problem, beside where it should."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.cases.draw import Dealer
from tdcheck.reporting.report import Effect
from tdref.arrays import Array, Indices

STATES, STEPS, TIME_LIMIT = 5, 200, 8
MOST_WEIGHTS, NEWTON_STEPS = 40, 6

Run = Callable[[Case], Array | None]


@dataclass(frozen=True)
class _Walk:
    """Experience on a chain. Actions change nothing, so each is worth the state's value."""

    mrp: tdref.MRP
    features: Array
    here: Indices
    there: Indices
    case: Case

    def one_pass(self, run: Run, domain: Domain, w: Array) -> Array | None:
        """The weights after the walk; with targets, each state's mean target."""
        if not domain.has("targets"):
            return run(domain.tidy(self.case.but(w=w, w_target=w)))
        x, x_next = (
            w[states].reshape(self.case.reward.shape) for states in (self.here, self.there)
        )
        targets = run(self.case.but(x=x, x_next=x_next))
        if targets is None:
            return None
        totals = np.bincount(self.here, (targets + x * domain.has("advantage")).ravel(), STATES)
        return totals / np.maximum(np.bincount(self.here, minlength=STATES), 1)


def effect(deal: Dealer, wrong: Run, right: Run) -> Effect | None:
    """Both learn from the same walk, again and again, until their weights stop moving."""
    domain = deal.domain
    no_values = domain.fixed.get("gamma") == 1 and not domain.has("terminates")
    if domain.has("nonlinear") or domain.has("-weights -targets -least-squares") or no_values:
        return None
    if deal.case(1, STATES).w.size > MOST_WEIGHTS:
        return None
    walk = _walk(deal)
    start = np.zeros(STATES) if domain.has("targets") else np.zeros_like(walk.case.w)

    ends: list[tuple[list[float], float] | None] = []
    for run in (right, wrong):
        w = _settle(partial(walk.one_pass, run, domain), start)
        if w is None:
            return None
        values = np.atleast_2d(w) @ walk.features.T
        error = float((np.square(values - walk.mrp.values) @ walk.mrp.mu).mean())
        ends.append((values.mean(axis=0).tolist(), error) if np.isfinite(error) else None)
    if ends[0] is None:
        return None
    return Effect(walk.mrp.values.tolist(), *ends[0], *(ends[1] or (None, None)))


def _settle(one_pass: Callable[[Array], Array | None], w: Array) -> Array | None:
    """The fixed point by Newton's method, exact for a linear learner. Infinite if it repels."""
    for _ in range(NEWTON_STEPS):
        nudges = np.eye(w.size).reshape(-1, *w.shape) / 4
        images = [one_pass(w + nudge) for nudge in (0 * w, *nudges)]
        table = np.array([image.ravel() for image in images if image is not None])
        if len(table) <= w.size or not np.isfinite(table).all():
            return None
        jacobian = 4 * (table[1:] - table[0]).T
        step = np.linalg.lstsq(np.eye(w.size) - jacobian, table[0] - w.ravel(), rcond=1e-4)[0]
        w = w + step.reshape(w.shape)
        if abs(step).max() <= 1e-3 * abs(w).max():
            repels = abs(np.linalg.eigvals(jacobian)).max() > 1.001
            return np.full(w.shape, np.inf) if repels else w
    return None


def _walk(deal: Dealer) -> _Walk:
    domain, rng = deal.domain, deal.rng
    numbers: dict[str, Any] = {
        "gamma": 0.9,
        "lam": 0.7,
        "n": 3,
        "epsilon": 0.3,
        "alpha": 0.02,
        "beta": 0.05,
    }
    case = deal.case(STEPS, 1 if domain.has("targets") else STATES, 2, **numbers)
    termination = rng.uniform(0.05, 0.3, STATES) * domain.has("terminates")
    P, r = rng.dirichlet(np.full(STATES, 2), STATES), rng.uniform(0, 2, STATES)

    steps, state, age = [], int(rng.integers(STATES)), 0
    for _ in range(STEPS):
        successor, age = int(rng.choice(STATES, p=P[state])), age + 1
        stops, cut = (
            rng.random() < termination[state],
            age == TIME_LIMIT and domain.has("truncates"),
        )
        steps.append((state, successor, stops, cut))
        state, age = (int(rng.integers(STATES)), 0) if stops or cut else (successor, age)
    here, there, terminated, truncated = np.array(steps).T

    # The problem is the chain of the walk's own frequencies, so its luck is no part of the error.
    counts = np.zeros((STATES, STATES + 1))
    np.add.at(counts, (here, np.where(terminated, STATES, there)), 1)
    counts[counts.sum(axis=1) == 0, -1] = 1
    counts /= counts.sum(axis=1, keepdims=True)
    mrp = tdref.MRP(counts[:, :-1], r, case.gamma, counts[:, -1])

    features = np.eye(STATES)
    if not domain.has("targets"):
        d = case.x.shape[1]
        features = np.eye(STATES, d)[np.arange(STATES) % d]
        case = case.but(x=features[here], x_next=features[there])
    columns = {"reward": r[here], "terminated": terminated > 0, "truncated": truncated > 0}
    case = case.but(
        **{name: column.reshape(case.reward.shape) for name, column in columns.items()},
        integer_rewards=False,
    )
    return _Walk(mrp, features, here, there, domain.tidy(case))
