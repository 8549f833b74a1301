"""Dense solves that never subtract: blocked Grassmann–Taksar–Heyman elimination.

The matrix I − γP is held as its off-diagonal part and its row sums, the chance of `leaving` the
chain. Each pivot is then a sum of probabilities instead of one minus a probability, so tiny
results keep their relative accuracy however slowly the chain mixes.
"""

from contextlib import suppress

import numpy as np

from tdref.arrays import Array, Matrix, Vector

_BLOCK = 34  # the most states given to LAPACK at once
_LONGEST_STAY = 128
_ROUNDING = 16 * float(np.finfo(np.float64).eps)


class Elimination:
    """The block LU factors of I − discount·P, whose rows sum to `leaving`.

    Blocks have `size` states. LAPACK does subtract, which multiplies its error by the expected
    moves within a block, so it gets only blocks where those are at most `stay`. Errors add up
    over the blocks, so by default a longer chain allows less.
    """

    def __init__(
        self, P: Matrix, leaving: Vector, discount: float = 1.0, size: int = 0, stay: float = 0
    ) -> None:
        n = len(leaving)
        size = size or _BLOCK * min(1 + n // 250, 8)
        stay = stay or min(max(16, 12_800 / n), _LONGEST_STAY)
        self._blocks = [(a, min(a + size, n)) for a in range(0, n, size)]
        work = np.empty((n, n + 1))
        np.multiply(P, discount, out=work[:, :n])
        work[:, n] = leaving
        for a, b in self._blocks:
            if a:  # add the paths through the states already eliminated
                work[a:b, a:] += work[a:b, :a] @ work[:a, a:]
                work[b:, a:b] += work[b:, :a] @ work[:a, a:b]
            work[a:b, a:b] = _visits(work[a:b, a:b], work[a:b, b:].sum(axis=1), stay)
            work[a:b, b:] = work[a:b, a:b] @ work[a:b, b:]
        self._factors = work[:, :n]

    def solve(self, right: Array) -> Array:
        """(I − γP)⁻¹·right."""
        F, x = self._factors, right.copy()
        for a, b in self._blocks:
            x[a:b] = F[a:b, a:b] @ (x[a:b] + F[a:b, :a] @ x[:a])
        for a, b in self._blocks[-2::-1]:
            x[a:b] += F[a:b, b:] @ x[b:]
        return x

    def solve_transposed(self, right: Vector) -> Vector:
        """(I − γPᵀ)⁻¹·right."""
        F, x = self._factors, right.copy()
        for a, b in self._blocks[1:]:
            x[a:b] += x[:a] @ F[:a, a:b]
        for a, b in self._blocks[::-1]:
            x[a:b] = (x[a:b] + x[b:] @ F[b:, a:b]) @ F[a:b, a:b]
        return x


def by_lapack(P: Matrix, leaving: Vector, discount: float, right: Vector) -> Vector | None:
    """(I − discount·P)⁻¹·right in one call, if the horizon is short and each equation is met."""
    n = len(leaving)
    if leaving.min() * _LONGEST_STAY < 1:
        return None
    system = -discount * P
    system.flat[:: n + 1] += 1
    x = np.linalg.solve(system, right).astype(np.float64, copy=False)
    terms = abs(right) + abs(x) + P @ abs(x)
    return x if (abs(system @ x - right) <= _ROUNDING * terms).all() else None


def _visits(P: Matrix, leaving: Vector, stay: float) -> Matrix:
    """(I − P)⁻¹ for one block: by LAPACK where that is accurate, otherwise by halves."""
    n = len(leaving)
    if n == 1:
        return 1 / leaving[:, None]
    if n <= _BLOCK:
        system = -P
        system.flat[:: n + 1] = 0
        system.flat[:: n + 1] = moving = leaving - system.sum(axis=1)
        with suppress(np.linalg.LinAlgError):
            # The transpose is dominant by columns, so no rows are exchanged and signs are kept.
            visits: Matrix = np.linalg.inv(system.T).T.astype(np.float64, copy=False)
            if visits.min() >= 0 and (visits @ moving).max() <= stay:
                return visits / (visits @ leaving)[:, None]  # every path leaves exactly once
    return Elimination(P, leaving, size=_BLOCK if n > _BLOCK else (n + 1) // 2, stay=stay).solve(
        np.eye(n)
    )
