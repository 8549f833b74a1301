"""TD(λ) whose cost follows the features seen in an episode, not their total."""

from typing import cast

from tdref.algorithms import Learner
from tdref.approximators import LINEAR, Approximator, SparseVector
from tdref.approximators.sparse import SparseTrace
from tdref.arrays import Vector
from tdref.control.observations import Features

# Below about this many weights, a dense trace is the quicker one.
MANY_WEIGHTS = 20_000


class SparseTraceLearner(Learner):
    """Linear TD(λ) on sparse features, with a trace that stays sparse."""

    def __init__(self, w: Vector, gamma: float, lam: float) -> None:
        super().__init__("td_lambda", w, alpha=0.0, gamma=gamma, lam=lam)
        self._trace = SparseTrace(len(w))
        self._memory = self._memory._replace(z=cast(Vector, self._trace))

    def cut_trace(self) -> None:
        self._trace.clear()


def pair_learner(
    w: Vector, x: Features, gamma: float, lam: float, approximator: Approximator
) -> Learner:
    """The quickest TD(λ) learner for features like x. Its step size is still to be set."""
    if lam and approximator == LINEAR and isinstance(x, SparseVector) and len(w) > MANY_WEIGHTS:
        return SparseTraceLearner(w, gamma, lam)
    rule = "td_lambda" if lam else "td0"
    return Learner(rule, w, alpha=0.0, gamma=gamma, lam=lam, approximator=approximator)
