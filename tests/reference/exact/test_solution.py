"""The objectives, limits and bounds, each against a second derivation."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import tdref
from tests.reference.exact import rational


def random_problem(seed, n=5, d=3, gamma=0.9):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet(np.ones(n + 1), n)
    rewards = rng.normal(size=(n, n + 1))
    mrp = tdref.MRP(rows[:, :n], rewards[:, :n], gamma, rows[:, n], terminal_reward=rewards[:, n])
    return mrp, rng.normal(size=(n, d)), rows, rewards, rng


@pytest.mark.parametrize("seed", range(5))
def test_objectives_follow_their_definitions(seed):
    mrp, X, rows, rewards, rng = random_problem(seed)
    s, w = tdref.solve(mrp, X, mu=rng.dirichlet(np.ones(5))), rng.normal(size=3)
    delta = rewards + 0.9 * np.append(X @ w, 0) - (X @ w)[:, None]
    mean = (rows * delta).sum(axis=1)
    update = X.T @ (s.mu * mean)
    assert_allclose(s.expected_update(w), update)
    assert_allclose(s.td_error(w), s.mu @ (rows * delta**2).sum(axis=1))
    assert_allclose(s.bellman_error(w), s.mu @ mean**2)
    assert_allclose(s.projected_bellman_error(w), update @ np.linalg.solve(X.T * s.mu @ X, update))
    assert s.projected_bellman_error(s.w_td) < 1e-25
    for objective, least in [
        (s.td_error, tdref.least_td_error(s)),
        (s.bellman_error, tdref.least_bellman_error(s)),
        (s.value_error, s.w_best),
    ]:
        assert_allclose(objective(least + w), objective(least - w))  # a parabola about its least


@pytest.mark.parametrize("mu", [None, [0.5, 0.5, 0, 0, 0]])
def test_limit_from_is_where_the_expected_update_ends(mu):
    mrp, X, *_, rng = random_problem(1, d=7, gamma=0.3)
    s, w0 = tdref.solve(mrp, X, mu=mu), rng.normal(size=7)
    update = np.eye(8) + 0.1 * np.block([[-s.A, s.b[:, None]], [np.zeros(8)]])
    w = (np.linalg.matrix_power(update, 10**6) @ np.append(w0, 1))[:7]
    assert_allclose(s.limit_from(w0), w, atol=1e-8)
    assert np.abs(w - s.w_td).max() > 0.1


def test_an_unstable_problem_has_no_limit():
    s = tdref.solve(tdref.MRP([[0, 1], [0, 1]], [1, 0], 0.9), [1, 2], mu=[1, 0])
    with pytest.raises(ValueError, match="not stable"):
        s.limit_from([0])


@pytest.mark.parametrize("reward", [0, 1])
def test_singular_a(reward):
    s = tdref.solve(tdref.MRP([[0, 1], [0, 1]], [reward, 0], 0.5), [1, 2], mu=[1, 0])
    assert not s.stable
    if reward:
        with pytest.raises(tdref.NoFixedPointError, match="no fixed point"):
            _ = s.w_td
    else:
        assert s.w_td == [0]


@pytest.mark.parametrize("lam", [0, 0.6])
@pytest.mark.parametrize("off_policy", [False, True])
def test_scherrer_factor_is_attained_by_the_worst_rewards(off_policy, lam):
    mrp, X, *_, rng = random_problem(2)
    mu = rng.dirichlet(np.ones(5)) if off_policy else None
    s = tdref.solve(mrp, X, lam, mu)
    factor = tdref.scherrer_factor(s)
    worst = tdref.solve(tdref.MRP(mrp.P, tdref.worst_rewards(s), 0.9, mrp.termination), X, lam, mu)
    assert_allclose(worst.ve_td / worst.ve_min, factor)
    assert 1 < s.ve_td / s.ve_min < factor <= (s.bound or np.inf)


def test_bound_follows_the_hypothesis_not_the_argument():
    mrp, X, *_ = random_problem(3)
    assert_allclose(tdref.solve(mrp, X, mu=mrp.mu).bound, 1 / (1 - 0.81))
    assert tdref.solve(mrp, X, mu=[0.96, 0.01, 0.01, 0.01, 0.01]).bound is None
    assert tdref.solve(mrp.with_gamma(1), X).bound is None


@pytest.mark.parametrize("power", [20, 40, 48])
@pytest.mark.parametrize("X", [np.ones((3, 1)), [[1, 0], [1, 0], [0, 1]], [[1, 2], [2, 1], [3, 0]]])
def test_very_long_episodes_keep_their_digits(X, power):
    ends = np.array([0, 0, 2.0**-power])
    P = np.array([[0.25, 0.5, 0.25], [0.125, 0.25, 0.625], [0.5, 0.25, 0.25]]) - np.diag(ends)
    case = (P, [1, 2, -1], 1, ends, [1, 0, 0])
    want = rational.solve(*case, np.array(X, float), 0)
    assert_allclose(tdref.solve(tdref.MRP(*case), X).w_td, want.w_td.astype(float), rtol=1e-7)


@pytest.mark.parametrize("rare", [1e-8, 1e-16, 1e-40])
def test_a_table_is_stable_under_any_positive_weighting(rare):
    mrp, *_ = random_problem(4)
    s = tdref.solve(mrp, np.eye(5), mu=[rare, 0.5 - rare, rare, 0.5 - rare, rare**2])
    assert s.stable
    assert_allclose(s.w_td, s.v_true)


def test_features_as_people_write_them():
    mrp, column = random_problem(5)[0], [1, 2, 3, 4, 5]
    want = tdref.solve(mrp, np.array([column], float).T).w_td
    for X in (column, np.float32(column), scipy.sparse.coo_matrix([column]).T):
        assert_allclose(tdref.solve(mrp, X).w_td, want)
    for scale in (1e-200, 1e200):
        assert_allclose(tdref.solve(mrp, scale * np.array(column)).w_td, want / scale)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": np.ones((3, 5))}, r"features has shape \(3, 5\).*\(5, d\)"),
        ({"features": [1, 2, np.nan, 4, 5]}, r"features\[2\] is nan"),
        ({"lam": 1.5}, "lam is 1.5"),
        ({"mu": [1, 1, 0, 0, 0]}, "mu sums to 2"),
        ({"mu": [2, -1, 0, 0, 0]}, r"mu\[1\] is -1"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises(ValueError, match=message):
        tdref.solve(**{"mrp": random_problem(0)[0], "features": np.eye(5), **change})


def test_a_solution_is_a_value():
    s = tdref.solve(*random_problem(0)[:2], lam=0.5)
    with pytest.raises(ValueError, match="read-only"):
        s.w_td[0] = 0
    assert pickle.loads(pickle.dumps(s)).ve_td == s.ve_td


def test_a_dense_solve_loads_no_part_of_scipy():
    code = (
        "import sys, tdref; tdref.solve(tdref.MRP([[0, 1], [1, 0]], [1, 0], 0.5), [1, 2]).ve_td;"
        "assert not {'scipy.linalg', 'scipy.sparse'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
