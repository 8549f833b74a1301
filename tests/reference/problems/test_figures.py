"""The published and derived figures of each named problem, to the digits given."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx  # noqa: PT013

import tdref
from tdref import problems


def ratio(solution):
    return solution.ve_td / solution.ve_min


def episode_length(mrp):
    return 1 / (mrp.mu @ mrp.termination)


def test_random_walk_1000():
    s = problems.random_walk_1000().solve()
    assert (s.ve_td, s.ve_min) == approx((0.0136271240, 0.0029568557), abs=5e-11)
    assert s.mu[499] == approx(0.013692, abs=5e-7)
    assert (s.v_true[0], s.v_true[-1]) == approx((-0.92196, 0.92196), abs=5e-6)
    assert episode_length(s.mrp) == approx(83.15, abs=5e-3)
    w = [-0.6932, -0.4805, -0.3033, -0.1458, -0.0009, 0.1224, 0.2497, 0.3881, 0.5437, 0.7305]
    assert s.w_td == approx(w, abs=5e-5)
    assert s.bound is None


def test_random_walk_19():
    s, states = problems.random_walk_19().solve(), np.arange(1, 20)
    assert s.v_true == approx((states - 10) / 10)
    assert s.mu == approx((10 - abs(states - 10)) / 100)
    assert episode_length(s.mrp) == approx(100)
    assert s.value_error(np.zeros(19)) == approx(0.165)
    assert set(s.mrp.outcomes.reward) == {-1, 0, 1}


@pytest.mark.parametrize("lam", [0, 0.4, 1])
def test_boyan(lam):
    s = problems.boyan().solve(lam)
    assert s.v_true == approx(-2 * np.arange(1, 13))
    assert s.w_td == approx([-24, -16, -8, 0])
    assert s.ve_min == approx(0)


def test_a_split():
    s = problems.a_split().solve()
    naive = tdref.least_td_error(s)
    assert s.mu == approx([1 / 2, 1 / 4, 1 / 4])
    assert s.w_td == approx([1 / 2, 1, 0])
    assert naive == approx([1 / 2, 3 / 4, 1 / 4])
    assert (s.td_error(s.w_td), s.td_error(naive)) == approx((1 / 8, 1 / 16))


@pytest.mark.parametrize("gamma", [0.3, 0.5, 0.9])
def test_w_to_2w(gamma):
    problem = problems.w_to_2w(gamma)
    assert problem.solve().A.item() == approx(1 - 2 * gamma)
    assert problem.solve().stable is (gamma < 0.5)
    assert tdref.solve(problem.mrp, problem.features).A.item() == approx((5 - 2 * gamma) / 2)


def test_kolter():
    pole = 7515701 / 10564701
    assert problems.kolter().mrp.r == approx([-0.01475, 0.03525])
    assert problems.kolter(pole - 1e-9).solve().stable
    assert not problems.kolter(pole + 1e-9).solve().stable
    with pytest.raises(tdref.NoFixedPointError):
        _ = problems.kolter(pole).solve().w_td
    for p, expected in [(0.5, 6.37), (0.7, 4.9e5), (0.711, 4.6e8)]:
        assert ratio(problems.kolter(p).solve()) == approx(expected, rel=0.011)
    assert problems.kolter(0.7).solve().bound is None


def test_baird_is_stable_only_below_15_17():
    assert [problems.baird(15 / 17 + h).solve().stable for h in (-1e-9, 0, 1e-9)] == [1, 0, 0]
    marginal = problems.baird(15 / 17).solve().eigenvalues[:2]
    assert marginal.real == approx(0)
    assert np.abs(marginal.imag).min() > 0.01
    eigenvalues = problems.baird().solve().eigenvalues
    assert eigenvalues == approx([-0.23925, -0.02218] + [4 / 7] * 5, abs=5e-6)
    assert set(problems.baird().process.outcomes.ratio.round(12)) == {0, 7}


def test_baird_expected_td_diverges():
    problem = problems.baird()
    s, w = problem.solve(), problem.w0
    assert s.mu == approx(np.full(7, 1 / 7))
    assert s.value_error(w) ** 0.5 == approx(5.318, abs=5e-4)
    for _ in range(1000):
        w = w + 0.01 * s.expected_update(w)
    assert (s.value_error(w) ** 0.5, w[7]) == approx((581.4, 335.0), abs=0.05)


def test_baird_expected_tdc():
    problem = problems.baird()
    s, X = problem.solve(), problem.features
    C = X.T @ (s.mu[:, None] * X)
    sweep = np.eye(16) - np.block([[0.005 * s.A, 0.005 * (C - s.A.T)], [0.05 * s.A, 0.05 * C]])

    def after(sweeps):
        return (np.linalg.matrix_power(sweep, sweeps) @ np.append(problem.w0, np.zeros(8)))[:8]

    assert s.projected_bellman_error(after(1000)) ** 0.5 == approx(0.0074, abs=5e-5)
    errors = [s.value_error(after(n)) ** 0.5 for n in (10**3, 10**6, 10**7)]
    assert errors == approx([1.935, 1.719, 0.590], abs=5e-4)
    limit = np.array([22, 22, 22, 22, 22, 22, 88, -44]) / 13
    assert tdref.least_bellman_error(s, problem.w0) == approx(limit)
    assert tdref.emphatic(s).limit_from(problem.w0) == approx(limit)


@pytest.mark.parametrize(("gamma", "epsilon"), [(0.9, 0.05), (0.9, 0.5), (0.3, 0.2)])
@pytest.mark.parametrize("theta", [0.0, 1.3, 20.0])
def test_spiral(gamma, epsilon, theta):
    problem, w = problems.spiral(gamma, epsilon), np.array([theta])
    v = np.array([problem.approximator.value(w, x) for x in problem.features])
    slope = np.array([problem.approximator.gradient(w, x)[0] for x in problem.features])
    drift = problem.mrp.mu @ ((gamma * problem.mrp.P @ v - v) * slope)
    assert drift == approx(
        np.exp(2 * epsilon * theta) * (3 * gamma - epsilon * (8 - 2 * gamma)) / 16
    )
    Q = np.array([[1, 0.5, 1.5], [1.5, 1, 0.5], [0.5, 1.5, 1]])
    assert slope == approx(Q @ v + epsilon * v)
    with pytest.raises(ValueError, match="not linear"):
        problem.solve()


def test_emphatic_two_state():
    s = problems.emphatic_two_state().solve()
    assert (s.A.item(), s.stable) == (approx(-0.2), False)
    assert tdref.emphasis(s) == approx([0.5, 9.5])
    assert (tdref.emphatic(s).A.item(), tdref.emphatic(s).stable) == (approx(3.4), True)


def test_sarsa_chattering():
    problem = problems.sarsa_chattering()
    assert problem.holding([0, 0, 0]).solve().w_td == approx(np.array([2, 1, 1]) * -37 / 77)
    assert problem.holding([1, 0, 0]).solve().w_td == approx(np.array([2, 1, 1]) * 17 / 23)


def test_five_cycle_attains_the_bound():
    s = problems.five_cycle().solve()
    assert (s.w_td.item(), s.ve_td, s.ve_min, s.bound) == approx((-3, 64 / 5, 28 / 5, 16 / 7))


@pytest.mark.parametrize(("gamma", "lam"), [(0.8, 0), (0.5, 0.5), (0.99, 0.9), (0.7, 1), (0, 0)])
def test_two_cycle_attains_the_bound(gamma, lam):
    s = problems.two_cycle(gamma, lam).solve(lam)
    K = (1 - gamma**2 * lam) ** 2 / ((1 - gamma**2) * (1 - gamma**2 * lam**2))
    assert (ratio(s), s.bound, tdref.scherrer_factor(s)) == approx((K, K, K))


@pytest.mark.parametrize("n", [2, 5, 40])
def test_line_has_ratio_n(n):
    assert ratio(problems.line(n).solve()) == approx(n)


def test_three_cycle_circulates():
    field = problems.three_cycle(0.6).solve().expected_update
    sides = [([0.5, 0, 0], 0, 1), ([1, 0.5, 0], 1, 1), ([0.5, 1, 0], 0, -1), ([0, 0.5, 0], 1, -1)]
    assert sum(sign * field(middle)[axis] for middle, axis, sign in sides) == approx(-0.2)


@pytest.mark.parametrize(
    ("alpha", "bias", "sigma"),
    [(0.1, 0.1488, 0.4767), (0.01, 0.0190, 0.1509), (0.001, 0.00195, 0.0472)],
)
def test_sticky_two_state(alpha, bias, sigma):
    problem = problems.sticky_two_state()
    moments = tdref.weight_moments(
        "td0", problem.mrp, problem.features, alpha=alpha, steps=round(20 / alpha)
    )
    assert problem.solve().w_td == approx([20 / 51])
    assert tdref.least_td_error(problem.solve()) == approx([1 / 3])
    assert_allclose([moments.mean[0] - 20 / 51, moments.sigma], [bias, sigma], atol=5e-5)
