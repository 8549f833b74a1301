"""How far rounding alone can carry a right result. docs/checking.md gives the derivation."""

import math

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.models.online import least_squares_terms
from tdcheck.models.tape import Tape
from tdref.arrays import Array

ROUNDINGS = 12  # in one step, besides those of an inner product
DEVIATIONS = 8  # N roundings exceed 8√N of them with probability under 2·exp(−32)


def roundings_per_step(case: Case, domain: Domain) -> int:
    return ROUNDINGS + (0 if domain.has("targets") else case.w.shape[-1])


def accumulated(case: Case, domain: Domain) -> float:
    """How many unit roundoffs a whole case can add up to."""
    each = roundings_per_step(case, domain)
    count = len(case) + each if domain.has("batch") else len(case) * each
    return min(count, DEVIATIONS * math.sqrt(count))


def size_of_terms(case: Case, expected: Array, domain: Domain) -> float:
    """The largest magnitude that is rounded on the way to `expected`."""
    reward = abs(case.reward).max()
    if domain.has("targets"):
        return float(reward + abs(case.x).max() + abs(case.x_next).max() + abs(expected).max())
    if domain.has("nonlinear"):
        return float(1 + abs(case.w).max() + abs(expected).max() + case.alpha * reward)
    weights = np.maximum(np.maximum(abs(case.w), abs(case.w_target)), abs(expected))
    weights = weights.reshape(-1, weights.shape[-1]).max(axis=0)
    features = np.maximum(abs(case.x), abs(case.x_next))
    error = reward + 2 * (features @ weights).max()
    step = 0 if domain.has("least-squares") else case.alpha * case.rho.max() * features.max()
    if domain.has("dutch"):  # its trace holds a term in α‖x‖², which the update cancels
        step *= max(1, case.alpha * np.square(features).sum(axis=1).max())
    return float(weights.max() + step * error)


def least_squares_sizes(tape: Tape, recursive: bool) -> tuple[float, float]:
    """The condition number and the weights at the end or, in a recursion, at their worst."""
    z, difference, reward = least_squares_terms(tape)
    if not len(z):
        return 0.0, 0.0
    ridge = tape.case.ridge * np.eye(len(tape.w))
    terms = z[:, :, None] * difference[:, None, :]
    inverses = abs(np.linalg.inv(ridge + np.cumsum(terms, axis=0))).sum(axis=2).max(axis=1)
    matrices = tape.case.ridge + np.cumsum(abs(terms).sum(axis=2), axis=0).max(axis=1)
    vectors = np.cumsum(abs(z * reward[:, None]), axis=0).max(axis=1)
    if not recursive:
        return float(inverses[-1] * matrices[-1]), float(inverses[-1] * vectors[-1])
    before = np.maximum(inverses, np.append(1 / tape.case.ridge, inverses)[:-1])
    # An early rounding stays in A as ΔA, and moves the last weights by A⁻¹·ΔA·w.
    w = np.linalg.solve(ridge + terms.sum(axis=0), reward @ z)
    weights = max((inverses * vectors).max(), inverses[-1] * matrices[-1] * abs(w).max())
    return float((before * matrices).max()), float(weights)
