"""Everything that can happen in one step, as a flat list."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from tdref.arrays import Flags, Indices, Vector
from tdref.processes.matrices import DenseOrSparse, entries, totals

END = -1
"""The successor of a step that terminates. It indexes a zero appended to values or features."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Parallel arrays with one entry for each possible step, sorted by state.

    Probabilities are positive and sum to 1 over each state. A successor may be listed more than
    once, with different rewards or ratios. `ratio` is the importance ratio ρ: 1 on-policy.
    """

    state: Indices
    successor: Indices
    probability: Vector
    reward: Vector
    ratio: Vector

    def __post_init__(self) -> None:
        possible = np.flatnonzero(self.probability > 0)
        order = possible[np.argsort(self.state[possible], kind="stable")]
        for field in fields(self):
            column = getattr(self, field.name)[order]
            column.flags.writeable = False
            object.__setattr__(self, field.name, column)

    def __len__(self) -> int:
        return len(self.state)

    @property
    def n_states(self) -> int:
        return int(self.state[-1]) + 1

    @property
    def terminated(self) -> Flags:
        return np.equal(self.successor, END)

    @property
    def offsets(self) -> Indices:
        """The outcomes of state s are those from offsets[s] up to offsets[s + 1]."""
        return np.searchsorted(self.state, np.arange(self.n_states + 1))

    def mean(self, quantity: Vector | Flags) -> Vector:
        """The expectation in each state of a quantity given for each outcome."""
        return totals(self.state, self.probability * quantity, self.n_states)

    def at_successor(self, values: Vector) -> Vector:
        """values[s′] for each outcome, and 0 where it terminates."""
        return np.append(values, 0.0)[self.successor]


def list_outcomes(
    P: DenseOrSparse, termination: Vector, reward: DenseOrSparse, terminal_reward: Vector
) -> Outcomes:
    """The outcomes of each row of P; `reward` has an entry for each row, or P's shape."""
    rows, columns, probability = entries(P)
    paid = reward[rows] if reward.ndim == 1 or not len(rows) else reward[rows, columns]
    n = len(termination)
    return Outcomes(
        state=np.concatenate([rows, np.arange(n)]),
        successor=np.concatenate([columns, np.full(n, END)]),
        probability=np.concatenate([probability, termination]),
        reward=np.concatenate([paid if len(rows) else [], terminal_reward]),
        ratio=np.ones(len(rows) + n),
    )
