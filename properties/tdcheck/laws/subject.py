"""The code that a central law is held against, and what the theory expects of it."""

import math
from dataclasses import dataclass
from typing import Literal

from tdcheck.laws.comparisons import FLOAT64
from tdcheck.laws.dynamics import Steps, Update
from tdref.arrays import Matrix
from tdref.problems import Problem


@dataclass(frozen=True)
class Subject:
    """One linear step of the code under test, and the inputs that it can take."""

    update: Update
    algorithm: Literal["td0", "residual_gradient"] = "td0"
    roundoff: float = FLOAT64  # the unit roundoff of its arithmetic
    one_hot: bool = False  # it takes only one-hot feature vectors
    gamma: float | None = None  # built-in values, which must be used
    alpha: float | None = None
    terminates: bool = True  # it may be sent terminated steps
    off_policy: bool = False  # ρ may vary

    def fitted(self, problem: Problem) -> tuple[Problem, float]:
        """The problem and a step size with αρ|x|² near 1/4: stable, and well above rounding.

        A built-in α is met by scaling the features instead, where they can be scaled.
        """
        X = problem.features
        size = float(problem.process.outcomes.ratio.max() * (X**2).sum(axis=1).max()) or 1.0
        if self.alpha is None:
            return problem, 2.0 ** math.floor(math.log2(1 / (4 * size)))
        if self.one_hot:
            return problem, self.alpha
        scale = 2.0 ** math.floor(math.log2(1 / (2 * self.alpha * size)) / 2)
        return Problem(problem.process, X * scale, problem.w0 / scale), self.alpha

    def direction(self, steps: Steps) -> Matrix:
        """What the algorithm multiplies αρδ by, on each transition."""
        return steps.x if self.algorithm == "td0" else steps.x - steps.bootstrap
