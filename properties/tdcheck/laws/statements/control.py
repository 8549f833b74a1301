"""Under a fixed policy, control is prediction on state–action pairs."""

import numpy as np

import tdref
from tdcheck.laws.comparisons import EXACT, equal
from tdcheck.laws.law import law
from tdcheck.laws.limits import value_rounding
from tdcheck.strategies import feature_matrices, mdps, policies, trace_decays, vectors
from tdcheck.strategies.numbers import SEEDS
from tdref import MDP, Transition, control
from tdref.arrays import Matrix, Vector

STATES, ACTIONS = 3, 2
PAIRS = STATES * ACTIONS


@law(
    "sarsa-is-td0-on-pairs",
    mdp=mdps(n_states=STATES, n_actions=ACTIONS),
    policy=policies(STATES, ACTIONS),
    features=feature_matrices(PAIRS, ["dense", "aggregated"]),
    weights=vectors(PAIRS),
)
def sarsa_is_td0_on_pairs(mdp: MDP, policy: Matrix, features: Matrix, weights: Vector) -> None:
    """Under a fixed policy, Sarsa's expected update is TD(0)'s on the process over state–action
    pairs, whose true values are q_π.
    """
    solution = tdref.solve(mdp.state_action_mrp(policy), features)
    equal("q", solution.v_true, mdp.action_values(policy).ravel(), value_rounding(solution))
    w = weights[: features.shape[1]]
    q = (features @ w).reshape(STATES, ACTIONS)
    delta = mdp.r + mdp.gamma * np.einsum("sat,tb,tb->sa", mdp.P, policy, q) - q
    visits = mdp.induced(policy).mu[:, None] * policy
    size = np.abs(features).max() * (np.abs(mdp.r).max() + (np.abs(features) @ np.abs(w)).max())
    sarsa = (visits * delta).ravel() @ features
    equal("TD(0)'s expected update", solution.expected_update(w), sarsa, EXACT * size)


@law(
    "sarsa-loop-is-td-on-pairs",
    mdp=mdps("acyclic", n_states=STATES, n_actions=ACTIONS),
    weights=vectors(PAIRS),
    lam=trace_decays(),
    seed=SEEDS,
)
def sarsa_loop(mdp: MDP, weights: Vector, lam: float, seed: int) -> None:
    """Acting at random in an environment, Sarsa and Sarsa(λ) end with the weights that TD(0) and
    TD(λ) learn from the state–action pairs visited.
    """
    from tdcheck.laws.recorder import Recorder

    alpha, gamma, w = 0.25, mdp.gamma, weights.reshape(ACTIONS, STATES)
    env = Recorder(control.env_from_mdp(mdp))
    if lam:
        learned = control.sarsa_lambda(
            env, 4, alpha=alpha, gamma=gamma, lam=lam, epsilon=1, w=w, seed=seed
        )
    else:
        learned = control.sarsa(env, 4, alpha=alpha, gamma=gamma, epsilon=1, w=w, seed=seed)
    episodes = []
    for visited in env.episodes:
        xs = [np.eye(PAIRS)[action * STATES + state] for state, action, _ in visited]
        episodes.append(
            [
                Transition(xs[t], reward, xs[(t + 1) % len(xs)], terminated=t + 1 == len(xs))
                for t, (_, _, reward) in enumerate(visited)
            ]
        )
    expected = tdref.replay("td_lambda", episodes, weights, alpha=alpha, gamma=gamma, lam=lam)
    size = np.abs(weights).sum() + np.abs(mdp.r).sum()
    equal("Sarsa's w", np.ravel(learned), expected, EXACT * size)
