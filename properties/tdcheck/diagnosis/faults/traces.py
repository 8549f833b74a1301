"""Faults in traces, importance ratios and gradient corrections."""

from collections.abc import Callable

import numpy as np

from tdcheck.diagnosis.faults.shifts import shifted_forms
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.alteration import around, both, entry, inputs, parts, replacing, seeing
from tdcheck.models.online import explores
from tdcheck.models.tape import Moment, Part, Tape
from tdref.arrays import Array

KEPT: dict[str, Callable[[Tape], Array]] = {
    "into the next episode": lambda t: np.ones_like(t.carry),
    "past a truncation": lambda t: 1.0 - t.case.terminated,
    "past a termination": lambda t: 1.0 - t.case.truncated,
}
DECAYS: dict[str, Callable[[Tape], float]] = {
    "λ": lambda t: t.lam,
    "γ": lambda t: t.case.gamma,
    "nothing": lambda t: 1.0,
}
ONLY_CURRENT_DECAYS: Part = lambda s: s.z_before * s.tape.decay ** s.only(s.action)[:, None]
ONLY_CURRENT_MOVES = around("credit", lambda s, z: z * s.only(s.action)[:, None])


def _next_explores(s: Moment) -> bool:
    return not s.tape.case.ended[s.t] and explores(s, s.t + 1)


def _unknown_at_a_start(s: Moment, cut: bool) -> bool:
    """Whether a trace outlives its episode can hang on an action that was never taken."""
    return bool(s.tape.choose(2)) if s.tape.case.started[s.t] and s.z.any() else cut


def _dutch(overlap: Part) -> dict[str, Part]:
    return {"trace": lambda s: s.decayed + (1 - overlap(s)) * s.direction}


FAULTS = (
    entry(
        "trace-not-reset",
        "carries the trace into the next episode",
        "zero the trace at the start of every episode, however the last one ended.",
        *(Form(f"carries the trace {how}", "trace", inputs(carry=kept)) for how, kept in KEPT.items()),
        *(Form(f"carries the trace {how}", "watkins",
               both(inputs(carry=kept), around("cut", _unknown_at_a_start)))
          for how, kept in KEPT.items()),
        *(Form(f"carries {what} {how}", "emphatic", inputs(**dict.fromkeys(fields, kept)))
          for how, kept in KEPT.items()
          for what, fields in (("the follow-on trace", ["carry_follow_on"]),
                               ("both traces", ["carry", "carry_follow_on"]))),
    ),
    entry(
        "trace-decay",
        "decays the trace by λ, γ or nothing instead of γλ",
        "decay the trace, or the running advantage, by γ·λ on every step.",
        *(Form(f"decays by {by} instead of γλ", "trace|recursion", inputs(decay=decay))
          for by, decay in DECAYS.items()),
        *(Form(f"decays by {by} instead of γλ", "dutch",
               around("trace", lambda s, z, decay=decay: z - s.decayed + decay(s.tape) * s.z_before))
          for by, decay in DECAYS.items()),
        Form("decays the follow-on trace by γλ instead of γ", "emphatic",
             seeing("follow_on", follow_on=lambda s: s.tape.lam * s.follow_on)),
        Form("does not decay the follow-on trace", "emphatic",
             parts(follow_on=lambda s: s.rho_before * s.follow_on + 1)),
    ),
    entry(
        "trace-order",
        "decays between adding x and updating w, or updates w before adding x",
        "in this order: decay the trace, add x, update w.",
        Form("decays the trace between adding x and updating w", "trace",
             seeing("credit", z=lambda s: s.tape.decay * s.z)),
        Form("updates w before it decays the trace and adds x", "trace",
             seeing("credit", z=lambda s: s.z_before)),
        Form("updates w before it adds x to the trace", "trace", seeing("credit", z=lambda s: s.decayed)),
        Form("updates w before it adds x to the trace", "trace ratio",
             seeing("credit", z=lambda s: s.rho * s.decayed)),
        Form("decays the trace after adding x", "dutch",
             parts(trace=lambda s: s.tape.decay * (
                 s.z_before + (1 - s.alpha * s.decayed @ s.g) * s.direction))),
    ),
    entry(
        "trace-current-action-only",
        "decays or applies only the current action's trace",
        "decay the traces of all actions, and update the weights of all actions.",
        Form("decays only the current action's trace", "trace actions", parts(decayed=ONLY_CURRENT_DECAYS)),
        Form("applies only the current action's trace", "trace actions", ONLY_CURRENT_MOVES),
        Form("decays and applies only the current action's trace", "trace actions",
             both(parts(decayed=ONLY_CURRENT_DECAYS), ONLY_CURRENT_MOVES)),
        Form("decays only the last action's trace", "trace actions",
             parts(decayed=lambda s: s.z_before * s.tape.decay ** s.only(
                 s.tape.case.action[s.t - 1])[:, None])),
    ),
    entry(
        "watkins-cut",
        "keeps the trace after an exploratory action, or cuts it a step off",
        "when the chosen action is not maximal, zero the trace before that action's own update.",
        Form("keeps the trace after an exploratory action", "watkins", replacing(cut=None)),
        Form("cuts the trace a step late", "watkins", parts(cut=lambda s: s.explored_before)),
        Form("cuts the trace a step early", "watkins", parts(cut=_next_explores)),
        Form("cuts the trace before the update that precedes the exploratory action", "watkins",
             both(replacing(cut=None), around("trace", lambda s, z: z * (not _next_explores(s))))),
        Form("cuts the trace after adding the exploratory action", "watkins",
             both(parts(cut=lambda s: False), around("trace", lambda s, z: z * (not s.explored)))),
        Form("cuts the trace after greedy actions", "watkins", parts(cut=lambda s: not s.explored)),
    ),
    entry(
        "true-online-term",
        "omits the dutch correction or the (v − v_old) term",
        "use z = γλz + (1 − αγλ·z·x)x and w += α(δ + v − v_old)z − α(v − v_old)x, then v_old = v′.",
        Form("omits the dutch correction", "dutch", parts(**_dutch(lambda s: 0))),
        Form("omits the (v − v_old) terms", "dutch", replacing(correction=None)),
        Form("omits both the dutch correction and the (v − v_old) terms", "dutch",
             both(parts(**_dutch(lambda s: 0)), replacing(correction=None))),
        Form("omits −α(v − v_old)x", "dutch", seeing("correction", direction=lambda s: 0)),
        Form("omits α(v − v_old)z", "dutch", seeing("correction", z=lambda s: 0, z_before=lambda s: 0)),
        Form("sets v_old to v instead of v′", "dutch", parts(remembered=lambda s: s.v)),
        Form("omits α from the dutch correction", "dutch", parts(**_dutch(lambda s: s.decayed @ s.g))),
        Form("omits γλ from the dutch correction", "dutch",
             parts(**_dutch(lambda s: s.alpha * s.z_before @ s.g))),
    ),
    entry(
        "importance-ratio",
        "omits, inverts, squares or shifts ρ, or omits it on an episode's first step",
        "weight each step once by its own ρ = π(a|s)/b(a|s), where the definition puts it.",
        Form("omits ρ", "ratio", inputs(rho=lambda t: np.ones_like(t.rho))),
        Form("inverts ρ", "ratio", inputs(rho=lambda t: 1 / t.rho)),
        Form("inverts ρ", "ratio", inputs(rho=lambda t: np.where(t.rho > 0, 1 / t.rho, 0))),
        Form("squares ρ", "ratio", inputs(rho=lambda t: t.rho**2)),
        Form("omits ρ on an episode's first step", "ratio -step",
             inputs(rho=lambda t: np.where(t.case.started, 1, t.rho))),
        *shifted_forms("the ratio ρ", "ratio", lambda t, shift: {"rho": shift(t.rho)}, (1,)),
        Form("omits ρ from the new part of the trace", "ratio trace",
             parts(trace=lambda s: s.rho * s.decayed + s.direction)),
        Form("omits ρ from the old part of the trace", "ratio trace",
             parts(trace=lambda s: s.decayed + s.rho * s.direction)),
        Form("puts ρ on the update instead of the trace", "ratio trace",
             both(seeing("trace", rho=lambda s: 1), around("credit", lambda s, z: s.rho * z))),
        Form("applies ρ to the trace and again to the update", "ratio trace",
             around("credit", lambda s, z: s.rho * z)),
        Form("omits ρ from the trace", "ratio emphatic|secondary", seeing("trace", rho=lambda s: 1)),
        Form("omits ρ from the follow-on trace", "ratio emphatic",
             seeing("follow_on", rho_before=lambda s: 1)),
        Form("uses this step's ρ in the follow-on trace", "ratio emphatic",
             seeing("follow_on", rho_before=lambda s: s.rho)),
        Form("omits ρ from h's update", "ratio secondary", seeing("secondary", rho=lambda s: 1)),
        Form("omits ρ from the correction", "ratio secondary", seeing("correction", rho=lambda s: 1)),
        Form("omits ρ from w's update", "ratio secondary",
             both(seeing("trace", rho=lambda s: 1), seeing("correction", rho=lambda s: 1))),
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
                ("leaves γ out of the correction",
                 seeing("correction", discount=lambda s: s.tape.keep[s.t])),
                ("corrects along x instead of x′",
                 parts(correction=lambda s: -s.alpha * s.rho * s.discount * (s.g @ s.h) * s.g)),
                ("corrects by x′·h instead of x·h", seeing("correction", g=lambda s: s.g_next)),
                ("uses x′·h instead of x·h in w's update",
                 both(seeing("correction", g=lambda s: s.g_next), seeing("increment", g=lambda s: s.g_next))),
                ("swaps x and x′ in the correction",
                 parts(correction=lambda s: -s.alpha * s.rho * s.discount * (s.g_next @ s.h) * s.g)),
                ("corrects by x·w instead of x·h", seeing("correction", h=lambda s: s.w)),
                ("steps h by α", inputs(beta=lambda t: t.alpha)),
                ("steps h by αβ", inputs(beta=lambda t: t.alpha * t.beta)),
                ("steps w by β", inputs(alpha=lambda t: t.beta)),
                ("swaps α and β", inputs(alpha=lambda t: t.beta, beta=lambda t: t.alpha)),
                ("moves h the wrong way", inputs(beta=lambda t: -t.beta)),
                ("adds x·h in h's update", seeing("secondary", h=lambda s: -s.h)),
                ("omits x·h from h's update", seeing("secondary", h=lambda s: 0 * s.h)),
                ("moves h along x′",
                 parts(secondary=lambda s: s.beta * (s.rho * s.delta - s.g @ s.h) * s.g_next)),
                ("moves h along x′", parts(secondary=lambda s: s.beta * s.rho * (s.delta - s.g @ s.h) * s.g_next)),
                ("uses x′·h in h's update",
                 parts(secondary=lambda s: s.beta * (s.rho * s.delta - s.g_next @ s.h) * s.g)),
                ("uses x′ for x in h's update", seeing("secondary", g=lambda s: s.g_next)),
                ("zeroes h with each episode", inputs(carry_secondary=lambda t: 0 * t.carry)),
            )
        ),
    ),
)  # fmt: skip
