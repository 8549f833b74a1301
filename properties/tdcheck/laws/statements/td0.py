"""The three central laws, held against the reference's TD(0) and residual gradient."""

import numpy as np
from hypothesis import strategies as st

import tdref
from tdcheck.differences import gradient
from tdcheck.laws import theorems
from tdcheck.laws.central import BOUND, CONVERGES, NOT_GRADIENT
from tdcheck.laws.comparisons import EXACT, equal
from tdcheck.laws.law import law
from tdcheck.laws.sampled import simulation_has_its_mean
from tdcheck.laws.statements.problems import WELL_SCALED, small_problems
from tdcheck.laws.subject import Subject
from tdcheck.strategies import (
    Recording,
    asymmetric_problems,
    discounts,
    off_policy_problems,
    on_policy_problems,
    recordings,
)
from tdcheck.strategies.numbers import SEEDS
from tdref.arrays import Vector
from tdref.problems import Problem

TD0 = Subject(tdref.td0, "td0")
RESIDUAL = Subject(tdref.residual_gradient, "residual_gradient")


@law(CONVERGES, problem=on_policy_problems(features=WELL_SCALED), seed=SEEDS)
def converges_to_fixed_point(problem: Problem, seed: int) -> None:
    """On-policy, linear TD(0) converges to the solution of Aw = b: exactly, in expectation, and
    in sampled runs.
    """
    theorems.converges(TD0, problem, seed)


@law(BOUND, problem=on_policy_problems(gamma=discounts()))
def error_bound(problem: Problem) -> None:
    """On-policy, with γ < 1: VE_min + PBE(w_best)/(1 + γ)² ≤ VE(w_TD) ≤ VE_min/(1 − γ²) ≤
    VE_min/(1 − γ).
    """
    theorems.error_bound(TD0, problem)


@law(NOT_GRADIENT, problem=asymmetric_problems(n_states=st.integers(3, 4)))
def semi_gradient_is_not_gradient(problem: Problem) -> None:
    """TD(0)'s step differs from the true gradient's by αγδx′, the two settle in different places,
    and TD's expected update circulates, so it is the gradient of no function.
    """
    theorems.not_gradient(TD0, problem)
    theorems.not_gradient(RESIDUAL, problem)


@law("nonlinear-gradient-gap", recording=recordings(off_policy=True), gamma=discounts(zero=False))
def nonlinear_gradient_gap(recording: Recording, gamma: float) -> None:
    """For an MLP too, residual gradient descends ½ρδ², and TD(0) differs by αργδ∇v̂(s′)."""
    step, alpha = recording.steps[0], 0.125
    network = tdref.MLP(len(step.x), hidden=2)
    w, discount = np.resize(recording.w0, network.n_weights) / 4, gamma * (not step.terminated)
    w += network.initial_weights()

    def delta(w: Vector) -> float:
        return step.reward + discount * network.value(w, step.x_next) - network.value(w, step.x)

    slope, slope_error = gradient(lambda w: step.rho * delta(w) ** 2 / 2, w, EXACT / 16)
    next_slope, next_error = gradient(lambda w: network.value(w, step.x_next), w, EXACT / 16)
    true = tdref.residual_gradient(w, step, alpha, gamma, network)
    semi = tdref.td0(w, step, alpha, gamma, network)
    rounding, size = EXACT * np.abs([w, true, semi]).max(), alpha * step.rho * discount * delta(w)
    equal("The residual step", true - w, -alpha * slope, alpha * slope_error + rounding)
    equal("The gap", semi - true, size * next_slope, abs(size) * next_error + rounding)


@law(
    "off-policy-fixed-point",
    problem=off_policy_problems(features=WELL_SCALED, n_states=st.integers(2, 4)),
    seed=SEEDS,
)
def off_policy_fixed_point(problem: Problem, seed: int) -> None:
    """With importance ratios, TD(0) has the target policy's A and b under the behaviour's μ."""
    theorems.converges(TD0, problem, seed)


@law("simulation-is-unbiased", problem=small_problems(WELL_SCALED), seed=SEEDS)
def simulation_is_unbiased(problem: Problem, seed: int) -> None:
    """The mean of `simulate`'s TD(0) runs agrees with the exact moments, on-policy or off."""
    simulation_has_its_mean(TD0, problem, seed)


@law("residual-gradient-limit", problem=small_problems(WELL_SCALED), seed=SEEDS)
def residual_gradient_limit(problem: Problem, seed: int) -> None:
    """Residual gradient converges to the least mean squared TD error, on-policy or off."""
    theorems.converges(RESIDUAL, problem, seed)
