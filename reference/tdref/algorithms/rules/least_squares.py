"""Rules that solve for the fixed point of the data seen so far. They ignore the first weights."""

import numpy as np

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import (
    add,
    add_both,
    add_outer,
    add_outer_both,
    clear,
    dot,
    multiply_both_ways,
)
from tdref.algorithms.rules.one_step import td_error
from tdref.algorithms.rules.traces import accumulate
from tdref.algorithms.steps import Step


def lstd(m: Memory, step: Step, p: Settings) -> None:
    """LSTD(λ): A += z(x − γ′x′)ᵀ; b += zR. The weights solve (ridge·I + A)w = b.

    The memory holds Aᵀ, so that a sparse x touches few rows.
    Boyan (2002); Sutton & Barto (2018), section 9.8.
    """
    accumulate(m, step, p, 1.0)
    add_outer_both(m.A, 1.0, step.x, -step.discount, step.x_next, m.z)
    add(m.b, step.reward, m.z)


def recursive_lstd(m: Memory, step: Step, p: Settings) -> None:
    """LSTD(λ) step by step: u = x − γ′x′; k = Cz/(1 + u·Cz); w += δk; C −= k·uᵀC.

    The memory holds C = (ridge·I + A)⁻¹, which the Sherman–Morrison formula keeps up to date.
    Bradtke & Barto (1996); Sutton & Barto (2018), section 9.8.
    """
    C, Cz, uC = m.A, m.h, m.b
    accumulate(m, step, p, 1.0)
    clear(m.u, True)
    add_both(m.u, 1.0, step.x, -step.discount, step.x_next)
    multiply_both_ways(C, m.z, m.u, Cz, uC)
    gain = np.reciprocal(1 + dot(uC, m.z))
    add(m.w, gain * td_error(m.w, step, p), Cz)
    add_outer(C, -gain, Cz, uC)
