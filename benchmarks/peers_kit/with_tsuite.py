"""Trains on each of tsuite's learning tasks, plays greedily, and prints the first that fails."""

import sys

import numpy as np
import tsuite
from agents import Agent
from dm_env import specs

path, function, seed = sys.argv[1:]
ACTIONS = specs.DiscreteArray(2, name="action")
OBSERVATIONS = specs.BoundedArray((1,), np.float32, -1, 1, name="signal")
TASKS = {  # training steps, the return that passes, and the margin
    "action_space@action@high": (100, 1.0, 0.1),
    "action_space@action@low": (100, 1.0, 0.1),
    "observation_space@signal": (100, 1.0, 0.1),
    "zero_discount": (200, 2.0, 0.1),
    "cross_contamination": (100, 0.5, 0.1),
    "future_leakage": (100, 0.5, 0.1),
    "memory@2": (600, 1.0, 0.1),
    "overfit": (1000, 1.0, 0.1),
    "discount@0.5": (2000, 1.0, 0.05),
}


class WithHistory:
    """tsuite's tasks need memory, so the state is the episode so far. Gymnasium's calls."""

    def __init__(self, task):
        self.env = tsuite.TSuiteEnvironment(task, {"action": ACTIONS}, OBSERVATIONS)

    def reset(self):
        self.history = [self.env.reset().observation.item()]
        return self.history, {}

    def step(self, action):
        step = self.env.step({"action": np.int32(action)})
        self.history += [action, step.observation.item()]
        return self.history, step.reward, step.last(), False, {}


for task, (n_steps, expected, margin) in TASKS.items():
    agent = Agent(path, function, int(seed), WithHistory(task), 2, 0.5, 0.5, optimism=1.0)
    agent.train(n_steps)
    total = sum(step.reward for _ in range(2) for step in agent.play(epsilon=0.0))
    if not abs(total / 2 - expected) <= margin:
        print(task)
        break
