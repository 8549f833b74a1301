import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tdref


def test_the_dynamics_are_gymnasiums():
    env, rng = gymnasium.make("MountainCar-v0").unwrapped, np.random.default_rng(0)
    states = rng.uniform([-1.2, -0.07], [0.6, 0.07], (2000, 2))
    for state, action in zip(states, rng.integers(3, size=2000).tolist(), strict=True):
        env.state = tuple(state)
        terminated = env.step(action)[2]
        *after, arrived = tdref.mountain_car_step(*state, action)
        assert_allclose(after, env.state, atol=1e-15)
        assert arrived == terminated


@pytest.mark.parametrize("lam", [0, 0.9])
def test_the_learned_policy_drives_gymnasiums_car(lam):
    run = tdref.mountain_car(episodes=500, alpha=0.2 / 8, lam=lam, runs=4, threads=2)
    assert run.steps[:, 0].mean() > 500
    assert run.steps[:, -50:].mean() < 160
    assert_array_equal(
        tdref.mountain_car(episodes=500, alpha=0.2 / 8, lam=lam).steps, run.steps[:1]
    )
    env, arrivals = gymnasium.make("MountainCar-v0"), 0
    for seed, weights in enumerate(run.weights):
        point, terminated, truncated = env.reset(seed=seed)[0], False, False
        while not (terminated or truncated):
            action = int(np.argmax(weights @ np.asarray(run.coder(point))))
            point, _, terminated, truncated, _ = env.step(action)
        arrivals += terminated
    assert arrivals >= 3


@pytest.mark.parametrize("lam", [0, 0.9])
def test_the_same_numbers_without_numba(lam):
    w0 = np.random.default_rng(0).normal(size=(3, 648))  # no ties for rounding to break
    options = {"episodes": 3, "alpha": 0.05, "lam": lam, "epsilon": 0.2, "max_steps": 300, "w0": w0}
    plain, fast = (tdref.mountain_car(**options, compiled=flag) for flag in (False, True))
    assert_array_equal(plain.steps, fast.steps)
    assert_allclose(plain.weights, fast.weights, atol=1e-11)


def test_a_truncated_step_bootstraps():
    w0 = np.ones((3, 648))
    run = tdref.mountain_car(episodes=1, alpha=0.125, gamma=0.5, max_steps=1, w0=w0)
    assert (run.weights - w0).sum() == -1 + 0.5 * 8 - 8


def test_divergence_is_reported():
    with pytest.warns(tdref.DivergenceWarning):
        run = tdref.mountain_car(episodes=20, alpha=5, lam=0.9, max_steps=1000)
    assert run.diverged.all()
    assert not np.isnan(run.weights).any()
