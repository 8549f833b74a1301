"""Recipes for TorchRL's value estimators: tdcheck check examples/libraries/check_torchrl.py"""

import torch
from torchrl.objectives.value import functional

import tdcheck

CRASHES_AT_ZERO = {"crash": "with γλ = 0 the convolution's filter is built with one axis too few"}


def tensors(*arrays):
    """Arrays of shape (T, B) as TorchRL's (B, T, 1), the numbers in float32."""
    columns = (torch.tensor(array.T[..., None]) for array in arrays)
    return [column.float() if column.is_floating_point() else column for column in columns]


def time_first(result):
    return result[..., 0].T


@tdcheck.candidate("lambda_return", batched=True)
def td_lambda(rewards, next_values, terminated, truncated, gamma, lam):
    steps = tensors(next_values, rewards, terminated | truncated, terminated)
    return time_first(functional.td_lambda_return_estimate(gamma, lam, *steps))


@tdcheck.candidate("lambda_return", batched=True, expected_failures=CRASHES_AT_ZERO)
def vec_td_lambda(rewards, next_values, terminated, truncated, gamma, lam):
    steps = tensors(next_values, rewards, terminated | truncated, terminated)
    return time_first(functional.vec_td_lambda_return_estimate(gamma, lam, *steps))


@tdcheck.candidate("gae", batched=True)
def gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    steps = tensors(values, next_values, rewards, terminated | truncated, terminated)
    advantages, _ = functional.generalized_advantage_estimate(gamma, lam, *steps)
    return time_first(advantages)


@tdcheck.candidate("gae", batched=True, expected_failures=CRASHES_AT_ZERO)
def vec_gae(rewards, values, next_values, terminated, truncated, gamma, lam):
    steps = tensors(values, next_values, rewards, terminated | truncated, terminated)
    advantages, _ = functional.vec_generalized_advantage_estimate(gamma, lam, *steps)
    return time_first(advantages)


@tdcheck.candidate("vtrace", batched=True, fixed={"lam": 1.0})
def vtrace(rewards, values, next_values, terminated, truncated, rhos, gamma):
    ratios, *steps = tensors(rhos, values, next_values, rewards, terminated | truncated, terminated)
    log_pi, log_mu = ratios.log(), torch.zeros_like(ratios)
    _, targets = functional.vtrace_advantage_estimate(gamma, log_pi, log_mu, *steps)
    return time_first(targets)
