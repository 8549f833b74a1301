"""Weightings and values on chains that break the obvious methods."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import tdref
from tdref import problems
from tdref.processes.chains import approximate


def chain(n, *moves):
    """From (successor, probability) pairs, each one number or one for each state."""
    columns, chances = (
        np.concatenate([np.broadcast_to(x, n) for x in xs]) for xs in zip(*moves, strict=True)
    )
    return scipy.sparse.csr_array((chances, (np.tile(np.arange(n), len(moves)), columns)), (n, n))


def between_walls(n, up):
    s = np.arange(n)
    return chain(n, (np.minimum(s + 1, n - 1), up), (np.maximum(s - 1, 0), 1 - up))


def weighting(P, **more):
    return tdref.MRP(P, np.zeros(np.shape(P)[0]), 0.9, **more).mu


@pytest.mark.parametrize("form", ["toarray", "tocsr"])
@pytest.mark.parametrize("n", [40, 300, 1000])
@pytest.mark.parametrize("up", [0.125, 0.5, 0.875])
def test_tiny_probabilities_keep_their_digits(up, n, form):
    odds = up / (1 - up)
    want = odds ** (np.arange(n) - (n - 1) * (odds > 1))
    got = weighting(getattr(between_walls(n, up), form)())
    assert_allclose(got, want / want.sum(), rtol=1e-12 if form == "toarray" else 1e-9, atol=1e-300)


def test_nearly_separate_halves():
    P = np.kron(np.eye(2), np.full((60, 60), 1 / 60))
    P[0, 60], P[60, 0] = 1e-30, 3e-30
    assert_allclose(weighting(P), np.repeat([0.75, 0.25], 60) / 60, rtol=1e-13)


def test_termination_below_rounding_error():
    assert_allclose(tdref.MRP([[0, 1], [1, 0]], [1, 1], 1, [1e-17, 0]).values, 2e17)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
def test_recurrent_classes_and_transient_states(form):
    P = form([[0, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
    assert weighting(P, start=[1, 0, 0, 0]).tolist() == [0, 0.5, 0.5, 0]
    with pytest.raises(ValueError, match=r"several recurrent classes.*mu="):
        weighting(P)
    assert tdref.solve(tdref.MRP(P, [1] * 4, 0.5), [1] * 4, mu=[0.25] * 4).w_td == pytest.approx(2)


def test_an_episode_that_may_never_end_is_weighted_by_its_trap():
    assert weighting([[0, 0.5], [0, 1]], termination=[0.5, 0]).tolist() == [0, 1]


def test_values_beyond_float64_are_an_error():
    with pytest.raises(tdref.UncertifiedError, match="float64"):
        _ = tdref.MRP([[1]], [1e308], 0.9).values


def sparse_kinds(n=600):
    rng, s = np.random.default_rng(0), np.arange(n)
    anywhere, order = rng.integers(n, size=(4, n)), rng.permutation(n)
    return {
        "fast": chain(n, *[(to, 0.25) for to in anywhere]),
        "periodic": chain(n, ((s + 1) % n, 1.0)),
        "shuffled": between_walls(n, 0.5)[order][:, order],
        "reset": chain(n, (np.minimum(s + 1, n - 1), 0.99), (0, 0.01)),
        "shortcuts": chain(n, ((s + 1) % n, 0.99), (anywhere[0], 0.01)),
        "peak": between_walls(n, 1 - s / (n - 1)),
    }


@pytest.mark.parametrize("room_for_lu", [True, False])
@pytest.mark.parametrize("kind", sparse_kinds())
def test_sparse_agrees_with_dense(kind, room_for_lu, monkeypatch):
    monkeypatch.setattr(approximate, "_MAX_FILL", 1e9 * room_for_lu)
    P, rng = sparse_kinds()[kind], np.random.default_rng(1)
    r, X = rng.normal(size=600), rng.normal(size=(600, 2))
    want = tdref.solve(tdref.MRP(P.toarray(), r, 0.999), X, 0.5)
    monkeypatch.setattr(scipy.sparse.csr_array, "toarray", None)
    got = tdref.solve(tdref.MRP(P, r, 0.999), X, 0.5)
    assert np.abs(got.mu - want.mu).sum() < 2e-10
    assert np.abs(got.v_true - want.v_true).max() < 1e-10 * np.abs(want.v_true).max()
    assert_allclose(got.w_td, want.w_td, rtol=1e-7)


def test_a_long_walk_is_certified_despite_its_horizon():
    n = 99_999
    mrp, s = problems.random_walk(n), np.arange(1, n + 1) - 50_000
    assert np.abs(mrp.values - s / 50_000).max() < 1e-10
    assert np.abs(mrp.mu - (50_000 - np.abs(s)) / 50_000**2).sum() < 2e-10


def test_what_cannot_be_certified_is_an_error():
    two_wells = between_walls(400, np.repeat([0.3, 0.7], 200))
    with pytest.raises(tdref.UncertifiedError, match="dense array"):
        weighting(two_wells)
    assert weighting(two_wells.toarray())[:200].sum() == pytest.approx(0.5)


def test_a_tiny_value_keeps_its_digits_where_lapack_would_lose_them():
    """State 0 only loops, but pivoting would solve for it through the equation of state 1."""
    mrp = tdref.MRP([[1, 0], [0.7, 0.3]], [1e-20, 1], 0.99)
    assert mrp.values[0] == pytest.approx(1e-18, rel=1e-13, abs=0)
    assert np.linalg.solve(np.eye(2) - 0.99 * mrp.P, mrp.r)[0] != pytest.approx(1e-18, abs=0)
