"""Comparisons that raise `Violation`. NaN satisfies none of them."""

import numpy as np
from numpy.typing import ArrayLike

from tdcheck.laws.law import Violation

FLOAT64 = 2.0**-53
FLOAT32 = 2.0**-24

EXACT = 2**10 * FLOAT64
"""The relative error allowed to an exact calculation, before its condition number.

A problem has at most 8 states and features, so no sum has more than about 100 terms, and no
quantity passes through more than 10 such sums.
"""


def require(holds: bool, claim: str) -> None:
    if not holds:
        raise Violation(f"It is false that {claim}.")


def equal(what: str, got: ArrayLike, expected: ArrayLike, tolerance: ArrayLike) -> None:
    """|got − expected| ≤ tolerance, in every entry."""
    if not np.all(np.abs(np.subtract(got, expected)) <= np.asarray(tolerance)):
        raise Violation(
            f"{what} is {_text(got)}, not {_text(expected)} (to within {np.max(tolerance):.2g})."
        )


def at_most(what: str, got: float, limit: float, tolerance: float) -> None:
    if not got <= limit + tolerance:
        raise Violation(f"{what} is {got:.9g}, above {limit:.9g} by more than {tolerance:.2g}.")


def at_least(what: str, got: float, limit: float, tolerance: float) -> None:
    if not got >= limit - tolerance:
        raise Violation(f"{what} is {got:.9g}, below {limit:.9g} by more than {tolerance:.2g}.")


def _text(values: ArrayLike) -> str:
    array = np.asarray(values, dtype=np.float64)
    text = np.array2string(array, separator=", ", formatter={"float_kind": "{:.9g}".format})
    return " ".join(text.split())
