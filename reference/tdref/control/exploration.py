"""The ε-greedy policy: ε/actions on every action, and the rest shared among the best."""

import math

import numpy as np

from tdref.control.interaction import require_bounded


def epsilon_greedy(q: list[float], epsilon: float, rng: np.random.Generator) -> int:
    """Draw an action."""
    if rng.random() < epsilon:
        return int(rng.random() * len(q))
    best = _highest(q)
    if q.count(best) == 1:
        return q.index(best)
    ties = [action for action, value in enumerate(q) if value == best]
    return ties[int(rng.random() * len(ties))]


def probabilities(q: list[float], epsilon: float) -> list[float]:
    """The chance of each action."""
    best = _highest(q)
    share = (1 - epsilon) / q.count(best)
    return [epsilon / len(q) + share * (value == best) for value in q]


def _highest(q: list[float]) -> float:
    require_bounded(math.isfinite(sum(q)))
    return max(q)
