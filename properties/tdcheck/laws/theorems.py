"""The three central theorems, each a function of a subject and a problem."""

import math

import numpy as np

import tdref
from tdcheck.differences import gradient
from tdcheck.laws.comparisons import EXACT, at_least, at_most, equal, require
from tdcheck.laws.dynamics import Dynamics, Steps, generic_weights, recover, unit_weights
from tdcheck.laws.limits import (
    fixed_point,
    norm,
    same_dynamics,
    same_values,
    slack,
    theory_errors,
    value_rounding,
)
from tdcheck.laws.sampled import stays_near_its_mean
from tdcheck.laws.subject import Subject
from tdref import Solution
from tdref.arrays import Matrix, Vector
from tdref.problems import Problem


def converges(subject: Subject, problem: Problem, seed: int) -> None:
    """The update goes to its algorithm's fixed point: exactly, in expectation and when sampled."""
    problem, alpha = subject.fitted(problem)
    solution, found = _recovered(subject, problem, alpha)
    A, b = _expected(subject, solution)
    same_dynamics(found, A, b, solution)
    w, error = fixed_point(found, A), slack(found, solution)
    semi = subject.algorithm == "td0"
    limit = solution.w_td if semi else tdref.least_td_error(solution)
    same_values("The fixed point's values", w, limit, solution, error)

    if solution.on_policy or not semi:
        require(found.stable, "the expected update is stable")
        end, rounding = found.settle(problem.w0)
        limit = (
            solution.limit_from(problem.w0) if semi else tdref.least_td_error(solution, problem.w0)
        )
        error += norm(solution, np.abs(problem.features) @ rounding)
        same_values("The limit of the expected update", end, limit, solution, error)

    stays_near_its_mean(subject, problem, alpha, seed)


def error_bound(subject: Subject, problem: Problem) -> None:
    """VE_min + PBE(w_best)/(1 + γ)² ≤ VE(w_TD) ≤ VE_min/(1 − γ²) ≤ VE_min/(1 − γ).

    Roots are compared, because rounding moves values, not their squares.
    """
    solution, found = _recovered(subject, *subject.fitted(problem))
    gamma, least = solution.mrp.gamma, math.sqrt(solution.ve_min)
    error = math.sqrt(solution.value_error(fixed_point(found, solution.A)))
    rounding = value_rounding(solution)
    for name, factor in ("1 − γ", 1 / (1 - gamma)), ("1 − γ²", 1 / (1 - gamma**2)):
        tolerance = slack(found, solution) + rounding * (1 + math.sqrt(factor))
        at_most(f"√VE, bounded by √(VE_min/({name})),", error, least * math.sqrt(factor), tolerance)
    floor = math.hypot(least, _least_distance(solution, solution.w_best))
    at_least("√VE, which TD cannot bring down to the best,", error, floor, tolerance + rounding)


def not_gradient(subject: Subject, problem: Problem) -> None:
    """TD steps αγδx′ away from the gradient, settles elsewhere, and has an asymmetric A.

    Residual gradient is the mirror image: its step is the gradient, and its A is symmetric.
    """
    problem, alpha = subject.fitted(problem)
    solution, found = _recovered(subject, problem, alpha)
    steps, semi = Steps.of(solution), subject.algorithm == "td0"

    w = generic_weights(unit_weights(problem.features))
    moves, roundings = (
        steps.moves(subject.update, w, alpha),
        steps.rounding(w, alpha, subject.roundoff),
    )
    for i, (move, rounding) in enumerate(zip(moves, roundings, strict=True)):
        delta, slope, error = _descent(steps, i, w)
        gap = alpha * delta * steps.bootstrap[i] * semi
        what = f"At w = {w.tolist()}, on outcome {i}, the step less the true gradient's"
        equal(what, move + alpha * slope, gap, rounding + alpha * error)

    flow = steps.x.T @ (steps.share[:, None] * steps.bootstrap) * semi
    error = found.A_error + theory_errors(solution)[0]
    equal("The circulation A − Aᵀ", found.A - found.A.T, flow.T - flow, error + error.T)

    least = tdref.least_td_error(solution)
    own = fixed_point(found, _expected(subject, solution)[0])
    distance = norm(solution, solution.values(own - (least if semi else solution.w_td)))
    at_least(
        "The distance between the two methods' limits",
        distance,
        _least_distance(solution, least),
        slack(found, solution) + value_rounding(solution),
    )


def _recovered(subject: Subject, problem: Problem, alpha: float) -> tuple[Solution, Dynamics]:
    found = recover(subject.update, problem.process, problem.features, alpha, subject.roundoff)
    return problem.solve(), found


def _expected(subject: Subject, solution: Solution) -> tuple[Matrix, Vector]:
    """The A and b of the subject's algorithm."""
    if subject.algorithm == "td0":
        return solution.A, solution.b
    steps = Steps.of(solution)
    difference = steps.x - steps.bootstrap
    weighted = steps.share * steps.rho * difference.T
    return weighted @ difference, weighted @ steps.reward


def _least_distance(solution: Solution, w: Vector) -> float:
    """‖Xw − Xw_TD‖ ≥ √PBE(w)/(1 + γ), because √PBE(w) = ‖Π(I − γP)X(w − w_TD)‖ on-policy."""
    return math.sqrt(solution.projected_bellman_error(w)) / (1 + solution.mrp.gamma)


def _descent(steps: Steps, i: int, w: Vector) -> tuple[float, Vector, Vector]:
    """δ on transition i, and the gradient of ½δ² by finite differences, with its error."""
    unit, difference = unit_weights(steps.x), steps.x[i] - steps.bootstrap[i]

    def delta(w: Vector) -> float:
        return float(steps.reward[i] - difference @ w)

    slope, error = gradient(lambda c: delta(c * unit) ** 2 / 2, w / unit, EXACT / 16)
    return delta(w), slope / unit, error / unit
