"""Recipes for rlax, and for JAX code in general: tdcheck check examples/libraries/check_rlax.py

rlax takes no flags. A zero discount ends the bootstrap, and a zero λ ends the return.
"""

from functools import partial

import jax
import jax.numpy as jnp
import rlax

import tdcheck


@tdcheck.candidate("td0")
@partial(jax.jit, static_argnames="stop_gradient")
def td0(w, x, reward, x_next, terminated, truncated, alpha, gamma, stop_gradient=True):
    def loss(w):
        discount = gamma * (1.0 - terminated)
        return rlax.l2_loss(rlax.td_learning(w @ x, reward, discount, w @ x_next, stop_gradient))

    return w - alpha * jax.grad(loss)(w)


@tdcheck.candidate(
    "td0", expected_failures={"target-gradient": "stop_target_gradients=False, on purpose"}
)
def td0_through_the_target(w, x, reward, x_next, terminated, truncated, alpha, gamma):
    return td0(w, x, reward, x_next, terminated, truncated, alpha, gamma, stop_gradient=False)


@tdcheck.candidate("lambda_return")
@jax.jit
def lambda_returns(rewards, next_values, terminated, truncated, gamma, lam):
    return rlax.lambda_returns(rewards, gamma * ~terminated, next_values, lam * ~truncated)


@tdcheck.candidate("n_step_return")
@partial(jax.jit, static_argnames="n")
def n_step_returns(rewards, next_values, terminated, truncated, gamma, n):
    discounts = gamma * ~terminated
    return rlax.n_step_bootstrapped_returns(rewards, discounts, next_values, n, 1.0 - truncated)


@tdcheck.candidate("gae")
@jax.jit
def gae(rewards, values, next_values, terminated, gamma, lam):
    # One array of T + 1 values has no place for a truncated episode's last state.
    values = jnp.append(values, next_values[-1])
    discounts = gamma * ~terminated
    return rlax.truncated_generalized_advantage_estimation(rewards, discounts, lam, values)


@tdcheck.candidate("vtrace")
@jax.jit
def vtrace(rewards, values, next_values, terminated, truncated, rhos, gamma, lam):
    errors = rlax.vtrace(values, next_values, rewards, gamma * ~terminated, rhos, lam * ~truncated)
    return values + errors


@tdcheck.candidate("dqn")
@jax.jit
def q_learning(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    def loss(w):
        step = obs @ w.T, actions, rewards, gamma * ~terminated
        return rlax.l2_loss(jax.vmap(rlax.q_learning)(*step, next_obs @ w_target.T)).mean()

    return w - alpha * jax.grad(loss)(w)


@tdcheck.candidate("double_dqn")
@jax.jit
def double_q(w, w_target, obs, actions, rewards, next_obs, terminated, truncated, alpha, gamma):
    def loss(w):
        step = obs @ w.T, actions, rewards, gamma * ~terminated
        errors = jax.vmap(rlax.double_q_learning)(*step, next_obs @ w_target.T, next_obs @ w.T)
        return rlax.l2_loss(errors).mean()

    return w - alpha * jax.grad(loss)(w)
