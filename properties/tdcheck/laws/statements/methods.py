"""Each linear method reaches its own exact solution."""

import math
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

import tdref
from tdcheck.laws.comparisons import EXACT, FLOAT64, at_most, equal, require
from tdcheck.laws.dynamics import Dynamics, iterate
from tdcheck.laws.expectations import episodic_dynamics, every_episode, joint_dynamics
from tdcheck.laws.law import Undecided, law
from tdcheck.laws.limits import (
    fixed_point,
    norm,
    same_dynamics,
    same_values,
    slack,
    theory,
    value_rounding,
)
from tdcheck.laws.statements.problems import INDEPENDENT, WELL_SCALED, small_problems
from tdcheck.strategies import CHAIN_KINDS, on_policy_problems, trace_decays
from tdref import Solution
from tdref.arrays import Vector
from tdref.problems import Problem

ON_POLICY_EPISODES = on_policy_problems("acyclic", WELL_SCALED, n_states=st.integers(2, 4))
EPISODES = small_problems(WELL_SCALED, "acyclic")
ALL_STATES_VISITED = small_problems(INDEPENDENT, [k for k in CHAIN_KINDS if k != "transient"])


@law("monte-carlo-limit", problem=ON_POLICY_EPISODES)
def monte_carlo_limit(problem: Problem) -> None:
    """Gradient Monte Carlo converges to the least value error."""
    solution = problem.solve(lam=1)
    found = episodic_dynamics("gradient_mc", solution)
    w = _reaches(found, solution, solution.w_best)
    error, tolerance = math.sqrt(solution.value_error(w)), slack(found, solution)
    equal("√VE", error, math.sqrt(solution.ve_min), tolerance + value_rounding(solution))


@law("n-step-limit", problem=ON_POLICY_EPISODES, n=st.integers(1, 4))
def n_step_limit(problem: Problem, n: int) -> None:
    """n-step TD converges to TD(0)'s fixed point on the process that takes n steps at a time."""
    solution, mrp = problem.solve(), problem.mrp
    powers = [np.linalg.matrix_power(mrp.gamma * tdref.dense(mrp.P), k) for k in range(n + 1)]
    ends = np.maximum(1 - powers[n].sum(axis=1), 0)
    leaps = tdref.MRP(powers[n], np.sum(powers[:n], axis=0) @ mrp.r, 1, ends)
    wanted = tdref.solve(leaps, problem.features, mu=solution.mu)
    _reaches(episodic_dynamics("n_step_td", solution, n), wanted)


@law("td-lambda-limit", problem=EPISODES, lam=trace_decays())
def td_lambda_limit(problem: Problem, lam: float) -> None:
    """TD(λ) and true online TD(λ) have the fixed point for that λ, which on-policy is stable."""
    solution = problem.solve(lam)
    for algorithm in "td_lambda", "true_online_td":
        _reaches(episodic_dynamics(algorithm, solution), solution)


@law("emphatic-limit", problem=EPISODES, lam=trace_decays())
def emphatic_limit(problem: Problem, lam: float) -> None:
    """Emphatic TD(λ) converges to the fixed point weighted by the emphasis, on-policy or off."""
    solution = problem.solve(lam)
    found = episodic_dynamics("emphatic_td", solution)
    weighted = tdref.emphatic(solution)
    _reaches(replace(found, basis=weighted.basis), weighted)
    require(found.stable, "the expected update is stable")


@law("lstd-limit", problem=EPISODES, lam=trace_decays())
def lstd_limit(problem: Problem, lam: float) -> None:
    """Given each episode in proportion to its probability, LSTD(λ) returns the fixed point."""
    solution, ridge = problem.solve(lam), 2.0**-30
    exact, episodes = theory(solution), every_episode(solution)
    w = tdref.replay(
        "lstd", episodes, 0 * problem.w0, gamma=problem.mrp.gamma, lam=lam, ridge=ridge
    )
    error = slack(replace(exact, A_error=exact.A_error + ridge), solution)
    same_values("LSTD's values", w, solution.w_td, solution, error)


@law("gradient-td-limit", problem=ALL_STATES_VISITED)
def gradient_td_limit(problem: Problem) -> None:
    """GTD2 and TDC descend the projected Bellman error, and converge to TD(0)'s fixed point, where
    it is zero.
    """
    gradient_td_converges(problem)


def gradient_td_converges(problem: Problem) -> None:
    """TDC needs β/α > −λ_min(C⁻¹(A + Aᵀ)/2), with C = XᵀDX. GTD2 takes any ratio."""
    solution, d = problem.solve(), len(problem.w0)
    exact, A, C = theory(solution), solution.A, problem.solve(lam=1).A
    error, condition = slack(exact, solution), np.linalg.cond(C)
    beta = 1 + 2 * max(0.0, -exact.least_quadratic_form)
    for algorithm in "gtd2", "tdc":
        G, g = joint_dynamics(algorithm, solution, beta)
        size = max(1.0, float(np.linalg.norm(G)))
        # With h at rest the update is −½∇PBE = AᵀC⁻¹(b − Aw).
        descent = G[:d, :d] - G[:d, d:] @ np.linalg.solve(G[d:, d:], G[d:, :d])
        tolerance = EXACT * condition * size * (1 + np.linalg.norm(np.linalg.solve(C, A))) ** 2
        equal(f"{algorithm}'s A, with h at rest,", descent, A.T @ np.linalg.solve(C, A), tolerance)

        # An eigenvalue moves by up to the root of a perturbation.
        slowest, blur = np.linalg.eigvals(G).real.min(), math.sqrt(FLOAT64) * size
        require(slowest > -blur, f"{algorithm}'s expected update is stable")
        if slowest < blur:
            raise Undecided
        both, rounding = iterate(G, g, np.append(problem.w0, np.zeros(d)))
        rounding += EXACT * size / np.linalg.norm(G, -2) * (1 + np.linalg.norm(both))
        error += rounding * norm(solution, np.abs(problem.features).sum(axis=1))
        same_values(f"{algorithm}'s limit", both[:d], solution.w_td, solution, error)
        residual = math.sqrt(solution.projected_bellman_error(both[:d]))
        stretch = np.linalg.norm(np.linalg.solve(C, A), 2) * math.sqrt(condition)
        at_most("√PBE at the limit", residual, 0, stretch * error + value_rounding(solution))


def _reaches(found: Dynamics, solution: Solution, limit: Vector | None = None) -> Vector:
    """The update is the solution's b − Aw and rests at `limit`, by default its fixed point."""
    same_dynamics(found, solution.A, solution.b, solution)
    w, error = fixed_point(found, solution.A), slack(found, solution)
    same_values("The limit's values", w, solution.w_td if limit is None else limit, solution, error)
    if solution.on_policy:
        require(found.stable, "the expected update is stable")
    return w
