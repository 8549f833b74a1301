"""A user's own value function, differentiated numerically."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from tdcheck import differences
from tdcheck.errors import UsageError
from tdcheck.readings import FLOAT32, FLOAT64, as_array
from tdref.arrays import Vector

MOST_REMEMBERED = 4096


@dataclass(frozen=True)
class NumericValue:
    """An approximator. Once `shaken`, it errs at random by as much as it may err by rounding."""

    function: Callable[[Any, Any], Any]
    roundoff: float = FLOAT64
    noise: Callable[[Any], Any] | None = None
    kinks: Counter[str] = field(default_factory=Counter)  # "met" counts gradients asked for at one
    remembered: dict[bytes, tuple[Vector, Vector]] = field(default_factory=dict)

    @classmethod
    def of(cls, function: Callable[[Any, Any], Any], n_weights: int, n_inputs: int) -> Self:
        """Finds the precision inside `function`: in float32, a tiny nudge changes nothing."""
        plain, rng = cls(function), np.random.default_rng(0)
        points = [(rng.normal(size=n_weights), rng.normal(size=n_inputs)) for _ in range(8)]
        nudged = [(plain.value(w, x), plain.value(w * (1 + 2.0**-36), x)) for w, x in points]
        if not np.isfinite(nudged).all():
            raise UsageError("value= returned NaN or infinity for ordinary weights and inputs.")
        in_float32 = sum(bool(a and (a == b or a == float(np.float32(a)))) for a, b in nudged) >= 3
        return cls(function, FLOAT32 if in_float32 else FLOAT64)

    @property
    def relative_error(self) -> float:
        """Of a gradient: the roundings in a value, over a step of about ∛roundoff."""
        return float(differences.ROUNDINGS * self.roundoff / np.cbrt(self.roundoff))

    def shaken(self, rng: np.random.Generator, by: float) -> Self:
        return replace(self, noise=lambda error: by * error * rng.normal(size=np.shape(error)))

    def value(self, w: Vector, x: Vector) -> float:
        try:
            value = float(as_array(self.function(w.copy(), x.copy())).item())
        except (Exception, SystemExit) as error:
            raise UsageError(
                f"value= must return one number for w of length {len(w)} and x of length "
                f"{len(x)}, both NumPy arrays. It gave {type(error).__name__}: {error}"
            ) from error
        if self.noise:
            value += float(self.noise(self.roundoff * (1 + abs(value) + abs(w).max())))
        return value

    def gradient(self, w: Vector, x: Vector) -> Vector:
        key = w.tobytes() + x.tobytes()
        if key not in self.remembered:
            if len(self.remembered) > MOST_REMEMBERED:
                self.remembered.clear()
            still = replace(self, noise=None)
            self.remembered[key] = differences.gradient(
                lambda moved: still.value(moved, x), w, self.roundoff
            )
        gradient, error = self.remembered[key]
        self.kinks["met"] += int(error.max() > np.cbrt(self.roundoff) * (1 + abs(gradient).max()))
        return gradient + self.noise(error) if self.noise else gradient
