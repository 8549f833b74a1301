"""Rules that remember nothing but the weights."""

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import add, add_both, gradient, values
from tdref.algorithms.steps import Step
from tdref.arrays import Vector


def td_error(w: Vector, step: Step, p: Settings) -> float:
    """δ = R + γ′·v̂(x′) − v̂(x)."""
    v, v_next = values(p.approximator, w, step.x, step.x_next)
    return step.reward + step.discount * v_next - v


def semi_gradient(m: Memory, step: Step, p: Settings) -> None:
    """w += αρδ∇v̂(x), with the target held constant.

    On one transition this is TD(0); on n joined ones, n-step TD; on the rest of the episode,
    gradient Monte Carlo. Sutton & Barto (2018), sections 9.3, 9.4 and 11.1.
    """
    delta = td_error(m.w, step, p)
    add(m.w, p.alpha * step.rho * delta, gradient(p.approximator, m.w, step.x))


def residual(m: Memory, step: Step, p: Settings) -> None:
    """w += αρδ(∇v̂(x) − γ′∇v̂(x′)): the true gradient of ½δ².

    Baird (1995); Sutton & Barto (2018), section 11.5.
    """
    size = p.alpha * step.rho * td_error(m.w, step, p)
    here = gradient(p.approximator, m.w, step.x)
    there = gradient(p.approximator, m.w, step.x_next)
    add_both(m.w, size, here, -size * step.discount, there)
