"""Targets for a recorded stream of steps: one-step, n-step, λ-return, GAE and V-trace.

Arrays are (T,) or (T, B), with time first. They may hold several episodes one after another,
and the last may stop unfinished. `next_values[t]` is the value of step t's true successor, also
at a truncation. Every sum is cut at an episode's end, where it bootstraps unless the step is
terminated. Below, m is 0 on a terminated step and 1 otherwise, and δ = r + γ·m·v′ − v.
"""

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import count, flags, numbers, unit_interval
from tdref.arrays import Array, Flags

__all__ = ["gae", "lambda_return", "n_step_return", "td_target", "vtrace"]


def td_target(
    rewards: ArrayLike, next_values: ArrayLike, terminated: ArrayLike, gamma: float
) -> Array:
    """The one-step target r + γ·m·v′."""
    r, bootstrap, _ = _one_step(rewards, next_values, terminated, gamma)
    return r + bootstrap


def n_step_return(
    rewards: ArrayLike,
    next_values: ArrayLike,
    terminated: ArrayLike,
    truncated: ArrayLike,
    gamma: float,
    n: int,
) -> Array:
    """The n-step return Gⁿₜ = r + γ·Gⁿ⁻¹ₜ₊₁, where G¹ is the one-step target.

    Sutton & Barto (2018), section 7.1.
    """
    r, bootstrap, terminal = _one_step(rewards, next_values, terminated, gamma)
    goes_on = _goes_on(terminal, truncated)
    head = r + ~goes_on * bootstrap
    carry = np.where(goes_on, float(gamma), 0.0)
    return _backward(head, carry, tail=r + bootstrap, steps=count("n", n) - 1)


def lambda_return(
    rewards: ArrayLike,
    next_values: ArrayLike,
    terminated: ArrayLike,
    truncated: ArrayLike,
    gamma: float,
    lam: float,
) -> Array:
    """The λ-return Gₜ = r + γ·m·((1 − λ)·v′ + λ·Gₜ₊₁).

    Sutton & Barto (2018), section 12.1.
    """
    r, bootstrap, terminal = _one_step(rewards, next_values, terminated, gamma)
    mix = unit_interval("lam", lam) * _goes_on(terminal, truncated)
    return _backward(r + (1 - mix) * bootstrap, gamma * mix)


def gae(
    rewards: ArrayLike,
    values: ArrayLike,
    next_values: ArrayLike,
    terminated: ArrayLike,
    truncated: ArrayLike,
    gamma: float,
    lam: float,
) -> Array:
    """Generalised advantage estimates Aₜ = δ + γλ·Aₜ₊₁. Add `values` for the λ-return.

    Schulman et al. (2016).
    """
    r, bootstrap, terminal = _one_step(rewards, next_values, terminated, gamma)
    delta = r + bootstrap - numbers("values", values, r.shape)
    return _backward(delta, gamma * (unit_interval("lam", lam) * _goes_on(terminal, truncated)))


def vtrace(
    rewards: ArrayLike,
    values: ArrayLike,
    next_values: ArrayLike,
    terminated: ArrayLike,
    truncated: ArrayLike,
    rhos: ArrayLike,
    gamma: float,
    lam: float = 1.0,
) -> Array:
    """V-trace value targets v + Aₜ, where Aₜ = min(1, ρ)·(δ + γλ·Aₜ₊₁).

    Espeholt et al. (2018).
    """
    r, bootstrap, terminal = _one_step(rewards, next_values, terminated, gamma)
    v = numbers("values", values, r.shape)
    clipped = np.minimum(numbers("rhos", rhos, r.shape), 1.0)
    if (clipped < 0).any():
        raise ValueError(f"rhos holds {clipped.min()}. Pass the ratios π/b, not their logarithms.")
    mix = unit_interval("lam", lam) * _goes_on(terminal, truncated)
    return v + _backward(clipped * (r + bootstrap - v), gamma * clipped * mix)


def _one_step(
    rewards: ArrayLike, next_values: ArrayLike, terminated: ArrayLike, gamma: float
) -> tuple[Array, Array, Flags]:
    """The checked rewards, γ·m·v′ and terminal flags. A terminal v′ is never read."""
    r = numbers("rewards", rewards)
    if r.ndim not in (1, 2):
        raise ValueError(f"rewards has shape {r.shape}. Pass (T,) or (T, B), with time first.")
    terminal = flags("terminated", terminated, r.shape)
    v_next = numbers("next_values", next_values, r.shape, unread=terminal)
    return r, unit_interval("gamma", gamma) * v_next, terminal


def _goes_on(terminal: Flags, truncated: ArrayLike) -> Flags:
    """Whether step t + 1 is recorded and belongs to the episode of step t."""
    goes_on = ~(terminal | flags("truncated", truncated, terminal.shape))
    goes_on[-1:] = False
    return goes_on


def _backward(head: Array, carry: Array, tail: Array | None = None, steps: int = 2**62) -> Array:
    """Apply the recursion yₜ ← headₜ + carryₜ·yₜ₊₁ to y = `tail`, `steps` times.

    By default it runs to the end, where `carry` is 0. Two applications make one recursion of the
    same form with twice the reach, so about log₂ T passes over the arrays do the work of T.
    """

    def ahead(y: Array) -> Array:
        reached = np.zeros(y.shape)
        np.multiply(carry[:-reach], y[reach:], out=reached[:-reach])
        return reached

    y, reach = head if tail is None else tail, 1
    while reach <= steps:
        if not np.count_nonzero(carry):
            return head
        if steps & reach:
            y = head + ahead(y)
        head, carry, reach = head + ahead(head), ahead(carry), 2 * reach
    return y
