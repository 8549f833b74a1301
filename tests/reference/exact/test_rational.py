"""`solve` against exact arithmetic, on awkward kinds of problem."""

import numpy as np
import pytest
import scipy.sparse

import tdref
from tests.reference.exact import rational

FEATURES = ["plain", "dependent", "zero-column", "zero", "wide", "scaled", "scaled-dependent"]
WEIGHTINGS = ["on-policy", "off-policy", "with-zeros", "skewed"]


def eighths(rng, size):
    """A distribution that floats hold exactly, often with zeros."""
    return rng.multinomial(8, rng.dirichlet(np.ones(size))) / 8


def draw(seed, features, weighting):
    rng = np.random.default_rng([seed, FEATURES.index(features), WEIGHTINGS.index(weighting)])
    n, episodic = rng.integers(2, 6), seed % 2
    rows = np.array([eighths(rng, n + episodic) for _ in range(n)])
    rows = rows * 7 / 8 + np.eye(n + episodic)[-1] / 8  # all lead to one state, or to the end
    X = rng.integers(-3, 4, (n, n + 2 if features == "wide" else rng.integers(1, n + 1))) * 1.0
    if "dependent" in features:
        X = np.hstack([X, X @ rng.integers(-1, 2, (X.shape[1], 2))])
    if "zero" in features:
        X[:, : 1 if features == "zero-column" else None] = 0
    if "scaled" in features:
        X = X * 2.0 ** rng.integers(-20, 21, X.shape[1])
    mu = None if weighting == "on-policy" else eighths(rng, n)
    if weighting == "off-policy":
        mu = (mu * (64 - n) + 1) / 64
    if weighting == "skewed":
        mu = np.maximum(mu, 2.0**-24)
        mu[mu.argmax()] -= mu.sum() - 1
    return {
        "P": rows[:, :n],
        "r": rng.integers(-4, 5, n) * 1.0,
        "gamma": rng.choice([0.5, 0.875, 63 / 64, episodic]),
        "termination": rows[:, n:].sum(axis=1),
        "start": eighths(rng, n),
        "X": X,
        "lam": rng.choice([0, 0, 0.5, 1]),
        "mu": mu,
    }


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_exact_arithmetic(seed, features, weighting):
    case = draw(seed, features, weighting)
    want, X = rational.solve(**case), case["X"]
    mrp = tdref.MRP(*(case[name] for name in ("P", "r", "gamma", "termination", "start")))
    got = tdref.solve(mrp, X if seed % 3 else scipy.sparse.csr_array(X), case["lam"], case["mu"])
    tolerance = 1e-9 + 1e-14 / got.mu[got.mu > 0].min()  # a rare state worsens the conditioning

    def assert_close(actual, exact, scale=0.0):
        exact = np.asarray(exact, dtype=float)
        assert np.abs(actual - exact).max() <= tolerance * max(np.abs(exact).max(), scale)

    np.testing.assert_allclose(got.mu, want.mu.astype(float), rtol=1e-13)
    assert_close(got.v_true, want.v_true, 1)
    assert_close(got.A, want.A, 1e-3 * np.abs(X).max() ** 2)
    assert_close(got.b, want.b, np.abs(X).max())
    assert_close(tdref.emphasis(got), want.emphasis)
    assert got.stable is want.stable
    assert tdref.emphatic(got).stable
    weight = 1 / np.abs(X[X != 0]).min(initial=1)  # the size at which a weight matters
    assert_close(got.w_best, want.w_best, weight)
    assert_close(tdref.least_bellman_error(got), want.w_bellman, weight)
    if want.w_td is None:
        with pytest.raises(tdref.NoFixedPointError):
            _ = got.w_td
    else:
        assert_close(got.w_td, want.w_td, weight)
        seen = got.mu > 0
        assert_close(got.v_td[seen], (rational.exact(X) @ want.w_td)[seen], 1)
