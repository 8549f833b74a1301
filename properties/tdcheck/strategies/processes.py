"""Reward processes, decision processes and policies."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from hypothesis import strategies as st

from tdcheck.strategies.numbers import (
    Given,
    chosen,
    digits,
    discounts,
    drawn,
    normalised,
    numbers,
)
from tdref import MDP, MRP
from tdref.arguments import count
from tdref.arrays import Array, Matrix, Vector

ChainKind = Literal["dense", "sparse", "periodic", "episodic", "acyclic", "transient", "slow"]
PolicyKind = Literal["deterministic", "soft", "partial"]
Chains = ChainKind | Sequence[ChainKind]

CHAIN_KINDS: tuple[ChainKind, ...] = get_args(ChainKind)
POLICY_KINDS: tuple[PolicyKind, ...] = get_args(PolicyKind)
EPISODIC_KINDS: tuple[ChainKind, ...] = ("episodic", "acyclic")

STATES = st.integers(2, 6)
_ACTIONS = st.integers(2, 3)
_DISCOUNTS = {False: discounts(), True: discounts(one=True)}


@st.composite
def mrps(
    draw: st.DrawFn,
    chains: Chains = CHAIN_KINDS,
    *,
    n_states: Given[int] = STATES,
    gamma: Given[float] | None = None,
) -> MRP:
    """Reward processes with dense matrices, whose rewards depend on the successor half the time.

    By default γ is any of `discounts`, with 1 for episodic kinds. Where γ is 1, only those of
    `chains` that are episodic are drawn.
    """
    weights, start, discount = draw_chain(draw, chains, n_states, 1, gamma)
    return reward_process(draw, weights[:, 0], start, discount)


@st.composite
def mdps(
    draw: st.DrawFn,
    chains: Chains = CHAIN_KINDS,
    *,
    n_states: Given[int] = STATES,
    n_actions: Given[int] = _ACTIONS,
    gamma: Given[float] | None = None,
) -> MDP:
    """Decision processes in which every policy induces a chain of the drawn kind."""
    k = count("n_actions", drawn(draw, n_actions))
    weights, start, discount = draw_chain(draw, chains, n_states, k, gamma)
    steps = normalised(weights)
    rewards = numbers(draw, len(start), k)
    return MDP(steps[..., :-1], rewards, discount, steps[..., -1], start)


@st.composite
def policies(
    draw: st.DrawFn,
    n_states: int,
    n_actions: int,
    kinds: PolicyKind | Sequence[PolicyKind] = POLICY_KINDS,
) -> Matrix:
    """(states, actions) probabilities: of one action, of every action, or of some."""
    kind = draw(st.sampled_from(chosen("kinds", kinds, POLICY_KINDS)))
    weights = digits(draw, count("n_states", n_states), count("n_actions", n_actions), 4)
    if kind == "soft":
        return normalised(weights + 1.0)
    action = np.eye(n_actions)[weights.sum(axis=1) % n_actions]
    return action if kind == "deterministic" else normalised(action + weights // 2)


def draw_chain(
    draw: st.DrawFn, chains: Chains, n_states: Given[int], k: int, gamma: Given[float] | None
) -> tuple[Array, Vector, float]:
    """The (n, k, n + 1) weights of each successor and of termination, the start, and γ."""
    kinds = chosen("chains", chains, CHAIN_KINDS)
    discount = None if gamma is None else drawn(draw, gamma)
    if discount == 1 and not (kinds := [kind for kind in kinds if kind in EPISODIC_KINDS]):
        raise ValueError(f"gamma is 1, but chains is {chains!r}. Include 'episodic' or 'acyclic'.")
    kind = draw(st.sampled_from(kinds))
    if discount is None:
        discount = draw(_DISCOUNTS[kind in EPISODIC_KINDS])
    n = count("n_states", drawn(draw, n_states), least=2)
    required, allowed = _edges(draw, kind, n)
    weights = np.stack([digits(draw, n, n + 1, 8) for _ in range(k)], axis=1)
    if kind in ("sparse", "episodic", "transient"):
        weights = np.maximum(weights - (5 if kind == "sparse" else 3), 0)
    start = np.eye(n)[0] + digits(draw, 1, n, 4)[0] // 3
    return required[:, None] + allowed[:, None] * weights, normalised(start), discount


def reward_process(draw: st.DrawFn, weights: Matrix, start: Vector, gamma: float) -> MRP:
    """The process with these weights on each successor and on termination, and drawn rewards."""
    steps, n = normalised(weights), len(start)
    P, ends = steps[:, :-1], steps[:, -1]
    if draw(st.booleans()):
        rewards = numbers(draw, n, n + 1)
        return MRP(P, rewards[:, :-1], gamma, ends, start, terminal_reward=rewards[:, -1])
    return MRP(P, numbers(draw, 1, n)[0], gamma, ends, start)


def _edges(draw: st.DrawFn, kind: ChainKind, n: int) -> tuple[Matrix, Matrix]:
    """The weight that each edge must have, and the unit in which it may have more.

    Every kind has the path 0 → 1 → … → n − 1. Column n is termination.
    """
    state, successor = np.indices((n, n + 1))
    path, goes_on = np.eye(n, n + 1, 1), np.where(successor < n, 1.0, 0.0)
    cycle = np.where(successor == (state + 1) % n, 1.0, 0.0)
    match kind:
        case "dense":
            return goes_on, goes_on
        case "sparse":
            return cycle, goes_on
        case "periodic":
            period = draw(st.sampled_from([p for p in range(2, n + 1) if n % p == 0]))
            return cycle, goes_on * ((successor - state) % period == 1)
        case "episodic":
            return path, np.ones(path.shape)
        case "acyclic":
            return path, np.where(successor > state, 1.0, 0.0)
        case "transient":  # nothing returns to state 0, so its on-policy weight is 0
            cycle[-1, :2] = 0, 1
            return cycle, goes_on * (successor > 0)
        case "slow":  # two clusters, between which steps are rare
            crosses = (state < n // 2) != (successor < n // 2)
            unit = goes_on * np.where(crosses, 2.0 ** -draw(st.integers(10, 24)), 1.0)
            return unit, unit
