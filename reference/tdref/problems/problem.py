"""The values that the named problems return."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tdref.approximators import LINEAR, Approximator
from tdref.arrays import Array, Matrix, Vector
from tdref.exact import Solution, feature_matrix, solve
from tdref.processes import MDP, MRP, Process, dense, greedy_policy, validation


@dataclass(frozen=True, eq=False, init=False)
class Problem:
    """A process, its features and the first weights: all that a prediction method needs.

    `mu` is an imposed off-policy weighting, or None where the process supplies its own.
    """

    process: Process
    features: Matrix
    w0: Vector
    mu: Vector | None
    approximator: Approximator

    def __init__(
        self,
        process: Process,
        features: ArrayLike,
        w0: ArrayLike | None = None,
        mu: ArrayLike | None = None,
        approximator: Approximator = LINEAR,
    ) -> None:
        X = dense(feature_matrix(features, process.n_states))
        vars(self).update(
            process=process,
            features=X,
            w0=validation.real_array("w0", np.zeros(X.shape[1]) if w0 is None else w0),
            mu=None if mu is None else validation.distribution("mu", mu, process.n_states),
            approximator=approximator,
        )

    @property
    def mrp(self) -> MRP:
        """The process whose values are being learned."""
        return self.process.mrp

    def solve(self, lam: float = 0.0) -> Solution:
        if self.approximator != LINEAR:
            raise ValueError(
                "this problem's approximator is not linear, so it has no A and b. "
                "Its true values are `mrp.values`, and its weighting is `mrp.mu`."
            )
        return solve(self.process, self.features, lam, self.mu)


@dataclass(frozen=True, eq=False)
class ControlProblem:
    """An MDP with (states, actions, d) features, explored ε-greedily."""

    mdp: MDP
    features: Array
    epsilon: float
    w0: Vector

    def holding(self, actions: ArrayLike) -> Problem:
        """Prediction over state–action pairs, with each state's greedy action held fixed."""
        policy = greedy_policy(self.mdp.policy(actions, "actions"), self.epsilon)
        pairs = self.features.reshape(-1, len(self.w0))
        return Problem(self.mdp.state_action_mrp(policy), pairs, self.w0)
