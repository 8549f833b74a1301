"""Rules that solve for the fixed point of the data seen so far."""

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import add, add_outer
from tdref.algorithms.rules.traces import accumulate
from tdref.algorithms.steps import Step


def lstd(m: Memory, step: Step, p: Settings) -> None:
    """LSTD(λ): A += z(x − γ′x′)ᵀ; b += zR. The weights solve (ridge·I + A)w = b.

    Boyan (2002); Sutton & Barto (2018), section 9.8.
    """
    accumulate(m, step, p, 1.0)
    add_outer(m.A, m.z, 1.0, step.x)
    add_outer(m.A, m.z, -step.discount, step.x_next)
    add(m.b, step.reward, m.z)
