"""Expected updates of the reference's methods that remember more than their weights."""

import math
from collections.abc import Iterator

import numpy as np

import tdref
from tdcheck.laws.comparisons import FLOAT64
from tdcheck.laws.dynamics import Dynamics, Steps, probe
from tdref import Solution, Transition
from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.steps import Step
from tdref.arrays import Matrix, Vector


def every_episode(solution: Solution) -> list[list[Transition]]:
    """Each episode of an acyclic process, scaled so that together they make one expected step.

    An update is quadratic in the features and rewards. So multiplying both by the root of an
    episode's probability, over the mean length, weights its updates as μ does.
    """
    process, steps = solution.process, Steps.of(solution).transitions
    outcomes, offsets = process.outcomes, process.outcomes.offsets

    def paths(state: int, chance: float) -> Iterator[tuple[float, list[Transition]]]:
        if state == tdref.END:
            yield chance, []
            return
        for i in range(offsets[state], offsets[state + 1]):
            for total, rest in paths(outcomes.successor[i], chance * outcomes.probability[i]):
                yield total, [steps[i], *rest]

    found = [path for s, p in enumerate(process.start) if p for path in paths(s, p)]
    length = sum(chance * len(episode) for chance, episode in found)

    def scaled(step: Transition, c: float) -> Transition:
        return step._replace(x=c * step.x, reward=c * step.reward, x_next=c * step.x_next)

    return [[scaled(step, math.sqrt(p / length)) for step in episode] for p, episode in found]


def episodic_dynamics(algorithm: str, solution: Solution, n: int = 1) -> Dynamics:
    """The part of the change over `every_episode` that is of first order in α.

    The change is a polynomial in α, whose kth coefficient is at most `rate`ᵏ times the weights'
    size. Two step sizes cancel the second order, and α balances the third against rounding.
    """
    episodes, X = every_episode(solution), tdref.dense(solution.features)
    longest, reward = np.linalg.norm(X, axis=1).max(), np.abs(solution.mrp.outcomes.reward).max()
    # At most n steps, n terms in a trace and emphasis n, with ratios whose mean is 1.
    rate = 2 * len(X) ** 3 * longest**2
    small = np.cbrt(FLOAT64 * sum(map(len, episodes)))

    def slope(w: Vector, alpha: float) -> Vector:
        gamma, lam = solution.mrp.gamma, solution.lam
        moved = tdref.replay(algorithm, episodes, w, alpha=alpha, gamma=gamma, lam=lam, n=n)
        return (moved - w) / alpha

    def field(w: Vector) -> tuple[Vector, Vector]:
        error = 16 * rate * small**2 * (np.linalg.norm(w) + reward / longest)
        return 2 * slope(w, small / rate) - slope(w, 2 * small / rate), np.full(len(w), error)

    return probe(field, solution)


def joint_dynamics(algorithm: str, solution: Solution, beta: float) -> tuple[Matrix, Vector]:
    """G and g in the expected update g − G·(w, h) of a method with secondary weights, at α = 1."""
    steps, d = Steps.of(solution), solution.features.shape[1]
    rule, blank = (
        tdref.ALGORITHMS[algorithm].rule,
        Memory._make(np.zeros(0) for _ in Memory._fields),
    )
    settings = Settings(alpha=1.0, beta=beta, gamma=steps.gamma, lam=0.0, approximator=None)

    def field(both: Vector) -> Vector:
        after = np.tile(both, (len(steps.share), 1))
        for row, step in zip(after, steps.transitions, strict=True):
            discount = 0.0 if step.terminated else steps.gamma
            memory = blank._replace(w=row[:d], h=row[d:])
            rule(memory, Step(step.x, step.reward, discount, step.x_next, step.rho), settings)
        return steps.share @ (after - both)

    g = field(np.zeros(2 * d))
    return np.column_stack([g - field(axis) for axis in np.eye(2 * d)]), g
