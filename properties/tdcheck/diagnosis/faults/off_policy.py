"""Faults in importance ratios and gradient corrections."""

import numpy as np

from tdcheck.diagnosis.faults.shifts import Shift, shifted_forms
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.alteration import around, both, entry, inputs, parts, replacing, seeing
from tdcheck.models.tape import Tape
from tdref.arrays import Array


def _with_c_shifted(tape: Tape, shift: Shift) -> dict[str, Array]:
    replacing(clipped=lambda rho: (np.minimum(rho, 1), shift(np.minimum(rho, 1))))(tape)
    return {}


FAULTS = (
    entry(
        "importance-ratio",
        "omits, inverts, squares or shifts ρ, or omits it on an episode's first step",
        "weight each step once by its own ρ = π(a|s)/b(a|s); V-trace takes min(ρ, 1), and a "
        "follow-on trace the previous step's ρ.",
        Form("omits ρ", "ratio", inputs(rho=lambda t: np.ones_like(t.rho))),
        Form("inverts ρ", "ratio", inputs(rho=lambda t: 1 / t.rho)),
        Form("inverts ρ", "ratio", inputs(rho=lambda t: np.where(t.rho > 0, 1 / t.rho, 0))),
        Form("squares ρ", "ratio", inputs(rho=lambda t: t.rho**2)),
        Form(
            "omits ρ on an episode's first step",
            "ratio -step",
            inputs(rho=lambda t: np.where(t.case.started, 1, t.rho)),
        ),
        *shifted_forms("the trace's ratio c", "ratio targets", _with_c_shifted, (1,)),
        *shifted_forms("the ratio ρ", "ratio", lambda t, shift: {"rho": shift(t.rho)}, (1,)),
        Form(
            "omits ρ from the new part of the trace",
            "ratio trace",
            parts(trace=lambda s: s.rho * s.decayed + s.direction),
        ),
        Form(
            "omits ρ from the old part of the trace",
            "ratio trace",
            parts(trace=lambda s: s.decayed + s.rho * s.direction),
        ),
        Form(
            "puts ρ on the update instead of the trace",
            "ratio trace",
            both(seeing("trace", rho=lambda s: 1), around("credit", lambda s, z: s.rho * z)),
        ),
        Form(
            "applies ρ to the trace and again to the update",
            "ratio trace",
            around("credit", lambda s, z: s.rho * z),
        ),
        Form(
            "omits ρ from the trace", "ratio emphatic|secondary", seeing("trace", rho=lambda s: 1)
        ),
        Form(
            "omits ρ from the follow-on trace",
            "ratio emphatic",
            seeing("follow_on", rho_before=lambda s: 1),
        ),
        Form(
            "uses this step's ρ in the follow-on trace",
            "ratio emphatic",
            seeing("follow_on", rho_before=lambda s: s.rho),
        ),
        Form("omits ρ from h's update", "ratio secondary", seeing("secondary", rho=lambda s: 1)),
        Form(
            "omits ρ from the correction", "ratio secondary", seeing("correction", rho=lambda s: 1)
        ),
        Form(
            "omits ρ from w's update",
            "ratio secondary",
            both(seeing("trace", rho=lambda s: 1), seeing("correction", rho=lambda s: 1)),
        ),
        *(
            Form(text, "ratio targets", replacing(clipped=clipped))
            for text, clipped in (
                ("does not clip ρ or c", lambda rho: (rho, rho)),
                ("does not clip ρ", lambda rho: (rho, np.minimum(rho, 1))),
                ("does not clip c", lambda rho: (np.minimum(rho, 1), rho)),
                ("omits ρ from δ", lambda rho: (1, np.minimum(rho, 1))),
                ("omits c", lambda rho: (np.minimum(rho, 1), 1)),
                ("clips ρ from below", lambda rho: (np.maximum(rho, 1),) * 2),
            )
        ),
    ),
    entry(
        "gtd-correction",
        "has the wrong sign, vector or step size in the correction or in h's update",
        "the correction is −αργm·(x·h)·x′, and h += β(ρδ − x·h)x; h lasts across episodes.",
        *(
            Form(text, "secondary", edit)
            for text, edit in (
                ("adds the correction", around("correction", lambda s, term: -term)),
                ("omits the correction", replacing(correction=None)),
                ("steps the correction by β", seeing("correction", alpha=lambda s: s.beta)),
                ("leaves α off the correction", seeing("correction", alpha=lambda s: 1)),
                (
                    "leaves γ out of the correction",
                    seeing("correction", discount=lambda s: s.tape.keep[s.t]),
                ),
                (
                    "corrects along x instead of x′",
                    parts(correction=lambda s: -s.alpha * s.rho * s.discount * (s.g @ s.h) * s.g),
                ),
                ("corrects by x′·h instead of x·h", seeing("correction", g=lambda s: s.g_next)),
                (
                    "uses x′·h instead of x·h in w's update",
                    both(
                        seeing("correction", g=lambda s: s.g_next),
                        seeing("increment", g=lambda s: s.g_next),
                    ),
                ),
                (
                    "swaps x and x′ in the correction",
                    parts(
                        correction=lambda s: -s.alpha * s.rho * s.discount * (s.g_next @ s.h) * s.g
                    ),
                ),
                ("corrects by x·w instead of x·h", seeing("correction", h=lambda s: s.w)),
                ("steps h by α", inputs(beta=lambda t: t.alpha)),
                ("steps h by αβ", inputs(beta=lambda t: t.alpha * t.beta)),
                ("steps w by β", inputs(alpha=lambda t: t.beta)),
                ("swaps α and β", inputs(alpha=lambda t: t.beta, beta=lambda t: t.alpha)),
                ("moves h the wrong way", inputs(beta=lambda t: -t.beta)),
                ("adds x·h in h's update", seeing("secondary", h=lambda s: -s.h)),
                ("omits x·h from h's update", seeing("secondary", h=lambda s: 0 * s.h)),
                (
                    "moves h along x′",
                    parts(secondary=lambda s: s.beta * (s.rho * s.delta - s.g @ s.h) * s.g_next),
                ),
                (
                    "moves h along x′",
                    parts(secondary=lambda s: s.beta * s.rho * (s.delta - s.g @ s.h) * s.g_next),
                ),
                (
                    "uses x′·h in h's update",
                    parts(secondary=lambda s: s.beta * (s.rho * s.delta - s.g_next @ s.h) * s.g),
                ),
                ("uses x′ for x in h's update", seeing("secondary", g=lambda s: s.g_next)),
                ("zeroes h with each episode", inputs(carry_secondary=lambda t: 0 * t.carry)),
            )
        ),
    ),
)
