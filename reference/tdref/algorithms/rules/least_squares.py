"""Rules that solve for the fixed point of the data seen so far. They ignore the first weights."""

import numpy as np

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.operations import (
    add,
    add_both,
    add_outer_both,
    clear,
    dot,
    scale_add,
    sweep,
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

    The memory holds C = (ridge·I + A)⁻¹, which the Sherman–Morrison formula keeps up to date. Each
    change to C waits for the next step, which has to read all of C anyway.
    Bradtke & Barto (1996); Sutton & Barto (2018), section 9.8.
    """
    C, k, uC = m.A, m.h, m.b
    accumulate(m, step, p, 1.0)
    clear(m.u, True)
    add_both(m.u, 1.0, step.x, -step.discount, step.x_next)
    sweep(C, k, uC, m.z, m.u, m.spare)
    scale_add(k, np.reciprocal(1 + dot(uC, m.z)), 0.0, m.u)
    add(m.w, td_error(m.w, step, p), k)
