"""Writing an update as a sum of named terms, by least squares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from tdref.arrays import Array

Term = tuple[str, str, str]  # a factor such as γ, a scalar such as v(s′), and a vector


@dataclass(frozen=True)
class Sample:
    """The values, in one case, of everything that a formula can be made of."""

    factors: Mapping[str, float]
    scalars: Mapping[str, float]
    vectors: Mapping[str, Array]
    decays: Mapping[str, Array]  # vectors that take no scalar: weight decay

    def terms(self) -> dict[Term, Array]:
        made = {
            (factor, scalar, vector): self.factors[factor]
            * self.scalars[scalar]
            * self.vectors[vector]
            for vector, scalar, factor in product(self.vectors, self.scalars, self.factors)
        }
        return made | {("", "", name): vector for name, vector in self.decays.items()}


class Regression:
    def __init__(self, samples: Sequence[Sample]) -> None:
        rows = [sample.terms() for sample in samples]
        table = np.concatenate([np.array([v.ravel() for v in row.values()]).T for row in rows])
        # Leave out each term that earlier ones already span, so that the fit is unique.
        norms = np.linalg.norm(table, axis=0)
        basis, kept = np.zeros((len(table), 0)), []
        for index, column in enumerate(table.T):
            for _ in range(2):
                column = column - basis @ (basis.T @ column)
            if (left := np.linalg.norm(column)) > 1e-7 * norms[index]:
                basis = np.column_stack([basis, column / left])
                kept.append(index)
        self.terms = [list(rows[0])[index] for index in kept]
        self.table = table[:, kept]

    def fit(self, responses: Sequence[Array], noise: float) -> dict[Term, float] | None:
        """The fewest terms, with the roundest coefficients, that leave no more than `noise`."""
        y = np.concatenate([response.ravel() for response in responses])
        if not np.isfinite(y).all():
            return None
        full = np.linalg.lstsq(self.table, y)[0]
        for smallest in (1e-1, 1e-2, 1e-3, 1e-5, 1e-8):
            used = np.flatnonzero(abs(full) > smallest)
            exact = np.linalg.lstsq(self.table[:, used], y)[0]
            for digits in (1, 2, 3, 4, 6, 9, 15):
                rounded = np.array([float(f"{c:.{digits}g}") for c in exact])
                if abs(self.table[:, used] @ rounded - y).max() <= noise:
                    return {self.terms[i]: c for i, c in zip(used, rounded.tolist(), strict=True)}
        return None


def written(coefficients: Mapping[Term, float]) -> str:
    """For example, w += α·(r + γ·v(s′) − v(s))·x."""
    pieces = []
    for vector, group in groupby(coefficients.items(), key=lambda item: item[0][2]):
        terms = sorted(group, key=lambda item: item[1] < 0)
        if not terms[0][0][1]:
            pieces.append((terms[0][1], vector))
            continue
        ratio = (
            "ρ·"
            if all(factor.endswith("ρ") and "/" not in factor for (factor, _, _), _ in terms)
            else ""
        )
        inner = [
            (c, "·".join(filter(None, (f.removesuffix(ratio[:1]), s)))) for (f, s, _), c in terms
        ]
        pieces.append((1.0, f"α·{ratio}({signed_sum(inner)})·{vector}"))
    return f"w += {signed_sum(pieces)}"


def signed_sum(terms: Sequence[tuple[float, str]], digits: int = 9) -> str:
    text = ""
    for coefficient, name in terms:
        size = f"{abs(coefficient):.{digits}g}"
        sign = (" − " if coefficient < 0 else " + ") if text else "−" if coefficient < 0 else ""
        text += sign + (name if size == "1" else f"{size}·{name}")
    return text or "0"
