"""Each fault that the checker finds in a library, confirmed by hand arithmetic and without it."""

import numpy as np
import pytest
import swifttd
import torch
from mushroom_rl.algorithms.value import QLambda
from mushroom_rl.core import MDPInfo
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.parameters import Parameter
from mushroom_rl.utils.spaces import Discrete
from tensordict import TensorDict
from tianshou.algorithm import Algorithm
from tianshou.data import Batch, ReplayBuffer
from torchrl.objectives.value import TDLambdaEstimator, functional

ONE, RUNNING = torch.ones(1, 1), torch.zeros(1, 1, dtype=torch.bool)


def test_torchrl_vectorised_lambda_return_raises_at_lambda_zero():
    arguments = 0.5, 0.0, ONE, ONE, RUNNING
    assert functional.td_lambda_return_estimate(*arguments) == 1.5
    with pytest.raises(IndexError):
        functional.vec_td_lambda_return_estimate(*arguments)


def test_torchrl_vectorised_gae_raises_at_lambda_zero():
    arguments = 0.5, 0.0, ONE, ONE, ONE, RUNNING
    assert functional.generalized_advantage_estimate(*arguments)[0] == 0.5
    with pytest.raises(IndexError):
        functional.vec_generalized_advantage_estimate(*arguments)


def test_torchrl_td_lambda_module_raises_too_by_default():
    after = {"state_value": ONE, "reward": ONE, "done": RUNNING, "terminated": RUNNING}
    steps = TensorDict({"state_value": ONE, "next": after}, [1])
    settings = {"gamma": 0.5, "lmbda": 0.0, "value_network": None}
    assert TDLambdaEstimator(**settings, vectorized=False)(steps)["value_target"] == 1.5
    with pytest.raises(IndexError):
        TDLambdaEstimator(**settings)(steps)


def test_tianshou_buffer_from_data_repeats_its_first_reward():
    def two_step_returns(buffer):
        every = np.arange(2)
        batch = Algorithm.compute_nstep_return(
            buffer[every], buffer, every, lambda *_: torch.zeros(2), gamma=0.5, n_step=2
        )
        return batch.returns.flatten().tolist()

    blank, rewards, ends = np.zeros(2), np.array([1.0, 0.0]), np.array([False, True])
    added = ReplayBuffer(2)
    for reward, end in zip(rewards, ends, strict=True):
        added.add(Batch(obs=0, act=0, rew=reward, terminated=end, truncated=False))
    loaded = ReplayBuffer.from_data(blank, blank, rewards, ends, np.zeros(2, bool), ends, blank)

    assert two_step_returns(added) == [1.0, 0.0]
    assert two_step_returns(loaded) == [1.5, 0.0]


def test_mushroom_rl_q_lambda_credits_a_state_across_an_exploratory_action():
    info = MDPInfo(Discrete(2), Discrete(2), gamma=1.0, horizon=2)
    agent = QLambda(info, EpsGreedy(0.5), Parameter(1.0), lambda_coeff=1.0)
    agent.Q.table[1] = [0.0, -1.0]  # action 1 is exploratory in state 1
    zero, one = np.array([0]), np.array([1])
    agent.fit([(zero, zero, 0.0, one, False, False)])
    agent.fit([(one, one, 0.0, zero, True, True)])
    assert agent.Q.table[0, 0] == 1.0  # Watkins's cut leaves it at 0


def swift(learner_class, lam, stream, epsilon=0.0):
    """One feature, α = γ = ½, no adaptation; `stream` holds features and the reward on arrival."""
    learner = learner_class(
        1, lam, 0.5, 0.5, epsilon, eta=1e30, decay=1.0, meta_step_size=0.0, eta_min=0.0
    )
    for features, reward in stream:
        learner.step(features, reward)
    return learner


@pytest.mark.parametrize("epsilon", [0.0, 1e-5])
def test_swifttd_sparse_drops_a_negative_trace(epsilon):
    def value(learner_class, x, nothing):
        stream = [(x, 0.0), (nothing, 0.0), (nothing, 1.0)]
        return swift(learner_class, 1.0, stream, epsilon).predict(x)

    # The reward comes two steps later, so the value is α·γλ, whatever the feature's sign.
    assert value(swifttd.SwiftTDNonSparse, [-1.0], [0.0]) == pytest.approx(0.25)
    assert value(swifttd.SwiftTD, [(0, 1.0)], []) == pytest.approx(0.25)
    assert value(swifttd.SwiftTD, [(0, -1.0)], []) == 0.0


@pytest.mark.parametrize(
    ("learner_class", "x", "weight"),
    [
        (swifttd.SwiftTDNonSparse, [1.0], 0.375),
        (swifttd.SwiftTD, [(0, 1.0)], 0.625),
        (swifttd.SwiftTDBinaryFeatures, [0], 0.625),
    ],
)
def test_swifttd_sparse_learners_use_a_stale_value_at_lambda_zero(learner_class, x, weight):
    # TD(0) goes to w = ½, then adds α(γw − w) = −⅛. Taking the old v(x) = 0 adds α·γw = ⅛.
    learner = swift(learner_class, 0.0, [(x, 0.0), (x, 1.0), (x, 0.0)])
    assert learner.predict(x) == pytest.approx(weight)
