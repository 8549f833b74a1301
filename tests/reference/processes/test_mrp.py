import dataclasses

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tdref

GOOD = {"P": [[0.5, 0.5], [0.25, 0.75]], "r": [1, 0], "gamma": 0.9}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"P": [[0.5, 0.5], [0.4, 0.5]]}, r"row 1 of P sums to 0.9, not 1.*termination="),
        ({"P": [[0.5, 0.6], [0.5, 0.5]]}, "row 0 of P sums to 1.1"),
        ({"P": [[0.3, 0.7000001], [0.5, 0.5]]}, "sums to 1.0000001"),
        ({"P": [[1.5, -0.5], [0.5, 0.5]]}, r"P\[0, 1\] is -0.5"),
        ({"P": scipy.sparse.csr_array([[1, 0], [-1, 2]])}, r"P\[1, 0\] is -1"),
        ({"P": scipy.sparse.csr_array([[1, 0], [0, np.nan]])}, r"P\[1, 1\] is nan"),
        ({"P": scipy.sparse.csr_array((2, 2))}, "row 0 of P sums to 0,"),
        ({"P": [[np.nan, 1], [0.5, 0.5]]}, r"P\[0, 0\] is nan"),
        ({"P": [[1, 0]]}, "square"),
        ({"P": []}, "square"),
        ({"P": [[1], [0.5, 0.5]]}, "equal length"),
        ({"r": [1, 2, 3]}, r"r has shape \(3,\).*\(2,\) or \(2, 2\)"),
        ({"r": [np.inf, 0]}, r"r\[0\] is inf"),
        ({"r": [1j, 0]}, "real numbers"),
        ({"gamma": 1.1}, "gamma is 1.1"),
        ({"gamma": np.nan}, "gamma is nan"),
        ({"gamma": 1}, "no episode terminates from state 0"),
        ({"P": [[0, 0], [0, 1]], "termination": [1, 0], "gamma": 1}, "from state 1"),
        ({"termination": [0.5, 0]}, "row 0 of P plus its termination sums to 1.5"),
        ({"termination": [0]}, "termination has shape"),
        ({"start": [0.5, 0.4]}, "start sums to 0.9"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(ValueError, match=message):
        tdref.MRP(**{**GOOD, **change})


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, scipy.sparse.csc_matrix])
def test_float32_rows_are_accepted_and_made_exact(form):
    P = np.random.default_rng(0).random((300, 300), dtype=np.float32)
    P /= P.sum(axis=1, keepdims=True)
    assert_allclose(tdref.MRP(form(P), np.ones(300), 0.9).P.sum(axis=1), 1, rtol=1e-14)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
def test_it_is_a_frozen_copy(form):
    P = form(GOOD["P"])
    mrp = tdref.MRP(P, [1, 0], 0.9)
    P[0, 0] = 9
    assert mrp.P[0, 0] == 0.5
    for array in (mrp.r, mrp.start, mrp.termination, mrp.mu, mrp.values, mrp.outcomes.reward):
        assert not array.flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        mrp.P[0, 0] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        mrp.gamma = 0


@pytest.mark.parametrize("rewards", [np.array, scipy.sparse.csr_array])
@pytest.mark.parametrize("chain", [np.array, scipy.sparse.csr_array])
def test_outcomes_carry_each_successors_reward(chain, rewards):
    P, R = chain([[0, 0.5], [0.25, 0.75]]), rewards([[7, 2], [4, 0]])
    mrp = tdref.MRP(P, R, 1, [0.5, 0], terminal_reward=[-6, 9]).with_gamma(0.5)
    steps = mrp.outcomes
    assert_array_equal(steps.state, [0, 0, 1, 1])
    assert_array_equal(steps.successor, [1, tdref.END, 0, 1])
    assert_array_equal(steps.reward, [2, -6, 4, 0])
    assert_array_equal(steps.offsets, [0, 2, 4])
    assert_array_equal(mrp.r, [-2, 1])


def test_every_step_may_terminate():
    mrp = tdref.MRP(scipy.sparse.csr_array((2, 2)), [3, 4], 1, [1, 1])
    assert_array_equal(mrp.outcomes.reward, mrp.values)


def test_a_dense_chain_too_large_for_memory_is_refused():
    n = 10**6
    with pytest.raises(tdref.TooLargeError, match="csr_array"):
        tdref.MRP(np.broadcast_to(1 / n, (n, n)), np.zeros(n), 0.9)
