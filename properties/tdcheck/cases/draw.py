"""Generic cases: no zeros, ones or coincidences for a fault to hide behind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdref.arrays import Array, Flags

RUNNING, TERMINATED, TRUNCATED, BOTH = range(4)
SHORT = 16
MOST_NUMBERS = 2_000_000  # in one case: built-in sizes can be large, so runs get shorter


@dataclass(frozen=True)
class Dealer:
    """Draws valid cases for one domain."""

    domain: Domain
    rng: np.random.Generator

    def case(
        self,
        steps: int,
        d: int,
        actions: int = 2,
        *,
        episode: float = 3,
        last: int | None = None,
        states: int | None = None,
        **chosen: Any,
    ) -> Case:
        """`episode` is the mean length of an episode, and `last` how the last step ends."""
        domain, rng = self.domain, self.rng
        d = domain.n_inputs or d
        actions = (domain.n_actions or actions) if domain.has("actions") else 1
        if domain.has("step -weights"):
            steps = 1
        steps = min(steps, max(SHORT, MOST_NUMBERS // d ** (1 + domain.has("least-squares"))))
        rows = (steps, d) if domain.has("batched") else (steps,)
        numbers: dict[str, Any] = self._hyperparameters() | chosen | dict(domain.fixed)
        terminated, truncated = self._flags(rows, episode, last)

        if domain.has("targets"):
            w = np.zeros((2, 0))
            x, x_next = rng.normal(size=(2, *rows))
        else:
            per_action = (actions,) if domain.has("actions") else ()
            w = rng.normal(size=(2, *per_action, domain.n_weights or d))
            if domain.has("nonlinear"):
                w /= 2
            table = self.features(states or int(rng.integers(3, 9)), d)
            x, x_next = table[rng.integers(len(table), size=(2, steps))]
            scale = self._suit_rates(x, x_next, numbers, min(episode, steps), chosen)
            x, x_next, w = scale * x, scale * x_next, w / max(1, scale)

        spread = 0.85 if steps <= SHORT else 0.4  # products of many ratios must stay moderate
        never = 0.15 if 8 <= steps <= SHORT else 0  # actions that the target policy never takes
        case = Case(
            w=w[0],
            w_target=w[1],
            x=x,
            reward=2 * rng.normal(size=rows),
            x_next=x_next,
            terminated=terminated,
            truncated=truncated,
            rho=(1 + rng.uniform(-spread, spread, rows)) * (rng.random(rows) >= never),
            action=rng.integers(actions, size=steps),
            legal=rng.random((steps, actions)) < 0.6,
            integer_rewards=domain.has("integer-rewards") and bool(rng.integers(2)),
            **numbers,
        )
        return domain.tidy(case)

    def features(self, states: int, d: int) -> Array:
        """A row for each state. The last feature is always in use."""
        if self.domain.features == "dense":
            return self.rng.normal(size=(states, d))
        density = 0.4 if self.domain.features == "binary" else 0
        table = (self.rng.random((states, d)) < density).astype(np.float64)
        active = np.resize([d - 1, *self.rng.permutation(d - 1)], states)
        table[np.arange(states), active] = 1
        return table

    def _hyperparameters(self) -> dict[str, float]:
        rng = self.rng
        return {
            "alpha": rng.uniform(0.3, 0.9),
            "beta": rng.uniform(0.3, 0.9),
            "gamma": rng.uniform(0.4, 0.97),
            "lam": rng.uniform(0.3, 0.95),
            "n": int(rng.integers(2, 6)),
            "ridge": rng.uniform(0.2, 3),
            "epsilon": float(rng.choice([0, 0, 0.3, 0.7, 1])),
        }

    def _flags(
        self, rows: tuple[int, ...], episode: float, last: int | None
    ) -> tuple[Flags, Flags]:
        ending = self.rng.choice([TERMINATED, TRUNCATED, BOTH], rows, p=[0.4, 0.4, 0.2])
        if last is not None:
            ending[-1] = last
        ending[:-1] *= self.rng.random(ending[:-1].shape) < 1 / episode
        if self.domain.has("loop sampled-action"):
            # Sarsa's action after a truncation is hidden, so each one multiplies the outcomes.
            can_terminate = self.domain.has("terminates")
            hidden = np.flatnonzero(ending == TRUNCATED if can_terminate else ending)
            ending[hidden[3 if rows[0] <= SHORT else 0 :]] = BOTH if can_terminate else RUNNING
            if can_terminate and ending[-1] == RUNNING:
                ending[-1] = TERMINATED
        return ending & TERMINATED > 0, ending & TRUNCATED > 0

    def _suit_rates(
        self, x: Array, x_next: Array, numbers: dict[str, Any], episode: float, chosen: Any
    ) -> float:
        """Scale the step sizes or, if they or the ridge are built in, give the features a scale.

        Short runs take large steps, so that stale values show. Long runs take steps so small
        that their start is not forgotten by their end.
        """
        load = float(max(np.square(x).sum(axis=1).max(), np.square(x_next).sum(axis=1).max()))
        if len(x) > SHORT and not self.domain.has("batch"):
            reach = numbers["gamma"] * (1 if self.domain.has("emphatic") else numbers["lam"])
            horizon = min(episode, 1 / max(1 - reach, 1e-9)) if self.domain.has("trace") else 1
            load *= len(x) / SHORT * horizon
        fixed, scale = self.domain.fixed, 1.0
        rates = [name for name in ("alpha", "beta") if name in fixed]
        if self.domain.has("-binary least-squares"):
            scale = min(1, np.sqrt(fixed.get("ridge", 1)))
        elif self.domain.has("-binary") and (rate := max((fixed[n] for n in rates), default=0)):
            # An update much smaller than the weights would be lost in float32's rounding.
            least = 0 if self.domain.has("nonlinear") else 0.25
            scale = np.sqrt(np.clip(load * rate, least, 1) / (load * rate))
        for name in {"alpha", "beta"} - {*rates, *chosen}:
            numbers[name] /= max(1, load * scale**2)
        return scale
