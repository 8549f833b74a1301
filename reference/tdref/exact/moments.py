"""The exact mean and covariance of the weights after N sampled steps of constant size.

With z = (w, 1), a step is linear: z ← Gz, where G = I − αρ·u·gᵀ, g = (x − γx′, −R) and u is the
rule's direction. So S(s) = E[zzᵀ; the state is s] obeys S′(s′) = Σ P(s, s′)·G·S(s)·Gᵀ.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import count, step_size
from tdref.arrays import Array, Indices, Matrix, Vector
from tdref.exact.basis import feature_matrix
from tdref.exact.limits import step_features
from tdref.processes import Process, validation
from tdref.processes.matrices import MatrixLike, totals

MAX_WORK = 1e10
"""The most element-wise operations that `weight_moments` will undertake: a minute or two."""

_MAX_OPERATOR = 3000  # rows of the largest recursion that is written out as a matrix


@dataclass(frozen=True, eq=False)
class Moments:
    """Of the weights across runs. Chebyshev gives Pr(|w − mean| ≥ k·sigma) ≤ 1/k²."""

    mean: Vector
    covariance: Matrix

    @property
    def sigma(self) -> float:
        """√E|w − mean|²."""
        return float(np.sqrt(np.maximum(self.covariance.trace(), 0.0)))


def weight_moments(
    algorithm: Literal["td0", "residual_gradient"],
    process: Process,
    features: MatrixLike,
    *,
    alpha: float,
    steps: int,
    w0: ArrayLike | None = None,
    mu: ArrayLike | None = None,
) -> Moments:
    """The moments of w after `steps` updates from w0 (default 0).

    The run begins in `process.start`, and again after each termination. Given `mu`, each step's
    state is instead drawn from it independently. Raises OverflowError if the moments diverge
    beyond float64.
    """
    if algorithm not in ("td0", "residual_gradient"):
        raise ValueError(
            f"algorithm is {algorithm!r}. Exact moments exist for 'td0' and 'residual_gradient'."
        )
    alpha, steps = step_size("alpha", alpha), count("steps", steps, least=0)
    outcomes, n = process.outcomes, process.n_states
    x, difference = step_features(outcomes, feature_matrix(features, n), process.gamma)
    d = x.shape[1]
    first = np.zeros(d) if w0 is None else validation.real_array("w0", w0, (d,))
    direction = alpha * outcomes.ratio[:, None] * (x if algorithm == "td0" else difference)
    source, target, chance = outcomes.state, outcomes.successor, outcomes.probability
    start = process.start
    if mu is not None:  # one state, to which every step returns
        chance = chance * validation.distribution("mu", mu, n)[source]
        source, target, start = np.zeros_like(source), np.zeros_like(source), np.ones(1)

    def about(centre: Vector) -> Moments:
        u = np.column_stack([direction, np.zeros(len(x))])
        g = np.column_stack([difference, difference @ centre - outcomes.reward])
        z = np.append(first - centre, 1.0)
        recursion = _Recursion(source, target, chance, start, u, g)
        with np.errstate(over="ignore", invalid="ignore"):
            S = recursion.run(start[:, None, None] * np.outer(z, z), steps).sum(axis=0)
        if not np.isfinite(S).all():
            raise OverflowError(
                f"with alpha={alpha:g} the weights' moments diverge beyond float64 within "
                f"{steps:,} steps. Use a smaller alpha or fewer steps, on a stable problem."
            )
        S /= S[d, d]
        return Moments(centre + S[d, :d], S[:d, :d] - np.outer(S[d, :d], S[d, :d]))

    moments = about(np.zeros(d))
    size = np.linalg.norm(moments.mean)
    if moments.sigma >= 1e-2 * size:
        return moments
    # Centring on the mean undoes the cancellation, unless the weights diverge: then the start's
    # distance from it is magnified, and the result strays beyond the first one's rounding.
    with suppress(OverflowError):
        centred = about(moments.mean)
        if abs(centred.covariance - moments.covariance).max() <= 1e-10 * size**2:
            return centred
    return moments


@dataclass(frozen=True, eq=False)
class _Recursion:
    """For each outcome: its states, its probability, and u and g with G = I − u·gᵀ."""

    source: Indices
    target: Indices
    chance: Vector
    start: Vector
    u: Matrix
    g: Matrix

    def run(self, S: Array, steps: int) -> Array:
        """Step by step, or by squaring the recursion's matrix: whichever is less work."""
        n, m, _ = S.shape
        size, one_step = n * m * (m + 1) // 2, len(self.chance) * m * m
        by_steps = steps * (one_step + 2000)
        by_squaring = one_step * m * m / 4 + size**3 * np.log2(steps + 1) / 200
        squaring = size <= _MAX_OPERATOR and by_squaring < by_steps
        if (by_squaring if squaring else by_steps) > MAX_WORK:
            raise ValueError(
                f"exact moments over {steps:,} steps with {len(self.chance):,} outcomes and "
                f"{m - 1} features are too much work. Use fewer steps, states or features."
            )
        G = np.eye(m) - self.u[:, :, None] * self.g[:, None, :]
        if squaring:
            return self._by_squaring(G, S, steps)
        weighted, transposed = self.chance[:, None, None] * G, G.transpose(0, 2, 1).copy()
        slots = ((self.target[:, None] % (n + 1)) * m * m + np.arange(m * m)).ravel()
        for _ in range(steps):
            moved = weighted @ S[self.source] @ transposed
            S = self._restart(totals(slots, moved.ravel(), S.size + m * m).reshape(-1, m, m))
        return S

    def _by_squaring(self, G: Array, S: Array, steps: int) -> Array:
        """Each S(s) is symmetric, so only its upper triangle is carried."""
        i, j = np.triu_indices(S.shape[1])
        n, t = len(S), len(i)
        blocks = np.zeros((n + 1, n, t, t))
        for rows in np.array_split(np.arange(len(G)), 1 + len(G) * t * t // 2**22):
            Gi, Gj = self.chance[rows, None, None] * G[rows][:, i], G[rows][:, j]
            block = Gi[..., i] * Gj[..., j] + (i != j) * Gi[..., j] * Gj[..., i]
            np.add.at(blocks, (self.target[rows], self.source[rows]), block)
        operator = self._restart(blocks).transpose(0, 2, 1, 3).reshape(n * t, n * t)
        packed = S[:, i, j].ravel()
        while steps > 1 + n * t // 4:
            if steps % 2:
                packed = operator @ packed
            operator, steps = operator @ operator, steps // 2
        for _ in range(steps):
            packed = operator @ packed
        result = np.empty_like(S)
        result[:, i, j] = result[:, j, i] = packed.reshape(n, t)
        return result

    def _restart(self, arrived: Array) -> Array:
        """Share what arrived at the end, the last entry, among the first states."""
        restarted: Array = arrived[:-1] + np.multiply.outer(self.start, arrived[-1])
        return restarted
