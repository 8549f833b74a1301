"""When semi-gradient TD diverges, and what cures it."""

import math

import numpy as np
from hypothesis import strategies as st

import tdref
from tdcheck.laws.comparisons import EXACT, FLOAT64, at_least, at_most, equal, require
from tdcheck.laws.dynamics import Dynamics, Steps, recover
from tdcheck.laws.law import law
from tdcheck.laws.limits import theory
from tdcheck.laws.statements.methods import gradient_td_converges
from tdcheck.strategies import discounts, divergent_problems, trace_decays
from tdref import Process, problems
from tdref.arrays import Matrix
from tdref.problems import Problem

DIVERGENT = divergent_problems(n_states=st.integers(2, 4))


@law("triad-diverges", problem=DIVERGENT)
def triad_diverges(problem: Problem) -> None:
    """With approximation, bootstrapping and off-policy data together, on problems built for it,
    TD(0)'s expected update grows without bound at every step size.
    """
    found, d = _td0(problem.process, problem.features), len(problem.w0)
    require(not found.stable and not problem.solve().stable, "the expected update is unstable")
    # Some eigenvalue has Re λ ≤ trace/d < 0, so |1 − αλ| ≥ 1 − α·trace/d.
    mean = float(found.A.trace() + found.A_error.trace()) / d
    at_most("The mean eigenvalue of A", mean, 0, 0)
    for alpha in 1, 2.0**-5, 2.0**-10:
        steps = math.ceil(math.log(2e6) / math.log1p(-alpha * mean))
        with np.errstate(all="ignore"):
            growth = np.linalg.norm(np.linalg.matrix_power(np.eye(d) - alpha * found.A, steps))
        require(not growth < 1e6, f"{steps} steps of size {alpha} magnify the weights 10⁶ times")


@law("triad-needs-all-three", problem=DIVERGENT)
def triad_needs_all_three(problem: Problem) -> None:
    """The same problems are stable with a table, with Monte Carlo targets, or on-policy."""
    table = np.eye(problem.mrp.n_states)
    require(_td0(problem.process, table).stable, "off-policy TD(0) is stable with a table")
    require(theory(problem.solve(lam=1)).stable, "off-policy TD(1) is stable")
    require(_td0(problem.mrp, problem.features).stable, "TD(0) is stable on the target policy")


@law("triad-remedies", problem=DIVERGENT, lam=trace_decays())
def triad_remedies(problem: Problem, lam: float) -> None:
    """On the same problems GTD2, TDC and emphatic TD(λ) are stable in expectation."""
    weighted = theory(tdref.emphatic(problem.solve(lam)))
    at_least("The least wᵀAw/‖Xw‖² of emphatic TD", weighted.least_quadratic_form, 0, 0)
    gradient_td_converges(problem)


@law(
    "spiral-diverges",
    gamma=discounts(zero=False),
    fraction=st.sampled_from([0.5, 0.125, 0.875, 1.125, 1.5]),
    theta=st.integers(-6, 6),
)
def spiral_diverges(gamma: float, fraction: float, theta: int) -> None:
    """On-policy, on the spiral, nonlinear TD(0) moves θ by exp(2εθ)(3γ − ε(8 − 2γ))/16 in
    expectation, so its error grows without bound if and only if ε < 3γ/(8 − 2γ).

    `fraction` is ε over that threshold.
    """
    epsilon = fraction * 3 * gamma / (8 - 2 * gamma)
    problem = problems.spiral(gamma, epsilon)
    steps, v = Steps.of(tdref.solve(problem.process, problem.features)), problem.approximator
    w, alpha = np.array([float(theta)]), math.exp(-2 * epsilon * theta) / 4
    moved = steps.share @ [tdref.td0(w, step, alpha, gamma, v) for step in steps.transitions]
    drift = (3 * gamma - epsilon * (8 - 2 * gamma)) / 64
    equal("The expected step", moved - w, drift, EXACT * (1 + abs(theta)))
    before, after = (sum(v.value(at, x) ** 2 for x in problem.features) for at in (w, moved))
    equal("The growth of the error", after / before, math.exp(2 * epsilon * drift), EXACT * 8)
    require((after > before) == (fraction < 1), "the error grows just if ε is below the threshold")


def _td0(process: Process, features: Matrix) -> Dynamics:
    return recover(tdref.td0, process, features, 2.0**-4, FLOAT64)
