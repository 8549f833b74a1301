"""Rules with an eligibility trace."""

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import add, add_both, dot, gradient, scale_add, values
from tdref.algorithms.rules.one_step import td_error
from tdref.algorithms.steps import Step


def accumulate(m: Memory, step: Step, p: Settings, emphasis: float) -> None:
    """z = ρ(γλz + M∇v̂(x)), where M is the emphasis."""
    direction = gradient(p.approximator, m.w, step.x)
    scale_add(m.z, step.rho * p.gamma * p.lam, step.rho * emphasis, direction)


def td_lambda(m: Memory, step: Step, p: Settings) -> None:
    """TD(λ): z = ρ(γλz + ∇v̂(x)); w += αδz.

    Sutton & Barto (2018), sections 12.2 and 12.9.
    """
    delta = td_error(m.w, step, p)
    accumulate(m, step, p, 1.0)
    add(m.w, p.alpha * delta, m.z)


def emphatic_td(m: Memory, step: Step, p: Settings) -> None:
    """ETD(λ) with interest 1: F = γρ₋₁F + 1; M = λ + (1−λ)F; z = ρ(γλz + Mx); w += αδz.

    The carry is ρ₋₁F. Sutton, Mahmood & White (2016).
    """
    delta = td_error(m.w, step, p)
    follow_on = p.gamma * m.carry[0] + 1
    accumulate(m, step, p, p.lam + (1 - p.lam) * follow_on)
    add(m.w, p.alpha * delta, m.z)
    m.carry[0] = step.rho * follow_on


def true_online_td(m: Memory, step: Step, p: Settings) -> None:
    """True online TD(λ): z = ρ(γλz + α(1 − ργλz·x)x); w += δz + (v − v_old)(z − αρx).

    The carry is v_old, the value of x before the last update. With α inside the trace, the rule
    stays exact when α varies. Van Seijen & Sutton (2014); van Hasselt, Mahmood & Sutton (2014).
    """
    v, v_next = values(None, m.w, step.x, step.x_next)
    delta, moved = step.reward + step.discount * v_next - v, v - m.carry[0]
    decay, size = step.rho * p.gamma * p.lam, step.rho * p.alpha
    scale_add(m.z, decay, size * (1 - decay * dot(m.z, step.x)), step.x)
    add_both(m.w, delta + moved, m.z, -size * moved, step.x)
    m.carry[0] = v_next
