"""Markov decision processes, and the reward processes that policies make of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import unit_interval
from tdref.arrays import Array, Matrix, Vector
from tdref.processes import validation
from tdref.processes.matrices import require_memory
from tdref.processes.mrp import MRP, require_termination
from tdref.processes.outcomes import END, Outcomes, list_outcomes
from tdref.processes.policies import as_policy

Steps = Iterable[tuple[float, int, float, bool]]
Table = Mapping[int, Mapping[int, Steps]] | Sequence[Sequence[Steps]]


@dataclass(frozen=True, eq=False, init=False)
class MDP:
    """A finite Markov decision process with n states and k actions; see `MRP` for the defaults.

    Args:
        P: (n, k, n) transition probabilities.
        r: (n, k) reward, or (n, k, n) for each successor. The attribute is the expected (n, k).
        gamma: the discount.
        termination: (n, k) chance that the episode ends.
        start: (n,) distribution of the first state.
        terminal_reward: (n, k) reward of a step that terminates.

    In `outcomes`, `state` numbers the pair (s, a) as s·k + a, and `successor` is a state.
    """

    P: Array
    r: Matrix
    gamma: float
    termination: Matrix
    start: Vector
    outcomes: Outcomes

    def __init__(
        self,
        P: ArrayLike,
        r: ArrayLike,
        gamma: float,
        termination: ArrayLike | None = None,
        start: ArrayLike | None = None,
        *,
        terminal_reward: ArrayLike | None = None,
    ) -> None:
        given = validation.real_array("P", P)
        if given.ndim != 3 or not given.size or given.shape[0] != given.shape[2]:
            raise ValueError(
                f"P has shape {given.shape}. Pass an array of shape (states, actions, states)."
            )
        n, k, _ = given.shape
        moves, ends = validation.stochastic(given, termination)
        reward = validation.real_array("r", r, (n, k), (n, k, n))
        if terminal_reward is None:
            terminal_reward = reward if reward.ndim == 2 else np.zeros((n, k))
        outcomes = list_outcomes(
            np.asarray(moves).reshape(n * k, n),
            ends.ravel(),
            reward.reshape(n * k, *reward.shape[2:]),
            validation.real_array("terminal_reward", terminal_reward, (n, k)).ravel(),
        )
        vars(self).update(
            P=moves,
            r=validation.read_only(outcomes.mean(outcomes.reward).reshape(n, k)),
            gamma=unit_interval("gamma", gamma),
            termination=ends,
            start=validation.start_distribution(start, n),
            outcomes=outcomes,
        )
        if self.gamma == 1:
            require_termination(self.P.sum(axis=1), ends.sum(axis=1))

    @classmethod
    def from_table(cls, table: Table, gamma: float, start: ArrayLike | None = None) -> MDP:
        """From table[s][a] = [(probability, successor, reward, terminated), ...].

        This is the form of Gymnasium's toy-text environments. A successor may be listed twice.
        """
        n, k = len(table), len(table[0]) if table else 0
        if not k or any(len(table[s]) != k for s in range(n)):
            raise ValueError("table is empty or uneven. List the same actions for every state.")
        steps = [(s * k + a, *step) for s in range(n) for a in range(k) for step in table[s][a]]
        pair, chance, after, reward, ended = validation.real_array(
            "table", steps, (len(steps), 5)
        ).T
        validation.require_non_negative("table's probabilities", chance)
        unknown = ~np.isin(after, np.arange(n)) & (ended == 0)
        if unknown.any():
            raise ValueError(
                f"table leads to state {after[unknown][0]:g}. Number the states from 0 to {n - 1}."
            )
        require_memory(n * k * n, f"an MDP with {n:,} states", "Use a sparse MRP for each policy.")
        successor = np.where(ended, END, after).astype(np.intp)
        outcomes = Outcomes(pair.astype(np.intp), successor, chance, reward, np.ones(len(steps)))
        moves = np.zeros((n, k, n + 1))
        np.add.at(moves.reshape(n * k, -1), (pair.astype(np.intp), successor), chance)
        r = (np.bincount(outcomes.state, outcomes.probability * outcomes.reward, n * k)).reshape(
            n, k
        )
        mdp = cls(moves[..., :n], r, gamma, moves[..., END], start)
        total = moves.sum(axis=2).ravel()[outcomes.state]
        vars(mdp)["outcomes"] = replace(outcomes, probability=outcomes.probability / total)
        return mdp

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_actions(self) -> int:
        return int(self.r.shape[1])

    def policy(self, policy: ArrayLike, name: str = "policy") -> Matrix:
        """A validated (n, k) policy, from probabilities or from one action for each state."""
        return as_policy(name, policy, self.n_states, self.n_actions)

    def outcomes_under(self, behaviour: ArrayLike, target: ArrayLike | None = None) -> Outcomes:
        """The steps between states that a policy takes, with the target policy's ratios."""
        pair = self.outcomes.state
        chosen = self.policy(behaviour).ravel()[pair]
        wanted = chosen if target is None else self.policy(target).ravel()[pair]
        return replace(
            self.outcomes,
            state=pair // self.n_actions,
            probability=chosen * self.outcomes.probability,
            ratio=wanted / np.where(chosen > 0, chosen, 1.0),
        )

    def induced(self, policy: ArrayLike) -> MRP:
        """The reward process over states that following the policy gives."""
        return MRP.from_outcomes(self.outcomes_under(policy), self.gamma, self.start)

    def state_action_mrp(self, policy: ArrayLike) -> MRP:
        """The reward process over pairs, numbered s·k + a, whose values are q_π."""
        pi, steps, k = self.policy(policy), self.outcomes, self.n_actions
        ended = steps.terminated[:, None]
        next_action = np.where(ended, np.eye(1, k), pi[steps.successor])
        outcomes = Outcomes(
            state=steps.state.repeat(k),
            successor=np.where(ended, END, steps.successor[:, None] * k + np.arange(k)).ravel(),
            probability=(steps.probability[:, None] * next_action).ravel(),
            reward=steps.reward.repeat(k),
            ratio=steps.ratio.repeat(k),
        )
        return MRP.from_outcomes(outcomes, self.gamma, (self.start[:, None] * pi).ravel())

    def action_values(self, policy: ArrayLike) -> Matrix:
        """q_π = r + γPv_π, of shape (n, k)."""
        return self.r + self.gamma * (self.P @ self.induced(policy).values)


@dataclass(frozen=True, eq=False, init=False)
class OffPolicy:
    """Experience that follows `behaviour`, used to learn the values of `target`.

    It stands wherever an `MRP` is sampled or solved.
    """

    mdp: MDP
    behaviour: Matrix
    target: Matrix

    def __init__(self, mdp: MDP, behaviour: ArrayLike, target: ArrayLike) -> None:
        b, pi = mdp.policy(behaviour, "behaviour"), mdp.policy(target, "target")
        for state, action in np.argwhere((pi > 0) & (b == 0))[:1]:
            raise ValueError(
                f"target takes action {action} in state {state}, but behaviour never does. "
                "Give behaviour a positive probability for every action that target takes."
            )
        vars(self).update(mdp=mdp, behaviour=b, target=pi)

    @property
    def gamma(self) -> float:
        return self.mdp.gamma

    @property
    def start(self) -> Vector:
        return self.mdp.start

    @property
    def n_states(self) -> int:
        return self.mdp.n_states

    @cached_property
    def outcomes(self) -> Outcomes:
        """The behaviour's steps, with ρ = target / behaviour."""
        return self.mdp.outcomes_under(self.behaviour, self.target)

    @cached_property
    def mrp(self) -> MRP:
        """The target policy's reward process."""
        return self.mdp.induced(self.target)

    @cached_property
    def mu(self) -> Vector:
        """The behaviour's share of steps from each state."""
        return self.mdp.induced(self.behaviour).mu


Process = MRP | OffPolicy
"""What can be sampled: both have `outcomes`, `start`, `gamma`, `n_states`, `mu` and `mrp`."""
