import numpy as np
import pytest
from numpy.testing import assert_allclose

from tdref import LINEAR, MLP
from tdref.control import double_dqn_step, dqn_step


def batch(shape=(3, 4), size=16):
    rng = np.random.default_rng(0)
    terminated, legal = rng.random(size) < 0.3, rng.random((size, 3)) < 0.5
    legal[np.arange(size), rng.integers(3, size=size)] = True
    return {
        "w": rng.normal(size=shape),
        "w_target": rng.normal(size=shape),
        "obs": rng.normal(size=(size, 4)),
        "actions": rng.integers(3, size=size),
        "rewards": rng.normal(size=size),
        "next_obs": rng.normal(size=(size, 4)),
        "terminated": terminated,
        "next_legal": legal & ~terminated[:, None],
        "alpha": 0.3,
        "gamma": 0.9,
    }


@pytest.mark.parametrize(("step", "chooser"), [(dqn_step, "w_target"), (double_dqn_step, "w")])
@pytest.mark.parametrize(("network", "shape"), [(LINEAR, (3, 4)), (MLP(4, 5, 3), 43)])
def test_descends_the_loss_with_the_target_held_constant(step, chooser, network, shape):
    b = batch(shape)
    choice, worth = (network.outputs(b[name], b["next_obs"]) for name in (chooser, "w_target"))
    target = b["rewards"].copy()
    for i in np.flatnonzero(~b["terminated"]):
        best = max(np.flatnonzero(b["next_legal"][i]), key=choice[i].item)
        target[i] += b["gamma"] * worth[i, best]

    def loss(w):
        return np.mean((target - network.outputs(w, b["obs"])[range(16), b["actions"]]) ** 2) / 2

    nudges = 1e-5 * np.eye(b["w"].size).reshape(-1, *b["w"].shape)
    slope = np.reshape([loss(b["w"] + e) - loss(b["w"] - e) for e in nudges], shape) / 2e-5
    assert_allclose(step(**b, network=network), b["w"] - b["alpha"] * slope, atol=1e-8)


def test_without_a_target_network_the_two_agree():
    b = batch() | {"w_target": None, "next_legal": None}
    assert_allclose(dqn_step(**b), double_dqn_step(**b | {"w_target": b["w"].tolist()}))


def test_terminal_observations_are_not_read():
    b = batch()
    blank = np.where(b["terminated"][:, None], np.nan, b["next_obs"])
    assert_allclose(dqn_step(**b | {"next_obs": blank}), dqn_step(**b))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"actions": [-1] * 16}, r"actions\[0\] is -1.*0 to 2"),
        ({"rewards": np.zeros((16, 1))}, "rewards has shape"),
        ({"next_legal": np.zeros((16, 3))}, "no legal action"),
        ({"obs": np.zeros((0, 4))}, "at least one row"),
        ({"w": np.zeros((4, 3)), "w_target": None}, r"\(actions, 4\)"),
        ({"alpha": -1}, "alpha is -1"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        dqn_step(**batch() | change)
