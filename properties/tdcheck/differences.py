"""Gradients by finite differences, each coordinate with a bound on its error."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tdref.arrays import Vector

ROUNDINGS = 4  # in one value of f, each the size of the sum of its terms' magnitudes
REFINEMENT = 8  # each retry divides the step by this
RETRIES = 5


class _Stencil(NamedTuple):
    """What f at w + {−2, −1, 0, 1, 2}·step, along one axis, says about the slope."""

    step: float
    slope: float
    roughness: float
    height: float

    def rounding(self, roundoff: float, terms: float) -> float:
        # The five-point formula's coefficients have magnitudes that sum to 3/2.
        return 1.5 * ROUNDINGS * roundoff * (self.height + terms) / self.step

    def error(self, roundoff: float, terms: float) -> float:
        return self.roughness + self.rounding(roundoff, terms)


def gradient(f: Callable[[Vector], float], w: Vector, roundoff: float) -> tuple[Vector, Vector]:
    """∇f(w) and a bound on each coordinate's error, from about four values of f for each weight.

    `roundoff` is the unit roundoff of the arithmetic inside f, whose intermediate results are
    taken to be no larger than 1 + |f| + Σ|wᵢ·∂f/∂wᵢ|. At a kink the bound covers both
    one-sided slopes. It is infinite where f is not finite near w.
    """
    if not 0 < roundoff < 1:
        raise ValueError(f"roundoff is {roundoff}; pass 2**-53 for float64 or 2**-24 for float32.")
    w = np.asarray(w, dtype=np.float64)
    centre = float(f(w.copy()))

    def stencil(i: int, step: float) -> _Stencil:
        def at(offset: int) -> float:
            moved = w.copy()
            moved[i] += offset * step
            return float(f(moved))

        values = at(-2), at(-1), centre, at(1), at(2)
        if not all(map(math.isfinite, values)):
            return _Stencil(step, 0.0, math.inf, 0.0)
        far_left, left, _, right, far_right = (value - centre for value in values)
        slope = (8 * (right - left) - (far_right - far_left)) / (12 * step)
        third = far_right - far_left - 2 * (right - left)
        fourth = far_right + far_left - 4 * (right + left)
        # A kink anywhere in the stencil moves the slope by at most half of this.
        roughness = (abs(third) + abs(fourth)) / (2 * step)
        return _Stencil(step, slope, roughness, max(map(abs, values)))

    # Rounding grows as 1/h and roughness as h², so h ≈ ∛roundoff. A power of two adds exactly.
    steps = 2.0 ** np.round(np.log2(np.cbrt(8 * roundoff) * np.maximum(1, np.abs(w))))
    best = [stencil(i, float(step)) for i, step in enumerate(steps)]

    def size_of_terms() -> float:
        return 1 + float(np.abs([each.slope for each in best]) @ np.abs(w))

    terms = size_of_terms()
    for i, latest in enumerate(best):
        for _ in range(RETRIES):
            if latest.roughness <= REFINEMENT * latest.rounding(roundoff, terms):
                break
            latest = stencil(i, latest.step / REFINEMENT)
            old, new = best[i].error(roundoff, terms), latest.error(roundoff, terms)
            # If the two contradict each other, the wider stencil stepped over a feature of f.
            if new < old or abs(latest.slope - best[i].slope) > old + new:
                best[i] = latest
    terms = size_of_terms()
    return (
        np.array([each.slope for each in best]),
        np.array([each.error(roundoff, terms) for each in best]),
    )
