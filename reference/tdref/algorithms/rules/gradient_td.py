"""Rules that descend the projected Bellman error, with secondary weights h."""

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import add, add_both, dot
from tdref.algorithms.rules.one_step import td_error
from tdref.algorithms.steps import Step


def estimate(m: Memory, step: Step, p: Settings, delta: float) -> float:
    """h += β(ρδ − x·h)x. Returns x·h from before the update: the expected ρδ, as estimated."""
    expected = dot(m.h, step.x)
    add(m.h, p.beta * (step.rho * delta - expected), step.x)
    return expected


def gtd2(m: Memory, step: Step, p: Settings) -> None:
    """GTD2: w += αρ(x − γ′x′)(x·h).

    Sutton et al. (2009); Sutton & Barto (2018), section 11.7.
    """
    size = p.alpha * step.rho * estimate(m, step, p, td_error(m.w, step, p))
    add_both(m.w, size, step.x, -size * step.discount, step.x_next)


def tdc(m: Memory, step: Step, p: Settings) -> None:
    """TD with gradient correction: w += αρ(δx − γ′x′(x·h)).

    Sutton et al. (2009); Sutton & Barto (2018), section 11.7.
    """
    delta = td_error(m.w, step, p)
    expected = estimate(m, step, p, delta)
    size = p.alpha * step.rho
    add_both(m.w, size * delta, step.x, -size * step.discount * expected, step.x_next)
