import numpy as np
import pytest

from tdcheck.differences import gradient

ACTIVATIONS = {
    "tanh": (np.tanh, lambda z: 1 - np.tanh(z) ** 2),
    "relu": (lambda z: np.maximum(z, 0), lambda z: z > 0),
}


def roundoff(dtype):
    return float(np.finfo(dtype).eps) / 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("scale", [0.01, 1, 30])
def test_the_bound_holds_and_is_tight_on_networks(dtype, activation, scale):
    act, derivative = ACTIVATIONS[activation]
    rng = np.random.default_rng(0)
    calls, relative = [], []
    for _ in range(40):
        w, x = rng.normal(size=25), scale * rng.normal(size=4)

        def value(w, x=x):
            calls.append(1)
            w = w.astype(dtype)
            return w[20:] @ act(w[:20].reshape(5, 4) @ x.astype(dtype))

        z = w[:20].reshape(5, 4) @ x
        exact = np.concatenate([np.outer(w[20:] * derivative(z), x).ravel(), act(z)])
        found, error = gradient(value, w, roundoff(dtype))
        assert np.all(np.abs(found - exact) <= error)
        relative.append(np.median(error) / max(np.abs(exact).max(), 1))
    assert np.median(relative) < 100 * roundoff(dtype) ** (2 / 3)
    assert len(calls) < 6 * 25 * 40


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_kink_anywhere_in_the_stencil_is_covered(dtype):
    for kink in np.geomspace(1e-9, 0.1, 300):
        found, error = gradient(lambda w, k=kink: max(0, w[0] - k), np.zeros(1), roundoff(dtype))
        assert abs(found[0]) <= error[0]


def test_a_near_kink_is_stepped_inside_and_an_exact_one_is_admitted():
    found, error = gradient(lambda w: np.abs(w).sum(), np.array([1e-6, 0.0]), 2**-53)
    assert abs(found[0] - 1) <= error[0] < 1e-6
    assert error[1] >= 1


def test_a_feature_narrower_than_the_first_step_is_resolved():
    found, error = gradient(lambda w: np.tanh(1e4 * w[0]), np.zeros(1), 2**-24)
    assert abs(found[0] - 1e4) <= error[0] < 100


def test_values_that_are_not_finite_give_an_infinite_bound():
    assert gradient(lambda w: np.nan, np.ones(1), 2**-53)[1][0] == np.inf


def test_a_function_may_overwrite_its_argument():
    def value(w):
        total = w.sum()
        w[:] = 0
        return total

    w = np.ones(2)
    assert gradient(value, w, 2**-53)[0] == pytest.approx([1, 1])
    assert w.tolist() == [1, 1]


def test_a_bad_roundoff_is_refused():
    with pytest.raises(ValueError, match="roundoff is 0"):
        gradient(np.sum, np.ones(1), 0)
