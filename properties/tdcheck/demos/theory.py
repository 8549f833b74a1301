"""Predictions and measurements that several demonstrations share."""

from collections.abc import Callable
from typing import Literal

import numpy as np

import tdref
from tdref.arrays import Array, Indices, Matrix, Vector
from tdref.problems import Problem

Rule = Literal["td0", "residual_gradient"]
Update = Callable[[Vector, tdref.Transition, float, float, tdref.Approximator], Vector]


def triangle(gamma: float) -> Problem:
    """Three states in a ring and two features: few enough to draw, too few to be exact."""
    P = 0.1 * np.eye(3) + 0.9 * np.roll(np.eye(3), 1, axis=1)
    return Problem(tdref.MRP(P, [2, -3, 3], gamma), [[1, 0], [-1, 2], [2, 2]])


def stride(total: int, records: int) -> int:
    return max(total // records, 1)


def record_times(total: int, every: int) -> Indices:
    """Those at which `simulate` keeps the weights."""
    return np.append(np.arange(0, total, every), total)


def history(run: tdref.Run) -> tuple[Indices, Array]:
    """The times, and the weights as (runs, times, d), of a run that kept them."""
    assert run.times is not None
    assert run.history is not None
    return run.times, run.history


def value_errors(solution: tdref.Solution, weights: Array) -> Array:
    """VE of each of any stack of weight vectors, and infinity where they overflowed."""
    away, X = weights - solution.w_best, np.asarray(solution.features)
    excess = ((away @ ((X.T * solution.mu) @ X)) * away).sum(axis=-1)
    return np.where(np.isfinite(excess), solution.ve_min + np.maximum(excess, 0), np.inf)


def expected_path(A: Matrix, b: Vector, w0: Vector, times: Indices) -> Matrix:
    """Where w ← w + b − Aw is after each number of steps. A and b include the step size."""
    step = np.eye(len(b) + 1)
    step[:-1] += np.column_stack([-A, b])
    return np.array([np.linalg.matrix_power(step, t)[:-1] @ np.append(w0, 1) for t in times])


def mean_step(update: Update, problem: Problem, w: Vector) -> Vector:
    """What one of the reference's updates does on average, for α = 1, by trying every step."""
    mrp, X = problem.mrp, problem.features
    steps, total = mrp.outcomes, np.zeros(len(w))
    for i, (state, successor) in enumerate(zip(steps.state, steps.successor, strict=True)):
        step = tdref.Transition(X[state], steps.reward[i], X[successor], steps.terminated[i])
        change = update(w, step, 1.0, mrp.gamma, problem.approximator) - w
        total += mrp.mu[state] * steps.probability[i] * change
    return total


def moments(problem: Problem, alpha: float, steps: int, rule: Rule = "td0") -> tdref.Moments:
    """The weights' exact mean and covariance after so many steps; infinite if they overflow."""
    try:
        return tdref.weight_moments(
            rule, problem.process, problem.features, alpha=alpha, steps=steps, w0=problem.w0
        )
    except OverflowError:
        d = len(problem.w0)
        return tdref.Moments(np.full(d, np.inf), np.full((d, d), np.inf))


def mean_value_error(solution: tdref.Solution, weights: tdref.Moments) -> float:
    """E[VE]: that of the mean weights, plus the variance of the values."""
    X = np.asarray(solution.features)
    variance = solution.mu @ ((X @ weights.covariance) * X).sum(axis=1)
    return float(value_errors(solution, weights.mean) + variance)
