"""Runs the five discrete checks of probing-environments, and prints the first that fails."""

import sys

import numpy as np
from agents import Agent
from probing_environments import checks

path, function, seed = sys.argv[1:]


def init_agent(agent, env, run_name, learning_rate, num_envs, gamma=0.5):
    env = env()
    return agent(path, function, int(seed), env, env.action_space.n, learning_rate, gamma)


def get_value(agent, obs):
    return np.max(agent.w @ agent.features(obs))


def get_policy(agent, obs):
    return np.eye(len(agent.w))[np.argmax(agent.w @ agent.features(obs))]


for check, *readers in [
    (checks.check_loss_or_optimizer_value_net, get_value),
    (checks.check_backprop_value_net, get_value),
    (checks.check_reward_discounting, get_value, lambda agent: agent.gamma),
    (checks.check_advantage_policy, get_policy),
    (checks.check_actor_and_critic_coupling, get_policy, get_value),
]:
    try:
        check(Agent, init_agent, Agent.train, *readers, budget=300, learning_rate=0.2)
    except AssertionError:
        print(check.__name__)
        break
