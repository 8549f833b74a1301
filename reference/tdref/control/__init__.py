"""Learning by acting: control methods, and the bridges to Gymnasium, which loads when used."""

from tdref.control.batch import double_dqn_step, dqn_step
from tdref.control.deep import double_dqn, dqn
from tdref.control.interaction import Training
from tdref.control.observations import PairFeatures
from tdref.control.online import expected_sarsa, q_learning, sarsa, sarsa_lambda, watkins_q_lambda
from tdref.control.prediction import predict
from tdref.control.tables import env_from_mdp, mdp_from_env

__all__ = [
    "PairFeatures",
    "Training",
    "double_dqn",
    "double_dqn_step",
    "dqn",
    "dqn_step",
    "env_from_mdp",
    "expected_sarsa",
    "mdp_from_env",
    "predict",
    "q_learning",
    "sarsa",
    "sarsa_lambda",
    "watkins_q_lambda",
]
