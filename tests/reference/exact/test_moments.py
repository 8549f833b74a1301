"""The moment recursion, against every path enumerated and against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tdref
from tdref.exact import moments

X, W0 = np.array([[1.0, -0.5], [0.25, 2.0]]), np.array([0.5, -1.0])


def off_policy():
    rng = np.random.default_rng(0)
    rows, rewards = rng.dirichlet(np.ones(3), (2, 2)), rng.normal(size=(2, 2, 3))
    mdp = tdref.MDP(
        rows[..., :2],
        rewards[..., :2],
        0.9,
        rows[..., 2],
        [0.25, 0.75],
        terminal_reward=rewards[..., 2],
    )
    return tdref.OffPolicy(mdp, [[0.5, 0.5], [0.25, 0.75]], [[0.9, 0.1], [1, 0]])


def paths(rule, process, mu, w, states, steps):
    """The probability and final weights of every run."""
    if not steps:
        yield 1.0, w
        return
    o = process.outcomes
    for i in np.flatnonzero(states[o.state]):
        ended = bool(o.terminated[i])
        step = tdref.Transition(
            X[o.state[i]], o.reward[i], X[o.successor[i]], ended, rho=o.ratio[i]
        )
        after = mu if mu is not None else process.start if ended else np.eye(2)[o.successor[i]]
        for chance, last in paths(rule, process, mu, rule(w, step, 0.3, 0.9), after, steps - 1):
            yield chance * states[o.state[i]] * o.probability[i], last


@pytest.mark.parametrize("largest_operator", [0, 3000])
@pytest.mark.parametrize("mu", [None, np.array([0.1, 0.9])])
@pytest.mark.parametrize("algorithm", ["td0", "residual_gradient"])
def test_agrees_with_every_path(algorithm, mu, largest_operator, monkeypatch):
    monkeypatch.setattr(moments, "_MAX_OPERATOR", largest_operator)
    process = off_policy()
    first = process.start if mu is None else mu
    chance, w = zip(*paths(getattr(tdref, algorithm), process, mu, W0, first, 3), strict=True)
    got = tdref.weight_moments(algorithm, process, X, alpha=0.3, steps=3, w0=W0, mu=mu)
    assert_allclose(got.mean, np.average(w, axis=0, weights=chance))
    assert_allclose(got.covariance, np.cov(np.transpose(w), aweights=chance, ddof=0))


def test_squaring_agrees_with_stepping(monkeypatch):
    squared = tdref.weight_moments("td0", off_policy(), X, alpha=0.01, steps=777)
    monkeypatch.setattr(moments, "_MAX_OPERATOR", 0)
    stepped = tdref.weight_moments("td0", off_policy(), X, alpha=0.01, steps=777)
    assert_allclose(squared.covariance, stepped.covariance)


def test_a_small_spread_about_a_large_mean_keeps_its_digits():
    mrp = tdref.MRP(np.full((2, 2), 0.5), [1e9 - 1, 1e9 + 1], 0)
    got = tdref.weight_moments("td0", mrp, [1, 1], alpha=0.1, steps=10**6)
    assert_allclose([got.mean[0], got.sigma], [1e9, np.sqrt(0.1 / 1.9)], rtol=1e-5)


def test_refusals():
    mrp = tdref.MRP([[1]], [1], 0)
    with pytest.raises(OverflowError, match="diverge"):
        tdref.weight_moments("td0", mrp, [1], alpha=5, steps=10**4)
    with pytest.raises(ValueError, match="'td_lambda'"):
        tdref.weight_moments("td_lambda", mrp, [1], alpha=0.1, steps=1)
    with pytest.raises(ValueError, match="too much work"):
        tdref.weight_moments("td0", mrp, np.ones((1, 200)), alpha=0.1, steps=10**7)


def test_a_small_spread_survives_divergence():
    """One state, residual steps that overshoot: w ← −2w + 3R, with R = 1 ± 0.001 on ending."""
    mrp = tdref.MRP([[0, 0], [0, 0]], [1.001, 0.999], 0.5, termination=[1, 1])
    moments = tdref.weight_moments("residual_gradient", mrp, [[1], [1]], alpha=3, steps=40)
    assert moments.sigma == pytest.approx(0.003 * np.sqrt((4.0**40 - 1) / 3), rel=1e-6)
