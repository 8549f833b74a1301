"""A target network turns Q-learning into value iteration, with one backup for each copy."""

from dataclasses import dataclass
from itertools import product

import numpy as np

import tdref
from tdcheck.demos import drawing as draw
from tdcheck.demos import theory
from tdcheck.demos.parameters import (
    Count,
    Counts,
    Positive,
    Seed,
    Unit,
    demonstration,
    each_of,
    progress,
)
from tdcheck.demos.result import KeyFigure, Result
from tdcheck.errors import require_extra
from tdref import control
from tdref.arrays import Array, Indices, Matrix

STATES = 6


@demonstration
def dqn(
    *,
    gamma: Unit = 0.9,
    alpha: Positive = 0.01,
    target_every: Counts = (150, 300),
    steps: Count = 2400,
    runs: Count = 5,
    seed: Seed = 0,
) -> Result:
    """DQN in a corridor, acting at random, without a target network and with each period."""
    require_extra("the dqn demonstration", "gymnasium", "gym")
    mdp, periods = _corridor(gamma), [None, *each_of(target_every)]
    times = theory.record_times(steps, theory.stride(steps, 240))
    trainer, best = _Trainer(mdp, alpha, times), tdref.optimal_action_values(mdp)
    seeds = np.random.default_rng(seed).integers(2**31, size=runs).tolist()
    trained = [trainer.q(*each) for each in progress(product(periods, seeds), "runs")]
    learned = np.reshape(trained, (len(periods), runs, len(times), STATES, 2))

    figure, (values, errors) = draw.picture("DQN: each copy to the target network is a backup", 2)
    figures = []
    for i, (period, q) in enumerate(zip(periods, learned, strict=True)):
        name = f"copy every {period} steps" if period else "no target network"
        mean = q.mean(axis=(2, 3))
        draw.sampled(values, times, mean.mean(axis=0), i, name)
        draw.sampled(errors, times, _error(q, best), i)
        if period is None:
            figures.append(
                KeyFigure.mean(f"{name}: last mean q", mean[:, -1], best.mean(), "limit")
            )
            continue
        ideal = _value_iteration(mdp, q[:, 0], -(-times // period))
        steps_of = ideal.mean(axis=(0, 2, 3))
        draw.exact(values, times, steps_of, "value iteration (exact)")
        early = int(np.searchsorted(times, min(3 * period, steps), side="right")) - 1
        figures += [
            KeyFigure.mean(
                f"{name}: mean q at step {times[t]}", mean[:, t], steps_of[t], "value iteration"
            )
            for t in sorted({early, len(times) - 1})
        ]
    draw.level(errors, 0)
    draw.level(values, best.mean(), "optimal values q*")
    values.set(xlabel="step", ylabel="mean action value", title=f"Values, mean of {runs} runs")
    errors.set(xlabel="step", ylabel="RMS distance from q*", title="Error")
    draw.legend(figure, 3)
    return Result(figures, {"times": times, "q": learned, "q_optimal": best}, figure)


def _corridor(gamma: float) -> tdref.MDP:
    """Step left or right from anywhere, at a cost of 1. The way out is at the right end."""
    left, right = np.eye(STATES)[np.maximum(np.arange(STATES) - 1, 0)], np.eye(STATES, k=1)
    P, start = np.stack([left, right], axis=1), np.full(STATES, 1 / STATES)
    return tdref.MDP(P, -np.ones((STATES, 2)), gamma, 1 - P.sum(axis=2), start)


@dataclass(frozen=True)
class _Trainer:
    mdp: tdref.MDP
    alpha: float
    times: Indices

    def q(self, period: int | None, seed: int) -> Array:
        """One run's action values at each of the times."""
        network, wanted = tdref.MLP(STATES, (32,), 2, "relu"), set(self.times.tolist())
        kept = [network.initial_weights(seed)]
        control.dqn(
            control.env_from_mdp(self.mdp, max_steps=3), int(self.times[-1]), gamma=self.mdp.gamma,
            alpha=self.alpha, epsilon=1.0, target_every=period, batch_size=32, w=kept[0],
            network=network, seed=seed, watch=lambda t, w: kept.append(w) if t in wanted else None,
        )  # fmt: skip
        return np.array([network.outputs(w, np.eye(STATES)) for w in kept])


def _value_iteration(mdp: tdref.MDP, first: Array, backups: Indices) -> Array:
    """From each run's first action values, those after each number of Bellman backups."""
    iterates = [first]
    for _ in range(backups.max()):
        ahead = np.einsum("sat,rt->rsa", mdp.P, iterates[-1].max(axis=2))
        iterates.append(mdp.r + mdp.gamma * ahead)
    return np.stack(iterates, axis=1)[:, backups]


def _error(q: Array, best: Matrix) -> Array:
    error: Array = np.sqrt(((q - best) ** 2).mean(axis=(2, 3))).mean(axis=0)
    return error
