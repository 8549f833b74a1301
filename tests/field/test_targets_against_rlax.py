"""The targets agree with rlax, which has no truncation and so gets the stream cut at each one."""

import inspect

import jax
import numpy as np
import pytest
import rlax

from tdref import targets

LENGTH = 12
RLAX = {
    "td_target": lambda r, v, v_next, d, rho, lam, n: (
        v + jax.vmap(rlax.td_learning)(v, r, d, v_next)
    ),
    "n_step_return": lambda r, v, v_next, d, rho, lam, n: rlax.n_step_bootstrapped_returns(
        r, d, v_next, n
    ),
    "lambda_return": lambda r, v, v_next, d, rho, lam, n: rlax.lambda_returns(r, d, v_next, lam),
    "gae": lambda r, v, v_next, d, rho, lam, n: rlax.truncated_generalized_advantage_estimation(
        r, d, lam, jax.numpy.append(v, v_next[-1])
    ),
    "vtrace": lambda r, v, v_next, d, rho, lam, n: v + rlax.vtrace(v, v_next, r, d, rho, lam),
}


@pytest.mark.parametrize("name", targets.__all__)
@pytest.mark.parametrize(("gamma", "lam", "n"), [(0.9, 0.8, 3), (1.0, 1.0, 20), (0.5, 0.0, 1)])
def test_agrees_with_rlax(name, gamma, lam, n):
    rng, shape = np.random.default_rng(0), (20, LENGTH)
    rewards, values, next_values = rng.normal(size=(3, *shape))
    next_values[:, :-1] = values[:, 1:]
    terminated, rhos = rng.random(shape) < 0.15, rng.uniform(0, 2, shape)
    truncated = np.broadcast_to(np.arange(LENGTH) == LENGTH - 1, shape)
    with jax.enable_x64():
        theirs = jax.jit(jax.vmap(lambda *row: RLAX[name](*row, lam, n)))
        expected = np.asarray(theirs(rewards, values, next_values, gamma * ~terminated, rhos))

    rows = {
        "rewards": rewards,
        "values": values,
        "next_values": next_values,
        "terminated": terminated,
        "truncated": truncated,
        "rhos": rhos,
    }
    inputs = {key: row.ravel() for key, row in rows.items()} | {"gamma": gamma, "lam": lam, "n": n}
    ours = getattr(targets, name)
    got = ours(**{key: inputs[key] for key in inspect.signature(ours).parameters})
    assert expected.dtype == np.float64
    np.testing.assert_allclose(got, expected.ravel(), rtol=0, atol=1e-13)
