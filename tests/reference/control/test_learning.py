"""What the learners achieve. benchmarks/gym_learners.py has longer runs on more seeds."""

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose

import tdref
from tdref import control, problems

pytestmark = pytest.mark.parametrize("seed", [0])


def test_sarsa_with_tile_coding_learns_mountain_car(seed):
    env = gymnasium.make("MountainCar-v0")
    tiles = tdref.TileCoder(env.observation_space.low, env.observation_space.high)
    run = control.sarsa(env, 250, alpha=0.5 / 8, gamma=1, epsilon=0, features=tiles, seed=seed)
    assert run.returns[0] == -200
    assert run.returns[-50:].mean() > -170


def test_dqn_learns_cart_pole(seed):
    run = control.dqn(gymnasium.make("CartPole-v1"), 15_000, seed=seed)
    assert run.returns[:10].mean() < 50 < 120 < run.returns[-10:].mean()


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalkingSlippery-v1"])
def test_predicted_values_agree_with_solve(name, seed):
    """LSTD's error is (I − γP)⁻¹ times each state's mean TD error, whose variance is known."""
    env = gymnasium.make(name, max_episode_steps=100)
    mdp = control.mdp_from_env(env, 0.95)
    policy = tdref.greedy_policy(tdref.optimal_action_values(mdp), epsilon=0.1)
    mrp, visits = mdp.induced(policy), np.zeros(mdp.n_states)
    v = tdref.solve(mrp, np.eye(mdp.n_states)).v_true

    def counted(state):
        visits[state] += 1
        return policy[state]

    run = control.predict("lstd", env, 600, policy=counted, gamma=0.95, seed=seed)
    steps, seen = mrp.outcomes, visits > 300
    variance = steps.mean((steps.reward + 0.95 * steps.at_successor(v) - v[steps.state]) ** 2)
    spread = np.linalg.inv(np.eye(len(v)) - 0.95 * tdref.dense(mrp.P))
    sigma = np.sqrt(spread**2 @ (variance / np.maximum(visits, 1)))
    assert seen.sum() >= 8
    assert (5 * sigma < abs(v) / 2)[seen].all(), "the tolerance says nothing"
    assert (abs(run.weights - v) < 5 * sigma)[seen].all()


@pytest.mark.parametrize("method", [control.q_learning, control.expected_sarsa])
def test_action_values_on_the_cliff_agree_with_solve(method, seed):
    """The cliff is deterministic, so with α = 1 these two are exact dynamic programming."""
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=500)
    mdp, epsilon = control.mdp_from_env(env, 0.7), 0.9
    q = method(env, 200, alpha=1, gamma=0.7, epsilon=epsilon, seed=seed).weights.T
    policy = tdref.greedy_policy(q, epsilon * (method is control.expected_sarsa))
    exact = tdref.solve(mdp.state_action_mrp(policy), np.eye(q.size)).v_true.reshape(q.shape)
    assert_allclose(q[:37], exact[:37], rtol=1e-3)  # the walker never stands on the rest


@pytest.mark.parametrize("alpha", [0.1, 0.01])
def test_sarsa_chatters_within_bounds(alpha, seed):
    problem, rng = problems.sarsa_chattering(), np.random.default_rng(seed)
    env = control.env_from_mdp(problem.mdp)
    options = {
        "alpha": alpha,
        "gamma": 1,
        "epsilon": problem.epsilon,
        "seed": rng,
        "features": control.PairFeatures(lambda state, action: problem.features[state, action]),
    }
    path = [problem.w0]
    for _ in range(5000):
        path.append(control.sarsa(env, 1, w=path[-1], **options).weights)
    p, q, _ = np.transpose(path[1000:])  # once the first, long swings have died down
    for switches in np.split(np.diff(p >= q), 2):
        assert 4 < 1 / switches.mean() < 9
    assert np.abs(path).max() <= 1
