import numpy as np
import pytest
from numpy.testing import assert_allclose

import tdref

RNG = np.random.default_rng(0)
ROWS, REWARDS = RNG.dirichlet(np.ones(4), (3, 2)), RNG.normal(size=(3, 2, 4))
POLICY, OTHER = RNG.dirichlet(np.ones(2), (2, 3))
MDP = tdref.MDP(ROWS[..., :3], REWARDS[..., :3], 0.9, ROWS[..., 3], terminal_reward=REWARDS[..., 3])


def test_induced_process_averages_over_actions_but_keeps_their_rewards():
    mrp = MDP.induced(POLICY)
    assert_allclose(mrp.P, np.einsum("sa,sat->st", POLICY, ROWS[..., :3]))
    square = np.einsum("sa,sat,sat->s", POLICY, ROWS, REWARDS**2)
    assert_allclose(mrp.outcomes.mean(mrp.outcomes.reward**2), square)


def test_state_action_process():
    pairs = MDP.state_action_mrp(POLICY)
    assert_allclose(pairs.values, MDP.action_values(POLICY).ravel())
    assert_allclose(pairs.mu, (MDP.induced(POLICY).mu[:, None] * POLICY).ravel())


def test_ratios_turn_the_behaviours_steps_into_the_targets():
    process = tdref.OffPolicy(MDP, behaviour=OTHER, target=POLICY)
    steps = process.outcomes
    assert_allclose(steps.mean(steps.ratio * steps.reward), MDP.induced(POLICY).r)
    assert_allclose(process.mu, MDP.induced(OTHER).mu)


def test_only_the_target_need_terminate():
    mdp = tdref.MDP([[[1], [0]]], [[0, 1]], 1, [[0, 1]])
    assert tdref.solve(tdref.OffPolicy(mdp, [[0.5, 0.5]], [1]), [1]).w_td == [1]
    with pytest.raises(ValueError, match="no episode terminates"):
        mdp.induced([0])


def test_table_may_repeat_a_successor_and_terminate_on_the_way_to_it():
    table = {0: {0: [(0.25, 0, 1, False), (0.25, 0, 3, False), (0.5, 0, -4, True)]}}
    mdp = tdref.MDP.from_table(table, 1)
    assert (mdp.P.item(), mdp.termination.item(), mdp.r.item()) == (0.5, 0.5, -1)
    assert mdp.induced([0]).outcomes.reward.tolist() == [1, 3, -4]


def test_greedy_policy_shares_ties():
    assert_allclose(tdref.greedy_policy([[1, 1, 0]], 0.3), [[0.45, 0.45, 0.1]])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: tdref.MDP(np.eye(2), [0, 0], 0.9), "states, actions, states"),
        (lambda: tdref.MDP([[[1], [0.5]]], [[0, 0]], 0.9), "row 0, 1 of P sums to 0.5"),
        (lambda: tdref.MDP([[[1]]], [[0]], 1), "no episode terminates"),
        (lambda: tdref.MDP.from_table([[[(1, 4, 0, False)]]], 0.9), "leads to state 4"),
        (lambda: tdref.MDP.from_table([[[(0.5, 0, 0, False)]]], 0.9), "sums to 0.5"),
        (lambda: MDP.induced([0, 2, 0]), r"policy\[1\] is not an action"),
        (lambda: MDP.induced(np.ones((3, 2))), "row 0 of policy sums to 2"),
        (lambda: tdref.OffPolicy(MDP, [0, 0, 0], POLICY), "behaviour never does"),
    ],
)
def test_bad_input_is_explained(build, message):
    with pytest.raises(ValueError, match=message):
        build()
