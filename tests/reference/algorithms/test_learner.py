import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tdref
from tdref import Learner, SparseVector, Transition, replay

SETTINGS = {"alpha": 0.1, "gamma": 0.9, "lam": 0.7, "n": 3, "ridge": 0.5}
each_algorithm = pytest.mark.parametrize("name", tdref.ALGORITHMS)


def episodes(convert=lambda x: x):
    rng = np.random.default_rng(1)
    xs = rng.integers(-2, 3, (3, 6, 5)) * (rng.random((3, 6, 5)) < 0.6)
    return [
        [
            Transition(convert(x[t]), t - e, convert(x[t + 1]), t == 4 and e != 1, t == 4)
            for t in range(5)
        ]
        for e, x in enumerate(xs.astype(float))
    ]


def sparse(x):
    return SparseVector(np.flatnonzero(x), x[x != 0], len(x))


@each_algorithm
@pytest.mark.parametrize("convert", [sparse, list, np.float32, np.int64])
def test_the_form_of_the_features_does_not_matter(name, convert):
    expected = replay(name, episodes(), np.ones(5), **SETTINGS)
    assert_allclose(replay(name, episodes(convert), [1] * 5, **SETTINGS), expected, rtol=1e-11)


@each_algorithm
def test_a_learner_agrees_with_replay_and_keeps_no_hold_on_its_input(name):
    w, buffers = np.ones(5), np.zeros((2, 5))
    learner = Learner(name, w, **SETTINGS)
    live = learner.w
    for step in (step for episode in episodes() for step in episode):
        buffers[:] = step.x, step.x_next
        learner.update(step._replace(x=buffers[0], x_next=buffers[1]))
    assert learner.w is live
    assert_array_equal(live, replay(name, episodes(), w, **SETTINGS))
    assert_array_equal(w, 1)


def test_cutting_every_trace_gives_td0():
    learner = Learner("td_lambda", np.ones(5), **SETTINGS)
    for step in episodes()[0]:
        learner.update(step)
        learner.cut_trace()
    assert_allclose(learner.w, replay("td0", episodes()[:1], np.ones(5), **SETTINGS))


class Exponential:
    def value(self, w, x):
        return math.exp(w[0]) * math.cos(w[0])

    def gradient(self, w, x):
        return [math.exp(w[0]) * (math.cos(w[0]) - math.sin(w[0]))]


def test_overflow_comes_back_as_weights_that_are_not_finite():
    steps = [[Transition([1.0], 0, [2.0])] * 500]
    assert not np.isfinite(replay("td0", steps, [1], alpha=10, gamma=1)).any()
    w = replay("td0", steps, [800], alpha=1, gamma=1, approximator=Exponential())
    assert not np.isfinite(w).any()


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("td_lamda", {}, "Did you mean 'td_lambda'"),
        ("td0", {"alpha": None}, "alpha is missing"),
        ("td0", {"gamma": math.nan}, "gamma is nan"),
        ("td0", {"w": [0, 0]}, r"x has shape \(5,\), but w has shape \(2,\)"),
        ("td0", {"w": [[0] * 5]}, "one flat vector"),
        ("n_step_td", {"n": 0}, "n is 0"),
        ("recursive_lstd", {"ridge": 0}, "ridge is 0"),
        ("tdc", {"approximator": Exponential()}, "linear values only"),
    ],
)
def test_bad_input(name, changes, message):
    with pytest.raises(ValueError, match=message):
        replay(name, episodes(), **{"w": np.zeros(5), **SETTINGS, **changes})
