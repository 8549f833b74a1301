"""Recipes for MushroomRL's agents: tdcheck check examples/libraries/check_mushroom_rl.py"""

import numpy as np
from mushroom_rl.algorithms.value import QLambda, SARSALambda, SARSALambdaContinuous
from mushroom_rl.approximators.parametric import LinearApproximator
from mushroom_rl.core import Core, Environment, MDPInfo
from mushroom_rl.features import Features
from mushroom_rl.policy import EpsGreedy
from mushroom_rl.utils.parameters import Parameter
from mushroom_rl.utils.spaces import Discrete

import tdcheck


class FromGymnasium(Environment):
    """MushroomRL truncates at a horizon, so a truncation brings the horizon forward to now."""

    def __init__(self, env, w, gamma):
        super().__init__(MDPInfo(Discrete(w.shape[1]), Discrete(len(w)), gamma, np.inf))
        self.env = env

    def reset(self, state=None):
        return np.atleast_1d(self.env.reset()[0])

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action[0])
        self.info.horizon = 0 if truncated else np.inf
        return np.atleast_1d(observation), reward, terminated, info


def train_table(agent_class, w, env, n_episodes, alpha, gamma, lam, epsilon, **settings):
    mdp = FromGymnasium(env, w, gamma)
    agent = agent_class(mdp.info, EpsGreedy(epsilon), Parameter(alpha), lam, **settings)
    agent.Q.table[:] = w.T
    Core(agent, mdp).learn(n_episodes=n_episodes, n_steps_per_fit=1, quiet=True)
    return agent.Q.table.T


@tdcheck.candidate("sarsa_lambda", features="one_hot")
def sarsa_lambda(w, env, n_episodes, alpha, gamma, lam, epsilon):
    return train_table(SARSALambda, w, env, n_episodes, alpha, gamma, lam, epsilon)


@tdcheck.candidate("sarsa_lambda", features="one_hot")
def sarsa_lambda_accumulating(w, env, n_episodes, alpha, gamma, lam, epsilon):
    run = w, env, n_episodes, alpha, gamma, lam, epsilon
    return train_table(SARSALambda, *run, trace="accumulating")


@tdcheck.candidate(
    "watkins_q_lambda",
    features="one_hot",
    expected_failures={"watkins-cut": "QLambda cites Watkins but never cuts its trace"},
)
def q_lambda(w, env, n_episodes, alpha, gamma, lam, epsilon):
    return train_table(QLambda, w, env, n_episodes, alpha, gamma, lam, epsilon)


@tdcheck.candidate("sarsa_lambda")
def sarsa_lambda_linear(w, env, n_episodes, alpha, gamma, lam, epsilon):
    mdp, (actions, d) = FromGymnasium(env, w, gamma), w.shape
    shapes = {"input_shape": (d,), "output_shape": (actions,), "n_actions": actions}
    settings = LinearApproximator, Parameter(alpha), lam, Features(n_outputs=d), shapes
    agent = SARSALambdaContinuous(mdp.info, EpsGreedy(epsilon), *settings)
    agent.Q.set_weights(w.ravel())
    Core(agent, mdp).learn(n_episodes=n_episodes, n_steps_per_fit=1, quiet=True)
    return agent.Q.get_weights().reshape(w.shape)
