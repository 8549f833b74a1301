"""Markov reward processes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import unit_interval
from tdref.arrays import Vector
from tdref.processes import validation
from tdref.processes.chains import (
    Resolvent,
    discounted_sum,
    reachable,
    require_finite,
    resolvent,
    visit_distribution,
)
from tdref.processes.matrices import DenseOrSparse, MatrixLike, assemble
from tdref.processes.outcomes import Outcomes, list_outcomes


@dataclass(frozen=True, eq=False, init=False)
class MRP:
    """A finite Markov reward process, validated when built and read-only afterwards.

    Args:
        P: (n, n) transition probabilities among the non-terminal states, dense or SciPy sparse.
        r: (n,) reward on leaving each state, or (n, n) reward for each state and successor.
            The attribute `r` is always the (n,) expected reward.
        gamma: the discount. It may be 1 only if termination is certain.
        termination: (n,) chance that the episode ends; with P's row it sums to 1. Default 0.
        start: (n,) distribution of the first state. Default uniform.
        terminal_reward: (n,) reward of a step that terminates, paid in place of `r`.
            Default: `r` if that is (n,), otherwise 0.
    """

    P: DenseOrSparse
    r: Vector
    gamma: float
    termination: Vector
    start: Vector

    def __init__(
        self,
        P: MatrixLike,
        r: MatrixLike,
        gamma: float,
        termination: ArrayLike | None = None,
        start: ArrayLike | None = None,
        *,
        terminal_reward: ArrayLike | None = None,
    ) -> None:
        matrix = validation.real_matrix("P", P)
        if matrix.ndim != 2 or not 0 < matrix.shape[0] == matrix.shape[1]:
            raise ValueError(
                f"P has shape {matrix.shape}. Pass a square matrix with a row for each "
                "non-terminal state; for a process with actions, use MDP."
            )
        n = matrix.shape[0]
        matrix, ends = validation.stochastic(matrix, termination)
        reward = validation.real_matrix("r", r)
        validation.require_shape("r", reward, (n,), (n, n))
        vars(self).update(
            P=matrix,
            r=reward,
            gamma=unit_interval("gamma", gamma),
            termination=ends,
            start=validation.start_distribution(start, n),
        )
        if reward.ndim == 2 or terminal_reward is not None:
            last = np.zeros(n) if terminal_reward is None else terminal_reward
            last = validation.real_array("terminal_reward", last, (n,))
            outcomes = list_outcomes(matrix, ends, reward, last)
            vars(self).update(
                outcomes=outcomes, r=validation.read_only(outcomes.mean(outcomes.reward))
            )
        if self.gamma == 1:
            require_termination(matrix, ends)

    @classmethod
    def from_outcomes(
        cls, outcomes: Outcomes, gamma: float, start: ArrayLike | None = None, sparse: bool = False
    ) -> MRP:
        """The process that takes these steps, so rewards may be random given the successor."""
        going = ~outcomes.terminated
        P = assemble(
            outcomes.state[going],
            outcomes.successor[going],
            outcomes.probability[going],
            outcomes.n_states,
            sparse,
        )
        mrp = cls(P, outcomes.mean(outcomes.reward), gamma, outcomes.mean(~going), start)
        vars(mrp)["outcomes"] = outcomes
        return mrp

    def with_gamma(self, gamma: float) -> MRP:
        """The same steps and rewards under another discount."""
        return MRP.from_outcomes(self.outcomes, gamma, self.start, self.sparse)

    @property
    def mrp(self) -> MRP:
        """Itself, as `OffPolicy.mrp` is the process whose values are being learned."""
        return self

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def episodic(self) -> bool:
        return bool(self.termination.any())

    @property
    def sparse(self) -> bool:
        return not isinstance(self.P, np.ndarray)

    @cached_property
    def outcomes(self) -> Outcomes:
        """Every possible step, with its probability and reward."""
        return list_outcomes(self.P, self.termination, self.r, self.r)

    @cached_property
    def mu(self) -> Vector:
        """The on-policy weighting: the long-run share of steps taken from each state."""
        return validation.read_only(visit_distribution(self.P, self.termination, self.start))

    @cached_property
    def values(self) -> Vector:
        """The true values, v = (I − γP)⁻¹r."""
        with np.errstate(all="ignore"):
            values = discounted_sum(self.P, self._leaving(self.gamma), self.gamma, self.r)
        require_finite("the values", values)
        return validation.read_only(values)

    def resolvent(self, discount: float) -> Resolvent:
        """(I − discount·P)⁻¹, as something to solve with."""
        return resolvent(self.P, self._leaving(discount), discount)

    def _leaving(self, discount: float) -> Vector:
        return (1 - discount) + discount * self.termination


def require_termination(P: DenseOrSparse, termination: Vector) -> None:
    """Undiscounted values exist only if every state leads to the end of the episode."""
    can_end = reachable(P.T, termination > 0)
    if not can_end.all():
        raise ValueError(
            f"gamma is 1, but no episode terminates from state {can_end.argmin()}, so its value "
            "is undefined. Use gamma < 1, or pass termination=[...] so that every state can "
            "reach the end (leave absorbing terminal states out of P)."
        )
