"""The prediction algorithms: each rule once, and the ways to feed it experience."""

from tdref.algorithms.catalogue import ALGORITHMS
from tdref.algorithms.learner import Learner, replay, residual_gradient, td0
from tdref.algorithms.steps import Transition

__all__ = ["ALGORITHMS", "Learner", "Transition", "replay", "residual_gradient", "td0"]
