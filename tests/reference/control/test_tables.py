import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose

import tdref
from tdref import control


def test_a_successor_listed_twice_adds_up_and_termination_belongs_to_the_transition():
    lake = control.mdp_from_env(gymnasium.make("FrozenLake-v1"), 0.9)
    left, right = 0, 2
    assert_allclose(lake.P[0, left, [0, 4]], [2 / 3, 1 / 3])
    assert_allclose([lake.termination[14, right], lake.r[14, right]], 1 / 3)
    assert lake.P[14, right, 15] == 0
    assert lake.start[0] == 1


def test_the_environment_of_an_mdp_samples_it():
    lake = control.mdp_from_env(gymnasium.make("FrozenLake-v1"), 0.9)
    env, rng, counts = control.env_from_mdp(lake), np.random.default_rng(0), np.zeros((16, 4, 17))
    check_env(env, skip_render_check=True)
    state, _ = env.reset(seed=1)
    for action in rng.integers(4, size=30_000):
        after, reward, terminated, _, _ = env.step(action)
        assert reward == (terminated and state == 14)
        counts[state, action, 16 if terminated else after] += 1
        state = env.reset()[0] if terminated else after
    visits = counts.sum(axis=2, keepdims=True)
    expected = visits * np.dstack([lake.P, lake.termination])
    assert (abs(counts - expected) <= np.sqrt(visits * np.log(2 * counts.size / 1e-6) / 2)).all()


def test_a_continuing_process_needs_a_time_limit():
    cycle = tdref.MRP([[0, 1], [1, 0]], [1, 0], 0.5)
    with pytest.raises(ValueError, match="max_steps"):
        control.env_from_mdp(cycle)
    run = control.predict("lstd", control.env_from_mdp(cycle, 3), 4, gamma=0.5, ridge=1e-12)
    assert run.lengths.tolist() == [3] * 4
    assert_allclose(run, [4 / 3, 2 / 3])


def test_misuse_is_named():
    with pytest.raises(ValueError, match="no transition table"):
        control.mdp_from_env(gymnasium.make("CartPole-v1"), 0.9)
    env = control.env_from_mdp(tdref.MRP([[0]], [1], 1, termination=[1]))
    env.reset()
    with pytest.raises(ValueError, match="action is 1"):
        env.step(1)
    env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
