"""The definitions, in exact arithmetic on arrays of fractions."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np

exact = np.vectorize(Fraction, otypes=[object])


def eye(n):
    return exact(np.eye(n))


def echelon(matrix):
    """The non-zero rows of the reduced row echelon form, and their pivot columns."""
    rows, pivots = matrix.copy(), []
    for column in range(rows.shape[1]):
        top = len(pivots)
        for found in top + np.flatnonzero(rows[top:, column] != 0)[:1]:
            rows[[top, found]] = rows[[found, top]]
            row = rows[top] / rows[top, column]
            rows -= np.outer(rows[:, column], row)
            rows[top] = row
            pivots.append(column)
    return rows[: len(pivots)], pivots


def inverse(matrix):
    return echelon(np.hstack([matrix, eye(len(matrix))]))[0][:, len(matrix) :]


def least_norm(A, b):
    """The shortest solution of Aw = b, or None."""
    rows, pivots = echelon(np.column_stack([A, b]))
    if A.shape[1] in pivots:
        return None
    R = rows[:, :-1]
    return R.T @ inverse(R @ R.T) @ rows[:, -1] if pivots else exact(np.zeros(A.shape[1]))


def stationary(P):
    n = len(P)
    return least_norm(np.vstack([P.T - eye(n), exact(np.ones(n))]), eye(n + 1)[-1])


def is_stable(A):
    """Whether every eigenvalue has a positive real part, by the Routh–Hurwitz criterion."""
    n, coefficients = len(A), [Fraction(1)]
    M = eye(n)
    for k in range(1, n + 1):  # Faddeev–LeVerrier, for the characteristic polynomial of −A
        M = -A @ M
        coefficients.append(-np.trace(M) / k)
        M = M + coefficients[-1] * eye(n)
    upper, lower = coefficients[::2], coefficients[1::2]
    while lower:
        if lower[0] <= 0:
            return False
        rest = zip(upper[1:], [*lower[1:], 0], strict=False)
        upper, lower = lower, [a - upper[0] / lower[0] * b for a, b in rest]
    return True


def solve(P, r, gamma, termination, start, X, lam, mu=None):
    P, r, X, gamma, lam = exact(P), exact(r), exact(X), Fraction(gamma), Fraction(lam)
    n = len(P)
    mu = stationary(P + np.outer(exact(termination), exact(start))) if mu is None else exact(mu)
    v, trace = inverse(eye(n) - gamma * P) @ r, inverse(eye(n) - gamma * lam * P)
    XD, G = X.T * mu, X - gamma * P @ X
    A, b = XD @ trace @ G, XD @ trace @ r
    span = echelon(X[mu > 0])[0]
    return SimpleNamespace(
        mu=mu,
        v_true=v,
        A=A,
        b=b,
        w_td=least_norm(A, b),
        w_best=least_norm(XD @ X, XD @ v),
        w_bellman=least_norm(G.T * mu @ G, G.T * mu @ r),
        emphasis=lam * mu + (1 - lam) * inverse(eye(n) - gamma * P.T) @ mu,
        stable=not len(span) or is_stable(inverse(span @ span.T) @ span @ A @ span.T),
    )
