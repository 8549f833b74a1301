import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref import control
from tdref.control.deep import Adam, ReplayBuffer
from tests.reference.control.recording import Recording


@pytest.mark.parametrize(
    ("double", "step"), [(False, control.dqn_step), (True, control.double_dqn_step)]
)
@pytest.mark.parametrize("target_every", [None, 7])
def test_each_update_is_the_batch_step_through_adam(double, step, target_every):
    env, history = Recording(), [np.random.default_rng(0).normal(size=(3, 4))]
    control.dqn(
        env,
        100,
        gamma=0.9,
        alpha=0.3,
        double=double,
        target_every=target_every,
        train_every=1,
        batch_size=1,
        capacity=1,
        network=tdref.LINEAR,
        w=history[0],
        watch=lambda _, w: history.append(w),
    )
    adam = Adam((3, 4))
    for t, s in enumerate(s for steps in env.episodes for s in steps):
        w, w_target = history[t], history[t - t % (target_every or 1)]
        moved = step(w, [s.x], [s.action], [s.reward], [s.x_next], [s.terminated], 1, 0.9, w_target)
        assert_allclose(history[t + 1], w + 0.3 * adam(moved - w), atol=1e-9)
    assert len(history) == 101


def test_adam_corrects_the_bias_of_its_averages():
    adam = Adam((2,))
    assert_allclose(adam(np.array([3.0, -5.0])), [1, -1])
    assert_allclose(adam(np.array([3.0, 0.0])), [1, -(0.9 / 1.9) / np.sqrt(0.999 / 1.999)])


@pytest.mark.parametrize("features", [tdref.OneHot(10), np.eye(10).__getitem__])
@pytest.mark.parametrize(("added", "kept"), [(2, {0, 1}), (9, {5, 6, 7, 8})])
def test_the_buffer_replays_the_latest_transitions(features, added, kept):
    memory = ReplayBuffer(4, features(0))
    for t in range(added):
        memory.add(features(t), t, -t, features(t + 1), t % 2)
    batch = memory.sample(200, np.random.default_rng(0))
    assert set(batch.actions) == kept
    assert_array_equal(batch.obs, np.eye(10)[batch.actions])
    assert_array_equal(batch.next_obs, np.eye(10)[batch.actions + 1])
    assert_array_equal([batch.rewards, batch.terminated], [-batch.actions, batch.actions % 2])


def test_the_seed_fixes_the_run():
    first, again, other = (control.double_dqn(Recording(), 99, seed=seed) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)
