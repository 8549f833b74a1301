"""Where the fixed point lies: bounds, definiteness and independence of the basis."""

import math

import numpy as np
from hypothesis import strategies as st

import tdref
from tdcheck.laws.comparisons import EXACT, at_least, at_most, equal, require
from tdcheck.laws.law import law
from tdcheck.laws.limits import fixed_point, horizon, norm, slack, theory, value_rounding
from tdcheck.strategies import (
    CHAIN_KINDS,
    discounts,
    off_policy_problems,
    on_policy_problems,
    trace_decays,
    vectors,
)
from tdref import Solution, problems
from tdref.arrays import Vector
from tdref.problems import Problem

_MIXING = [kind for kind in CHAIN_KINDS if kind != "transient"]


@law("bound-in-lambda", problem=on_policy_problems(gamma=discounts()), lam=trace_decays())
def bound_in_lambda(problem: Problem, lam: float) -> None:
    """On-policy, with γ < 1: VE_min ≤ VE(w_TD) ≤ K·VE_min, where K = (1 − γ²λ)²/((1 − γ²)(1 −
    γ²λ²)) ≤ (1 − γλ)/(1 − γ).
    """
    solution, gamma = problem.solve(lam), problem.mrp.gamma
    K = tdref.sharp_bound(gamma, lam)
    at_most("K", K, (1 - gamma * lam) / (1 - gamma), EXACT * K)
    error, least = math.sqrt(solution.ve_td), math.sqrt(solution.ve_min)
    at_least("√VE", error, least, _rounding(solution, 1))
    at_most("√VE", error, math.sqrt(K) * least, _rounding(solution, K))


@law("bound-is-attained", gamma=discounts(), lam=trace_decays())
def bound_is_attained(gamma: float, lam: float) -> None:
    """No smaller K will do: on a cycle of two states, VE(w_TD) = K·VE_min."""
    _attains(problems.two_cycle(gamma, lam).solve(lam), tdref.sharp_bound(gamma, lam))


@law(
    "worst-rewards",
    problem=on_policy_problems(_MIXING, ["dense", "aggregated"], gamma=discounts()),
    lam=trace_decays(),
)
def worst_rewards(problem: Problem, lam: float) -> None:
    """A chain and its features have a factor F ≤ K with VE(w_TD) ≤ F·VE_min for all rewards, and
    with equality for the worst.
    """
    solution, mrp = problem.solve(lam), problem.mrp
    F, K = tdref.scherrer_factor(solution), tdref.sharp_bound(mrp.gamma, lam)
    at_most("F", F, K, EXACT * K * horizon(solution) * np.linalg.cond(solution.basis.gram))
    limit = math.sqrt(F * solution.ve_min)
    at_most("√VE", math.sqrt(solution.ve_td), limit, _rounding(solution, F))
    worst = tdref.MRP(mrp.P, tdref.worst_rewards(solution), mrp.gamma, mrp.termination, mrp.start)
    _attains(tdref.solve(worst, problem.features, lam), F)


@law("positive-definite", problem=on_policy_problems(), lam=trace_decays())
def positive_definite(problem: Problem, lam: float) -> None:
    """On-policy, A is positive definite: wᵀAw ≥ ‖Xw‖²(1 − γ)/(1 − γλ), and above 0 if γ = 1."""
    solution, gamma = problem.solve(lam), problem.mrp.gamma
    exact = theory(solution)
    error = exact.reduced_error / np.linalg.eigvalsh(solution.basis.gram).min(initial=1.0)
    floor = (1 - gamma) / (1 - gamma * lam) if gamma < 1 else 2 * error
    at_least("The least wᵀAw/‖Xw‖²", exact.least_quadratic_form, floor, error)
    require(solution.stable, "solve calls the problem stable")


@law(
    "tabular-is-exact",
    problem=on_policy_problems(features="tabular") | off_policy_problems(features="tabular"),
    lam=trace_decays(),
)
def tabular_is_exact(problem: Problem, lam: float) -> None:
    """With a weight for each state, the fixed point is the true values wherever μ > 0."""
    solution, mrp = problem.solve(lam), problem.mrp
    v, exact = solution.v_true, theory(solution)
    equal("r + γPv", mrp.r + mrp.gamma * (mrp.P @ v), v, value_rounding(solution))
    tolerance = slack(exact, solution) + value_rounding(solution)
    for w in solution.w_td, fixed_point(exact, solution.A):
        at_most("The distance from the true values", norm(solution, w - v), 0, tolerance)


@law(
    "basis-independence",
    problem=on_policy_problems(features=["dense", "aggregated"])
    | off_policy_problems(features=["dense", "aggregated"]),
    lam=trace_decays(),
    mixing=vectors(6),
    exponent=st.sampled_from([0, 8, -8, 30, -30]),
)
def basis_independence(problem: Problem, lam: float, mixing: Vector, exponent: int) -> None:
    """The fixed point's values depend only on the span of the features: not on mixing them,
    scaling them or adding a dependent one.
    """
    X, d = problem.features, len(problem.w0)
    mixed = X @ (np.eye(d) + np.diag(mixing[: d - 1], 1))
    other = np.column_stack([mixed, X @ mixing[-d:]])
    other[:, 0] *= 2.0**exponent
    first, second = problem.solve(lam), tdref.solve(problem.process, other, lam)
    condition = np.linalg.cond(np.eye(d) + np.diag(mixing[: d - 1], 1))
    tolerance = 2 * condition * slack(theory(first), first)
    at_most("The change in the values", norm(first, first.v_td - second.v_td), 0, tolerance)


def _attains(solution: Solution, factor: float) -> None:
    error, limit = math.sqrt(solution.ve_td), math.sqrt(factor * solution.ve_min)
    equal("√VE", error, limit, _rounding(solution, factor))


def _rounding(solution: Solution, factor: float) -> float:
    """In √VE(w_TD) − √(factor·VE_min)."""
    return slack(theory(solution), solution) + value_rounding(solution) * (1 + math.sqrt(factor))
