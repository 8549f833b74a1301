"""Recipes for Stable-Baselines3: tdcheck check examples/libraries/check_sb3.py"""

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box, Discrete
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.buffers import ReplayBuffer, RolloutBuffer
from stable_baselines3.common.logger import Logger

import tdcheck

NUMBER = Box(-np.inf, np.inf, (1,))


@tdcheck.candidate("gae", batched=True)
def rollout_buffer_gae(rewards, values, next_values, terminated, gamma, lam):
    # The buffer knows nothing of truncation: the agent sees to it, as in `collected_gae`.
    buffer = RolloutBuffer(len(rewards), NUMBER, Discrete(1), "cpu", lam, gamma, rewards.shape[1])
    blank = np.zeros((buffer.n_envs, 1))
    for reward, value, start in zip(rewards, values, np.roll(terminated, 1, 0), strict=True):
        buffer.add(blank, blank, reward, start, torch.tensor(value), torch.zeros(buffer.n_envs))
    buffer.compute_returns_and_advantage(torch.tensor(next_values[-1]), terminated[-1])
    return buffer.advantages


class Playback(gymnasium.Env):
    """Plays back given steps, with each state's value as its observation."""

    observation_space, action_space = NUMBER, Discrete(2)

    def __init__(self, values, *steps):
        self.values, self.steps, self.t = [*values, 0.0], list(zip(*steps, strict=True)), 0

    def reset(self, *, seed=None, options=None):
        return [self.values[self.t]], {}

    def step(self, action):
        next_value, *outcome = self.steps[self.t]
        self.t += 1
        return [next_value], *outcome, {}


@tdcheck.candidate("gae")
def collected_gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    """The advantages that an on-policy agent collects; PPO and A2C share this code."""
    env = Playback(values, next_values, rewards, terminated, truncated)
    settings = {"gamma": gamma, "gae_lambda": lam, "policy_kwargs": {"net_arch": []}}
    agent = A2C("MlpPolicy", env, n_steps=len(rewards), device="cpu", **settings)
    agent.policy.value_net.load_state_dict({"weight": torch.ones(1, 1), "bias": torch.zeros(1)})
    agent.set_logger(Logger(None, []))
    return agent.learn(len(rewards)).rollout_buffer.advantages[:, 0]


class WholeBuffer(ReplayBuffer):
    """Gives each transition once, where the usual buffer draws at random."""

    def sample(self, batch_size, env=None):
        return self._get_samples(np.arange(batch_size), env)


@tdcheck.candidate("dqn")
def dqn(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    env = gymnasium.Env()
    env.observation_space, env.action_space = Box(-np.inf, np.inf, w.shape[1:]), Discrete(len(w))
    linear_sgd = {"net_arch": [], "optimizer_class": torch.optim.SGD}
    settings = {"replay_buffer_class": WholeBuffer, "max_grad_norm": np.inf, "device": "cpu"}
    agent = DQN(
        "MlpPolicy", env, alpha, len(obs), gamma=gamma, policy_kwargs=linear_sgd, **settings
    )
    for net, weights in ((agent.q_net, w), (agent.q_net_target, w_target)):
        net.q_net[0].load_state_dict({"weight": torch.tensor(weights), "bias": torch.zeros(len(w))})
    dones, timeouts = terminated | truncated, truncated & ~terminated  # as its VecEnv reports them
    for *step, timeout in zip(obs, next_obs, actions, rewards, dones, timeouts, strict=True):
        agent.replay_buffer.add(*step, [{"TimeLimit.truncated": timeout}])
    agent.set_logger(Logger(None, []))
    agent.train(gradient_steps=1, batch_size=len(obs))
    return agent.q_net.q_net[0].weight
