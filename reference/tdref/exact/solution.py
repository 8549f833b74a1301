"""What linear TD(λ) converges to, and how good that is."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tdref.arguments import unit_interval
from tdref.arrays import Array, Matrix, Vector
from tdref.exact.basis import Basis, basis_of, feature_matrix
from tdref.exact.system import System
from tdref.processes import MRP, OffPolicy, Process, validation
from tdref.processes.chains import Resolvent
from tdref.processes.matrices import DenseOrSparse, MatrixLike, cross, dense, scale_rows, times
from tdref.processes.validation import read_only

_BALANCE = 1e-12  # relative slack in μᵀP ≤ μᵀ, for a weighting that was itself computed


def solve(
    mrp: Process, features: MatrixLike, lam: float = 0.0, mu: ArrayLike | None = None
) -> Solution:
    """The exact theory of linear TD(λ) on a process.

    Args:
        mrp: an `MRP`, or an `OffPolicy` for its target's values under its behaviour's weighting.
        features: (n, d), dense or SciPy sparse. They may be dependent or badly scaled.
        lam: the trace decay λ.
        mu: (n,) probabilities that replace the process's own weighting of the states.
    """
    if not isinstance(mrp, MRP | OffPolicy):
        raise TypeError(
            f"mrp is a {type(mrp).__name__}. Pass an MRP, mdp.induced(policy) or an OffPolicy."
        )
    X = feature_matrix(features, mrp.n_states)
    lam = unit_interval("lam", lam)
    weighting = mrp.mu if mu is None else validation.distribution("mu", mu, mrp.n_states)
    return Solution(mrp, X, lam, weighting, imposed=mu is not None)


def sharp_bound(gamma: float, lam: float = 0.0) -> float:
    """The least K with VE_TD ≤ K·VE_min on every on-policy problem: 1/(1 − γ²) at λ = 0."""
    gamma, lam = unit_interval("gamma", gamma), unit_interval("lam", lam)
    if lam == 1 or gamma == 1:
        return 1.0 if lam == 1 else float("inf")
    a = (1 - gamma) + gamma * (1 - lam)  # 1 − γλ, without cancellation
    return ((1 - gamma) + gamma * a) ** 2 / ((1 - gamma) * (1 + gamma) * a * (1 + gamma * lam))


@dataclass(frozen=True, eq=False)
class Solution:
    """The answers that `solve` gives. Each is computed when first read, and is read-only.

    With D = diag(μ) and M = (I − γλP)⁻¹(I − γP), the expected update is w ← w + α(b − Aw).
    """

    process: Process
    features: DenseOrSparse
    lam: float
    mu: Vector
    imposed: bool  # whether mu was given, and is not the process's own

    @property
    def mrp(self) -> MRP:
        """The process whose values are being learned."""
        return self.process.mrp

    @property
    def v_true(self) -> Vector:
        """v = (I − γP)⁻¹r."""
        return self.mrp.values

    @cached_property
    def A(self) -> Matrix:
        """XᵀDMX."""
        X = self.features
        return read_only(cross(scale_rows(self.mu, X), self.apply_m(X)))

    @cached_property
    def b(self) -> Vector:
        """XᵀD(I − γλP)⁻¹r."""
        return read_only(cross(self.features, self.mu * self._traced(self.mrp.r)))

    @cached_property
    def w_td(self) -> Vector:
        """The fixed point: the solution of Aw = b with least norm."""
        system = self.system
        if self.basis.rank == np.count_nonzero(self.mu) and not system.leaks:
            return self.w_best  # the features represent v exactly, however long the horizon
        return read_only(system.least_norm())

    @cached_property
    def v_td(self) -> Vector:
        return read_only(times(self.features, self.w_td))

    @cached_property
    def ve_td(self) -> float:
        return self.norm2(self.v_true - self.v_td)

    @cached_property
    def w_best(self) -> Vector:
        """The shortest weights with the least value error: the limit of Monte Carlo."""
        return read_only(self.basis.to_weights @ self.basis.project(self.v_true))

    @cached_property
    def v_best(self) -> Vector:
        return read_only(times(self.features, self.w_best))

    @cached_property
    def ve_min(self) -> float:
        return self.norm2(self.v_true - self.v_best)

    @property
    def stable(self) -> bool:
        """Whether the expected update converges, for small enough α, from any weights."""
        return self.system.stable

    @property
    def eigenvalues(self) -> np.typing.NDArray[np.complex128]:
        """Those of A on the span of the weighted states' features, by increasing real part."""
        return self.system.eigenvalues.copy()

    @cached_property
    def on_policy(self) -> bool:
        """Whether μᵀP ≤ μᵀ: the hypothesis of the bound, which the process's own μ meets."""
        if not self.imposed and self.process is self.mrp:
            return True
        return bool((cross(self.mrp.P, self.mu) <= self.mu * (1 + _BALANCE)).all())

    @property
    def bound(self) -> float | None:
        """The sharp K in VE_TD ≤ K·VE_min; None off-policy and at γ = 1, where it fails."""
        gamma = self.mrp.gamma
        return sharp_bound(gamma, self.lam) if gamma < 1 and self.on_policy else None

    def value_error(self, w: ArrayLike) -> float:
        """VE(w) = ‖v − Xw‖²."""
        return self.norm2(self.v_true - self.values(w))

    def bellman_error(self, w: ArrayLike) -> float:
        """BE(w) = ‖r + γPXw − Xw‖²."""
        return self.norm2(self._bellman_residual(w))

    def projected_bellman_error(self, w: ArrayLike) -> float:
        """PBE(w) = ‖Π(r + γPXw − Xw)‖², whatever `lam` is."""
        return self.norm2(
            times(self.basis.functions, self.basis.project(self._bellman_residual(w)))
        )

    def td_error(self, w: ArrayLike) -> float:
        """TDE(w) = E[ρδ²], the mean squared TD error under the target policy."""
        steps, v = self.mrp.outcomes, self.values(w)
        delta = steps.reward + self.mrp.gamma * steps.at_successor(v) - v[steps.state]
        return float(self.mu @ steps.mean(delta**2))

    def expected_update(self, w: ArrayLike) -> Vector:
        """b − Aw: the mean step, for α = 1."""
        return self.b - self.A @ self._weights(w)

    def limit_from(self, w0: ArrayLike) -> Vector:
        """Where the expected update ends from w0. With independent features that is `w_td`."""
        if not self.stable:
            raise ValueError(
                "the expected update is not stable, so it has no limit. Check `stable` first; "
                "`w_td` is the fixed point that it fails to reach."
            )
        return self.system.limit_from(self._weights(w0))

    def values(self, w: ArrayLike) -> Vector:
        """Xw."""
        return times(self.features, self._weights(w))

    def norm2(self, values: Vector) -> float:
        """‖values‖², weighted by μ."""
        return float((self.mu * values) @ values)

    @cached_property
    def basis(self) -> Basis:
        return basis_of(self.features, self.mu)

    @cached_property
    def system(self) -> System:
        basis, weighted = self.basis, self.mu > 0
        closed = self.on_policy or not cross(self.mrp.P, np.sign(self.mu))[~weighted].any()
        return System(
            self.features,
            basis,
            apply_m=self.apply_m,
            right=basis.inner(self._traced(self.mrp.r)),
            definite=self.on_policy,
            leaks=not closed,
        )

    def apply_m(self, Y: DenseOrSparse) -> DenseOrSparse:
        """MY, for value functions Y as columns."""
        if self.lam == 1:
            return Y
        change = self.one_step(Y)
        return self._traced(dense(change)) if self.lam else change

    def one_step(self, Y: DenseOrSparse) -> DenseOrSparse:
        """(I − γP)Y."""
        P, gamma, ends = self.mrp.P, self.mrp.gamma, self.mrp.termination[:, None]
        if not isinstance(Y, np.ndarray):
            return Y - gamma * (P @ Y) if not isinstance(P, np.ndarray) else self.one_step(dense(Y))
        level = Y[self.mu.argmax()]  # taken out first, a constant suffers no cancellation
        rest = Y - level
        change: Matrix = rest - gamma * times(P, rest) + ((1 - gamma) + gamma * ends) * level
        return change

    @cached_property
    def _trace(self) -> Resolvent:
        return self.mrp.resolvent(self.mrp.gamma * self.lam)

    def _traced(self, values: Array) -> Array:
        """(I − γλP)⁻¹·values."""
        return self._trace.solve(values) if self.lam else values

    def _bellman_residual(self, w: ArrayLike) -> Vector:
        return self.mrp.r - dense(self.one_step(self.values(w)[:, None]))[:, 0]

    def _weights(self, w: ArrayLike) -> Vector:
        return validation.real_array("w", w, (self.features.shape[1],))
