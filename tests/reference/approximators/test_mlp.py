import numpy as np
import pytest
from numpy.testing import assert_allclose

from tdref import LINEAR, MLP


def finite_differences(f, w, h=1e-6):
    steps = h * np.eye(w.size).reshape(-1, *w.shape)
    return np.reshape([(f(w + e) - f(w - e)) / (2 * h) for e in steps], w.shape)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("hidden", [(), 5, (4, 3)])
def test_gradient_matches_finite_differences(activation, hidden):
    mlp, x = MLP(3, hidden, activation=activation), np.array([0.5, -1.0, 2.0])
    w = 2 * mlp.initial_weights(1)
    assert_allclose(mlp.gradient(w, x), finite_differences(lambda w: mlp.value(w, x), w), atol=1e-8)


@pytest.mark.parametrize(
    ("network", "shape"), [(MLP(3, (4, 5), 2), 53), (MLP(3, 4, 2, "relu"), 26), (LINEAR, (2, 3))]
)
def test_a_batch_pulls_back_any_weighting_of_its_outputs(network, shape):
    rng = np.random.default_rng(0)
    w, inputs, c = rng.normal(size=shape), rng.normal(size=(6, 3)), rng.normal(size=(6, 2))
    expected = finite_differences(lambda w: (c * network.outputs(w, inputs)).sum(), w)
    assert_allclose(network.differentiate(w, inputs)[1](c), expected, atol=1e-7)


def test_weights_are_each_layers_rows_then_its_biases():
    w = [1, 2, 3, 4, 0, -100, 5, 6, 7]
    assert MLP(2, 2, activation="relu").value(w, [1, 10]) == 5 * 21 + 6 * 0 + 7


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: MLP(2, 0), "hidden is 0"),
        (lambda: MLP(2, activation="gelu"), "activation is 'gelu'"),
        (lambda: MLP(2, 2).value(np.zeros(10), np.zeros(2)), "9 weights"),
        (lambda: MLP(2, 2).value(np.zeros(9), np.zeros(3)), "inputs have shape"),
        (lambda: MLP(2, (), 2).value(np.zeros(6), np.zeros(2)), "2 outputs"),
    ],
)
def test_misuse_is_named(use, message):
    with pytest.raises(ValueError, match=message):
        use()
