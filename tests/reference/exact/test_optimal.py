from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tdref


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize("seed", range(4))
def test_no_deterministic_policy_does_better(seed, gamma):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet(np.ones(4), (3, 3))
    mdp = tdref.MDP(rows[..., :3], rng.normal(size=(3, 3)), gamma, rows[..., 3])
    every = [mdp.action_values(actions) for actions in product(range(3), repeat=3)]
    assert_allclose(tdref.optimal_action_values(mdp), np.max(every, axis=0))


def stay_or_leave(pay):
    return tdref.MDP([[[1], [0]]], [[pay, 5]], 1, termination=[[0, 1]])


@pytest.mark.parametrize("pay", [-1, 0])
def test_undiscounted_with_a_policy_that_never_ends(pay):
    assert_allclose(tdref.optimal_action_values(stay_or_leave(pay)), [[5 + pay, 5]])


def test_endless_reward_is_refused():
    with pytest.raises(ValueError, match="infinite"):
        tdref.optimal_action_values(stay_or_leave(1))
