"""Recipes for Tianshou's returns: tdcheck check examples/libraries/check_tianshou.py"""

import numpy as np
import torch
from tianshou.algorithm import Algorithm
from tianshou.data import Batch, ReplayBuffer

import tdcheck

WRONG_END = {"matches-reference": "from_data takes the buffer's first step for its last"}


def filled(rewards, terminated, truncated):
    buffer = ReplayBuffer(len(rewards))
    for step in Batch(rew=rewards, terminated=terminated, truncated=truncated):
        buffer.add(Batch(step, obs=0, act=0))
    return buffer


@tdcheck.candidate("gae")
def gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    buffer, every = filled(rewards, terminated, truncated), np.arange(len(rewards))
    steps = buffer[every], buffer, every, next_values, values
    return Algorithm.compute_episodic_return(*steps, gamma, lam)[1]


@tdcheck.candidate("n_step_return")
def n_step(rewards, next_values, terminated, truncated, gamma, n, make_buffer=filled):
    buffer, every = make_buffer(rewards, terminated, truncated), np.arange(len(rewards))
    steps = buffer[every], buffer, every, lambda _, last: torch.tensor(next_values[last])
    return Algorithm.compute_nstep_return(*steps, gamma, n).returns[:, 0]


def from_data(rewards, terminated, truncated):
    blank, done = np.zeros(len(rewards)), terminated | truncated
    return ReplayBuffer.from_data(blank, blank, rewards, terminated, truncated, done, blank)


@tdcheck.candidate("n_step_return", expected_failures=WRONG_END)
def n_step_from_data(rewards, next_values, terminated, truncated, gamma, n):
    return n_step(rewards, next_values, terminated, truncated, gamma, n, make_buffer=from_data)
