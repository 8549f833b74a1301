"""The control methods against their equations, and what they learn."""

import pickle
import subprocess
import sys
from functools import partial

import gymnasium
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref import control
from tdref.control.traces import MANY_WEIGHTS
from tests.reference.control.recording import Recording

METHODS = {
    "sarsa": control.sarsa,
    "sarsa_lambda": partial(control.sarsa_lambda, lam=0.8),
    "expected_sarsa": control.expected_sarsa,
    "q_learning": control.q_learning,
    "watkins_q_lambda": partial(control.watkins_q_lambda, lam=0.8),
}
W = np.random.default_rng(0).normal(size=(3, 4))
SETTINGS = {"alpha": 0.1, "gamma": 0.9, "epsilon": 0.4}


def possible_weights(name, episodes, w, alpha, gamma, epsilon):
    """The equations, written out. Sarsa's action after the final truncation can be any."""
    lam, w = 0.8 * name.endswith("lambda"), w.copy()
    for steps in episodes:
        z = np.zeros_like(w)
        for s, following in zip(steps, [*steps[1:], None], strict=True):
            q = w @ s.x_next
            if name.startswith("sarsa"):
                v_next = q[[following.action]] if following else q
            else:
                share = epsilon * (name == "expected_sarsa")
                v_next = [share * q.mean() + (1 - share) * q.max()]
            z *= gamma * lam
            z[s.action] += s.x
            v = w[s.action] @ s.x
            options = [
                w + alpha * (s.reward + gamma * (not s.terminated) * u - v) * z for u in v_next
            ]
            w = options[0]
            if name == "watkins_q_lambda" and following and q[following.action] < q.max():
                z[:] = 0
    return options


@pytest.mark.parametrize("name", METHODS)
def test_follows_its_equation(name):
    endings = set()
    for seed in range(40):
        # One more episode repeats the run so far, so each episode's first weights are known.
        before = METHODS[name](Recording(), 2, w=W, seed=seed, **SETTINGS).weights
        run = METHODS[name](env := Recording(), 3, w=W, seed=seed, **SETTINGS)
        options = possible_weights(name, env.episodes[2:], before, **SETTINGS)
        assert min(abs(run.weights - w).max() for w in options) < 1e-12
        assert_allclose(run.returns, [sum(s.reward for s in steps) for steps in env.episodes])
        assert_array_equal(run.lengths, [len(steps) for steps in env.episodes])
        endings.add(env.episodes[2][-1][-2:])
    assert endings == {(True, False), (False, True), (True, True)}


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "features",
    [
        lambda x: x.tolist(),
        lambda x: scipy.sparse.csr_array(x[None]),
        scipy.sparse.coo_array,
        lambda x: tdref.SparseVector(np.tile(np.arange(4), 2), np.tile(x / 2, 2), 4),
    ],
    ids=["list", "csr", "coo", "listed-twice"],
)
def test_every_form_of_features_gives_the_same_weights(name, features):
    train = partial(METHODS[name], n_episodes=5, w=W, **SETTINGS)
    assert_allclose(train(Recording(), features=features), train(Recording()), atol=1e-12)


@pytest.mark.parametrize("name", METHODS)
def test_a_network_without_hidden_layers_is_linear_with_a_bias(name):
    train, w = partial(METHODS[name], n_episodes=10, **SETTINGS), np.c_[W, [1, 2, 3]]
    linear = train(Recording(), w=w, features=lambda x: np.append(x, 1)).weights
    network = train(Recording(), w=np.r_[W.ravel(), 1, 2, 3], network=tdref.MLP(4, (), 3))
    assert_allclose(network, np.r_[linear[:, :4].ravel(), linear[:, 4]], atol=1e-12)


@pytest.mark.parametrize(
    ("bias", "expected"), [([0, 1, 0], [0.1, 0.8, 0.1]), ([1, 0, 1], [0.45, 0.1, 0.45])]
)
def test_explores_at_rate_epsilon_and_shares_ties(bias, expected):
    env, w = Recording(), np.c_[bias]
    control.sarsa(env, 1500, alpha=0, gamma=1, epsilon=0.3, w=w, features=lambda _: [1])
    actions = [s.action for steps in env.episodes for s in steps]
    hoeffding = np.sqrt(np.log(6 / 1e-6) / (2 * len(actions)))
    assert_allclose(np.bincount(actions) / len(actions), expected, atol=hoeffding)


def test_schedules_follow_the_episode_number():
    stopped = control.sarsa(Recording(), 9, alpha=lambda k: 0.1 * (k < 4), gamma=0.9)
    assert_array_equal(stopped, control.sarsa(Recording(), 4, alpha=0.1, gamma=0.9))


@pytest.mark.parametrize(("name", "size"), [("Blackjack-v1", 45), ("Acrobot-v1", 6)])
def test_other_spaces_are_flattened_and_the_result_can_be_saved(name, size):
    env = gymnasium.make(name, max_episode_steps=20)
    run = pickle.loads(pickle.dumps(control.q_learning(env, 3, alpha=0.001, gamma=0.9)))
    observation, _ = env.reset(seed=0)
    x = gymnasium.spaces.flatten(env.observation_space, observation)
    assert run.weights.shape == (env.action_space.n, size)
    assert_allclose(run.estimate(observation), run.weights @ x)


def test_states_may_be_numbered_from_anywhere():
    lake = partial(gymnasium.make, "CliffWalking-v1", max_episode_steps=30)
    space = gymnasium.spaces.Discrete(48, start=-7)
    shifted = gymnasium.wrappers.TransformObservation(lake(), lambda s: s - 7, space)
    assert_array_equal(control.sarsa(shifted, 5, **SETTINGS), control.sarsa(lake(), 5, **SETTINGS))


def test_divergence_is_an_error():
    with pytest.raises(FloatingPointError, match="diverged"):
        control.q_learning(Recording(), 1000, alpha=1e6, gamma=0.9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"env": gymnasium.make("Pendulum-v1")}, "Discrete actions"),
        ({"env": "CartPole-v1"}, "gymnasium.make"),
        ({"w": W.T}, r"w has shape \(4, 3\)"),
        ({"epsilon": 2}, "epsilon is 2"),
        ({"gamma": 2}, "gamma is 2"),
        ({"alpha": -1}, "alpha is -1"),
        ({"n_episodes": 1.5}, "n_episodes is 1.5"),
        ({"features": np.eye(4)}, "Pass a function"),
        ({"features": lambda x: x[x > 0]}, "one length"),
        ({"features": lambda x: [np.nan]}, "is nan"),
        ({"network": tdref.MLP(4)}, r"MLP\(4, n_outputs=3\)"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        control.sarsa(**{"env": Recording(), "n_episodes": 5} | SETTINGS | change)


def test_gymnasium_loads_only_when_used():
    code = "import sys, tdref.control; sys.exit('gymnasium' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", METHODS)
def test_pair_features_may_share_weights_between_actions(name):
    """Rotating the block features mixes every action's weights, and changes no value."""
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))
    mixed = control.PairFeatures(lambda x, action: rotation @ np.kron(np.eye(3)[action + 1], x))
    train = partial(METHODS[name], Recording(), 10, **SETTINGS)
    shared = train(w=rotation @ W.ravel(), features=mixed)
    assert_allclose(shared, rotation @ train(w=W).weights.ravel(), atol=1e-12)


@pytest.mark.parametrize("name", ["sarsa_lambda", "watkins_q_lambda"])
def test_a_sparse_trace_gives_the_weights_of_a_dense_one(name):
    few = tdref.TileCoder([-1] * 4, [1] * 4, tiles=1, tilings=2)

    def padded(observation):
        x = few(observation)
        return tdref.SparseVector(x.indices, x.values, MANY_WEIGHTS)

    train = partial(METHODS[name], Recording(), 30, **SETTINGS)
    assert_allclose(train(features=padded).weights[:, : few.size], train(features=few), atol=1e-12)
