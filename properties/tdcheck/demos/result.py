"""What a demonstration returns: its key figures, its data and its picture."""

import math
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tdcheck.demos.drawing import Picture

Basis = Literal[
    "exact",
    "limit",
    "upper bound",
    "expected update",
    "asymptotic",
    "value iteration",
    "learned values",
]


@dataclass(frozen=True)
class KeyFigure:
    """A measurement, infinite if learning diverged, beside what the theory predicts for it.

    `basis` says what kind of prediction that is. Only an "exact" one must agree, to within the
    standard error or rounding, whatever the parameters.
    """

    name: str
    measured: float
    predicted: float | None = None
    basis: Basis | None = None
    standard_error: float | None = None

    def __post_init__(self) -> None:
        for name in ("measured", "predicted"):  # plain numbers, not NumPy's
            if getattr(self, name) is not None:
                object.__setattr__(self, name, float(getattr(self, name)))

    @classmethod
    def mean(
        cls, name: str, runs: ArrayLike, predicted: float | None = None, basis: Basis | None = None
    ) -> Self:
        """The mean of a number from each of some independent runs."""
        samples = np.asarray(runs, dtype=np.float64)
        if not np.isfinite(samples.var()):
            return cls(name, math.inf, predicted, basis)
        error = float(samples.std(ddof=1) / np.sqrt(samples.size)) if samples.size > 1 else None
        return cls(name, float(samples.mean()), predicted, basis, error)

    def cells(self) -> tuple[str, ...]:
        error = "" if self.standard_error is None else f"{self.standard_error:.2g}"
        basis = "" if self.predicted is None else self.basis or ""
        return self.name, _text(self.measured), error, _text(self.predicted), basis


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Print it for the key figures. In a notebook it shows them and the picture."""

    key_figures: Sequence[KeyFigure]
    data: Mapping[str, NDArray[np.generic]]
    figure: Picture
    parameters: Mapping[str, object] = field(default_factory=dict)

    def __getitem__(self, name: str) -> KeyFigure:
        return {each.name: each for each in self.key_figures}[name]

    def __repr__(self) -> str:
        rows: list[tuple[str, ...]] = [("", "measured", "std error", "predicted", "")]
        rows += [each.cells() for each in self.key_figures]
        width = max(len(row[0]) for row in rows)
        return "\n".join(
            "{:<{width}}  {:>11}  {:>9}  {:>11}  {}".format(*row, width=width).rstrip()
            for row in rows
        )

    def _repr_html_(self) -> str:
        png = b64encode(self.figure.encoded("png")).decode()
        return f'<pre>{escape(repr(self))}</pre><img src="data:image/png;base64,{png}">'


def _text(number: float | None) -> str:
    return "" if number is None else f"{number:.5g}" if math.isfinite(number) else "diverged"
