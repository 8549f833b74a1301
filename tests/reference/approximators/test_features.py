import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tdref import LINEAR, Aggregation, Fourier, OneHot, Polynomial, TileCoder
from tdref.approximators.sparse import SparseTrace
from tdref.approximators.tiles import active_tiles


def matrix(features, points):
    return np.array([features(point) for point in points])


def test_one_hot_is_the_identity():
    assert_array_equal(matrix(OneHot(4, start=-1), range(-1, 3)), np.eye(4))


def test_aggregation_groups_consecutive_states():
    assert_array_equal(matrix(Aggregation(12, 3), range(12)), np.repeat(np.eye(3), 4, axis=0))
    assert sorted(matrix(Aggregation(10, 4), range(10)).sum(axis=0)) == [2, 2, 3, 3]


def test_polynomial_holds_every_product_of_powers():
    assert_allclose(Polynomial([0, -2], [2, 2], 1)([1, -1]), [1, 1 / 4, 1 / 2, 1 / 8])
    assert_allclose(Polynomial(0, 1, 2)(0), [1, 0, 0])


def test_fourier_waves_are_orthogonal():
    waves = matrix(Fourier(2, 6, 4), 2 + 4 * (np.arange(50) + 0.5) / 50)
    assert_allclose(waves.T @ waves / 50, np.diag([1, 0.5, 0.5, 0.5, 0.5]), atol=1e-14)


def test_each_tiling_has_one_active_tile_even_at_the_edges_and_outside():
    coder = TileCoder([-1, 0, 5], [1, 3, 6], tiles=[2, 3, 4], tilings=8)
    points = [[-1, 0, 5], [1, 3, 6], *np.random.default_rng(0).uniform(-3, 8, (200, 3))]
    assert_array_equal(matrix(coder, points).reshape(-1, 8, 3 * 4 * 5).sum(axis=2), 1)
    assert_array_equal(coder([9, 9, -9]), coder([1, 3, 5]))


@pytest.mark.parametrize("axis", [0, 1])
def test_shared_tiles_fall_linearly_with_distance(axis):
    coder, origin = TileCoder([0, 0], [4, 4], tiles=4, tilings=8), np.array([1.03, 2.07])
    moved = matrix(coder, origin + np.outer(np.arange(10) / 8, np.eye(2)[axis]))
    assert_array_equal(moved @ moved[0], [8, 7, 6, 5, 4, 3, 2, 1, 0, 0])


def test_numba_compiles_the_tile_numbers_unchanged():
    coder, compiled = TileCoder([0, -1], [1, 1]), numba.njit(active_tiles)
    out = np.zeros(coder.tilings, np.intp)
    for point in np.random.default_rng(0).uniform(-1.2, 1.2, (100, 2)):
        compiled(point, coder.low, coder.scale, coder.tiles, coder.offsets, coder.strides, out)
        assert_array_equal(out, coder(point).indices)


def test_a_sparse_vector_has_the_value_of_its_dense_form():
    x = TileCoder(0, 1)(0.3)
    w = np.random.default_rng(0).normal(size=len(x))
    assert LINEAR.value(w, x) == pytest.approx(w @ np.asarray(x))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: OneHot(3)(3), "state is 3"),
        (lambda: Aggregation(3, 4), "n_groups is 4"),
        (lambda: TileCoder([0, -np.inf], [1, 1]), r"low\[1\] is -inf"),
        (lambda: TileCoder([0, 1], [1, 1]), "low < high"),
        (lambda: TileCoder([0, 0], [1, 1], tiles=[2, 2, 2]), "tiles is"),
        (lambda: TileCoder([0] * 30, [1] * 30), "over the limit"),
        (lambda: Fourier([0] * 30, [1] * 30, 3), "over the limit"),
        (lambda: Fourier([0, 0], [1, 1], 3)([0.5]), "observation has shape"),
        (lambda: TileCoder(0, 1)(np.nan), "is nan"),
    ],
)
def test_misuse_is_named(use, message):
    with pytest.raises(ValueError, match=message):
        use()


def test_a_sparse_trace_stores_only_what_was_used_since_it_was_cleared():
    coder = TileCoder([0, 0], [1, 1])
    trace, dense = SparseTrace(coder.size), np.zeros(coder.size)
    for t, point in enumerate(np.random.default_rng(0).random((60, 2))):
        if t % 20 == 19:
            trace.clear()
            dense[:] = 0
        for z in trace, dense:
            z *= 0.9
            z[coder(point).indices] += 1
        assert_array_equal(np.asarray(trace), dense)
        assert len(trace.indices) == np.count_nonzero(dense)
