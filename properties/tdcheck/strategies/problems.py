"""Prediction problems: a process, its features and the first weights."""

import numpy as np
from hypothesis import strategies as st

from tdcheck.strategies.features import FEATURE_KINDS, Features, feature_matrices, independent
from tdcheck.strategies.numbers import (
    Given,
    chosen,
    digits,
    discounts,
    drawn,
    normalised,
    numbers,
)
from tdcheck.strategies.processes import (
    CHAIN_KINDS,
    STATES,
    ChainKind,
    Chains,
    draw_chain,
    mdps,
    mrps,
    policies,
    reward_process,
)
from tdref import MDP, OffPolicy, Process, dense
from tdref.arguments import count
from tdref.arrays import Matrix
from tdref.problems import Problem

ONE_WAY_KINDS: tuple[ChainKind, ...] = ("dense", "sparse", "episodic", "acyclic")

_THREE_OR_MORE = st.integers(3, 6)
_POSITIVE = discounts(zero=False)
_LARGE = st.sampled_from([0.75, 0.5, 0.9, 0.99])


@st.composite
def on_policy_problems(
    draw: st.DrawFn,
    chains: Chains = CHAIN_KINDS,
    features: Features = FEATURE_KINDS,
    *,
    n_states: Given[int] = STATES,
    gamma: Given[float] | None = None,
) -> Problem:
    """A process from `mrps` under its own weighting, with features from `feature_matrices`."""
    mrp = draw(mrps(chains, n_states=n_states, gamma=gamma))
    return _problem(draw, mrp, draw(feature_matrices(mrp.n_states, features)))


@st.composite
def off_policy_problems(
    draw: st.DrawFn,
    chains: Chains = CHAIN_KINDS,
    features: Features = FEATURE_KINDS,
    *,
    n_states: Given[int] = STATES,
    gamma: Given[float] | None = None,
) -> Problem:
    """A soft behaviour policy and any target policy, over two actions. Most are stable."""
    mdp = draw(mdps(chains, n_states=n_states, n_actions=2, gamma=gamma))
    n = mdp.n_states
    process = OffPolicy(mdp, draw(policies(n, 2, "soft")), draw(policies(n, 2)))
    return _problem(draw, process, draw(feature_matrices(n, features)))


@st.composite
def asymmetric_problems(
    draw: st.DrawFn,
    chains: Chains = ONE_WAY_KINDS,
    features: Features = FEATURE_KINDS,
    *,
    n_states: Given[int] = _THREE_OR_MORE,
    gamma: Given[float] = _POSITIVE,
) -> Problem:
    """On-policy problems whose A is not symmetric at λ = 0.

    A − Aᵀ = −γXᵀKX, where K = DP − PᵀD is the net flow between states. The step 0 → 1 is made
    one-way, so K ≠ 0. Features that miss the flow give way to indicators of those two states.
    """
    n = count("n_states", drawn(draw, n_states), least=3)
    weights, start, discount = draw_chain(
        draw, chosen("chains", chains, ONE_WAY_KINDS), n, 1, gamma
    )
    if discount == 0:
        raise ValueError("gamma is 0, where A is always symmetric. Pass a positive gamma.")
    weights[1, 0, 0] = 0
    mrp = reward_process(draw, weights[:, 0], start, discount)
    flow = mrp.mu[:, None] * dense(mrp.P)

    def sees_flow(X: Matrix) -> bool:
        size = np.sqrt(mrp.mu @ X**2)
        return bool((np.abs(X.T @ (flow - flow.T) @ X) > np.outer(size, size) / 64).any())

    X = draw(feature_matrices(n, features, min_rank=2))
    return _problem(draw, mrp, X if sees_flow(X) else np.eye(3)[np.minimum(np.arange(n), 2)])


@st.composite
def divergent_problems(
    draw: st.DrawFn, *, n_states: Given[int] = STATES, gamma: Given[float] = _LARGE
) -> Problem:
    """Off-policy problems, with independent features, on which TD(0) is unstable.

    The target policy's action mostly leads to the last state, whose first feature is large. The
    behaviour policy takes it so seldom that A's trace, the sum of its eigenvalues, is negative.
    """
    n, discount = count("n_states", drawn(draw, n_states), least=2), drawn(draw, gamma)
    if not 0 < discount < 1:
        raise ValueError(f"gamma is {discount}. Pass a number strictly between 0 and 1.")
    X = numbers(draw, n, draw(st.integers(1, min(n - 1, 3)))) / 2
    X[:, 0] = 1 + np.abs(X[:, 0]) // 1
    X[:-1] = independent(X[:-1])
    wander, climb = 1.0 + digits(draw, n, n, 4), digits(draw, n, n, 2) * 1.0
    wander[:, -1], climb[:, -1] = 0, 1 + 3 * climb.sum(axis=1)
    wander, climb = normalised(wander), normalised(climb)

    # The trace of A is the mean, under μ, of each state's x·(x − γE[x′]).
    while (traces := (X * (X - discount * climb @ X)).sum(axis=1))[:-1].max() > -0.5:
        X[-1, 0] *= 2
    chance = 0.5  # of climbing, which bounds the last state's μ
    while 2 * chance * traces[-1] > -(1 - chance) * traces[:-1].max():
        chance /= 2

    mdp = MDP(np.stack([wander, climb], axis=1), numbers(draw, n, 2), discount)
    return _problem(draw, OffPolicy(mdp, [[1 - chance, chance]] * n, [1] * n), X)


def _problem(draw: st.DrawFn, process: Process, X: Matrix) -> Problem:
    """First weights that give values of order 1, whatever the features' scale."""
    _, exponents = np.frexp(np.abs(X).max(axis=0))
    scale = np.where(np.abs(exponents) > 5, -exponents, 0)
    return Problem(process, X, w0=np.ldexp(numbers(draw, 1, X.shape[1])[0], scale))
