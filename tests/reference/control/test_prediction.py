from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref import control
from tests.reference.control.recording import Recording

SETTINGS = {"alpha": 0.02, "beta": 0.05, "gamma": 0.9, "lam": 0.5, "n": 3, "ridge": 0.1}
COIN = tdref.MDP(np.zeros((2, 2, 2)), [[0, 1], [2, 3]], 1, termination=np.ones((2, 2)))


def leaning(x):
    return [0.5, 0.3, 0.2] if x[0] > 0 else [0.2, 0.2, 0.6]


def transitions(env, rho=lambda step: 1):
    return [[tdref.Transition(s.x, *s[2:], rho(s)) for s in steps] for steps in env.episodes]


@pytest.mark.parametrize("algorithm", tdref.ALGORITHMS)
def test_learns_from_what_happened_with_the_right_ratios(algorithm):
    env = Recording()
    run = control.predict(
        algorithm, env, 20, policy=lambda x: [0.4, 0.3, 0.3], behaviour=leaning, **SETTINGS
    )
    episodes = transitions(env, lambda s: [0.4, 0.3, 0.3][s.action] / leaning(s.x)[s.action])
    assert_allclose(run, tdref.replay(algorithm, episodes, np.zeros(4), **SETTINGS), atol=1e-12)


@pytest.mark.parametrize("algorithm", tdref.ALGORITHMS)
def test_sparse_features_give_the_weights_of_dense_ones(algorithm):
    coder = tdref.TileCoder([-1] * 4, [1] * 4, tiles=1, tilings=2)
    train = partial(control.predict, algorithm, Recording(), 10, **SETTINGS)
    assert_allclose(train(features=coder), train(features=lambda x: np.array(coder(x))), atol=1e-10)


def test_takes_an_mlp_and_a_deterministic_policy():
    env, mlp = Recording(), tdref.MLP(4)
    options = SETTINGS | {"w": mlp.initial_weights(), "approximator": mlp}
    run = control.predict("td0", env, 5, policy=lambda x: -1, **options)
    assert {s.action for steps in env.episodes for s in steps} == {0}
    assert_allclose(run, tdref.replay("td0", transitions(env), **options))
    assert run.estimate(np.ones(4)) == mlp.value(run.weights, np.ones(4))


@pytest.mark.parametrize("policy", [[1, 0], [[0, 1], [1, 0]], lambda state: 1 - state])
def test_every_form_of_a_policy(policy):
    run = control.predict("td0", control.env_from_mdp(COIN), 50, policy=policy, alpha=1, gamma=1)
    assert_array_equal(run, [1, 2])


def test_a_step_size_of_one_over_k_averages():
    env = control.env_from_mdp(COIN)
    run = control.predict(
        "td0", env, 50, alpha=lambda k: 1 / (k + 1), gamma=1, features=lambda _: 1
    )
    assert_allclose(run, [run.returns.mean()])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"policy": lambda x: 2}, "action from -1 to 1"),
        ({"policy": lambda x: [0.5, 0.5]}, "3 probabilities"),
        ({"policy": lambda x: [0.5, 0.6, -0.1]}, "3 probabilities"),
        ({"policy": np.eye(3)}, "Pass a function"),
        ({"behaviour": lambda x: 0}, "positive probability"),
        ({"alpha": None}, "alpha is missing"),
        ({"lam": 2}, "lam is 2"),
        ({"w": np.zeros(3)}, "w has shape"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        control.predict("td0", Recording(), 5, **SETTINGS | change)
