"""The targets against their forward-view sums, which share no code with the recursion."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tdref import targets

FUNCTIONS = [getattr(targets, name) for name in targets.__all__]


def stream(seed, shape, ends=0.15):
    rng = np.random.default_rng(seed)
    terminated, truncated = rng.random((2, *shape)) < ends
    rewards, values, next_values = rng.normal(size=(3, *shape))
    next_values[:-1] = np.where((terminated | truncated)[:-1], next_values[:-1], values[1:])
    return {
        "rewards": rewards,
        "values": values,
        "next_values": next_values,
        "terminated": terminated,
        "truncated": truncated,
        "rhos": rng.uniform(0, 2, shape),
        "gamma": [0.9, 1.0, 0.5, 0.0][seed % 4],
        "lam": [0.7, 1.0, 0.0][seed % 3],
        "n": 1 + seed % 11,
    }


def call(function, s):
    return function(**{name: s[name] for name in inspect.signature(function).parameters})


def remaining(s, t):
    ends = np.flatnonzero((s["terminated"] | s["truncated"])[t:])
    return ends[0] + 1 if len(ends) else len(s["rewards"]) - t


def n_step(s, t, n):
    n = min(n, remaining(s, t))
    total = sum(s["gamma"] ** k * s["rewards"][t + k] for k in range(n))
    last = t + n - 1
    return total + (0 if s["terminated"][last] else s["gamma"] ** n * s["next_values"][last])


def mixture(s, t):
    lam, last = s["lam"], remaining(s, t)
    early = sum((1 - lam) * lam ** (n - 1) * n_step(s, t, n) for n in range(1, last))
    return early + lam ** (last - 1) * n_step(s, t, last)


def corrected(s, t):
    rho = np.minimum(s["rhos"], 1)
    return s["values"][t] + sum(
        s["gamma"] ** (k - t)
        * np.prod(s["lam"] * rho[t:k])
        * rho[k]
        * (n_step(s, k, 1) - s["values"][k])
        for k in range(t, t + remaining(s, t))
    )


FORWARD_VIEWS = {
    targets.td_target: lambda s, t: n_step(s, t, 1),
    targets.n_step_return: lambda s, t: n_step(s, t, s["n"]),
    targets.lambda_return: mixture,
    targets.gae: lambda s, t: mixture(s, t) - s["values"][t],
    targets.vtrace: corrected,
}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("ends", [0, 0.15, 1])
def test_equals_the_forward_view(function, ends):
    for seed in range(36):
        length = seed % 19
        s = stream(seed, (length,), ends)
        expected = [FORWARD_VIEWS[function](s, t) for t in range(length)]
        assert_allclose(call(function, s), expected, rtol=0, atol=1e-13)


def test_a_huge_n_gives_the_whole_return():
    s = stream(0, (40,), ends=0.02) | {"n": 10**30, "lam": 1}
    assert_allclose(call(targets.n_step_return, s), call(targets.lambda_return, s), atol=1e-13)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_columns_are_independent_streams(function):
    s = stream(12, (9, 9))
    for b, column in enumerate(call(function, s).T):
        alone = {name: v[:, b] if np.ndim(v) else v for name, v in s.items()}
        assert_allclose(column, call(function, alone), rtol=0, atol=1e-14)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_takes_input_as_people_write_it_and_leaves_it_alone(function):
    s = stream(12, (30,))
    s["rewards"] = np.round(3 * s["rewards"])
    for value in s.values():
        if np.ndim(value):
            value.flags.writeable = False
    loose = s | {
        "rewards": s["rewards"].astype(int),
        "terminated": s["terminated"].astype(np.float32),
        "truncated": s["truncated"].astype(int).tolist(),
        "next_values": np.where(s["terminated"], np.nan, s["next_values"]),
    }
    assert_array_equal(call(function, loose), call(function, s))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"values": np.zeros((3, 1))}, r"values has shape \(3, 1\).*\(3,\)"),
        ({"rewards": [0, np.nan, 0]}, r"rewards\[1\] is nan"),
        ({"rewards": 1.0}, "time first"),
        ({"rewards": [[1], [1, 2]]}, "rewards must be a rectangular"),
        ({"terminated": [0, 0.99, 0]}, r"terminated\[1\] is 0.99"),
        ({"rhos": [1, -0.3, 1]}, "logarithms"),
        ({"gamma": 1.1}, "gamma is 1.1"),
        ({"lam": np.nan}, "lam is nan"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        call(targets.vtrace, stream(0, (3,)) | change)


@pytest.mark.parametrize("n", [0, 1.5, None])
def test_n_must_be_a_positive_whole_number(n):
    with pytest.raises(ValueError, match=f"n is {n}"):
        call(targets.n_step_return, stream(0, (3,)) | {"n": n})
