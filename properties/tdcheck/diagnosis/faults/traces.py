"""Faults in eligibility traces."""

from collections.abc import Callable

import numpy as np

from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.alteration import Edit, around, both, entry, inputs, parts, replacing, seeing
from tdcheck.models.online import explores
from tdcheck.models.tape import Moment, Part, Tape
from tdref.arrays import Array

KEPT: dict[str, Callable[[Tape], Array]] = {
    "into the next episode": lambda t: np.ones_like(t.carry),
    "past a truncation": lambda t: np.where(t.case.terminated, 0.0, 1.0),
    "past a termination": lambda t: np.where(t.case.truncated, 0.0, 1.0),
}
DECAYS: dict[str, Callable[[Tape], float]] = {
    "λ": lambda t: t.lam,
    "γ": lambda t: t.case.gamma,
    "nothing": lambda t: 1.0,
}
ONLY_CURRENT_DECAYS = parts(
    decayed=lambda s: s.z_before * s.tape.decay ** s.only(s.action)[:, None]
)
ONLY_CURRENT_MOVES = around("credit", lambda s, z: z * s.only(s.action)[:, None])


def _next_explores(s: Moment) -> bool:
    if s.tape.case.ended[s.t]:  # the action that it looks at is never taken
        return bool(s.tape.case.epsilon and s.tape.choose(2))
    return explores(s, s.t + 1)


def _unknown_at_a_start(s: Moment, cut: bool) -> bool:
    """Whether a trace outlives its episode can hang on an action that was never taken."""
    return bool(s.tape.choose(2)) if s.tape.case.started[s.t] and s.z.any() else cut


def _decaying_outside_the_dutch_term(decay: Callable[[Tape], float]) -> Edit:
    return around("trace", lambda s, z: z - s.decayed + decay(s.tape) * s.z_before)


def _dutch(overlap: Part) -> dict[str, Part]:
    return {"trace": lambda s: s.decayed + (1 - overlap(s)) * s.direction}


FAULTS = (
    entry(
        "trace-not-reset",
        "carries the trace into the next episode",
        "zero the trace at the start of every episode, however the last one ended.",
        *(
            Form(f"carries the trace {how}", "trace", inputs(carry=kept))
            for how, kept in KEPT.items()
        ),
        *(
            Form(
                f"carries the trace {how}",
                "watkins",
                both(inputs(carry=kept), around("cut", _unknown_at_a_start)),
            )
            for how, kept in KEPT.items()
        ),
        *(
            Form(
                f"carries the trace and v_old {how}",
                "dutch",
                inputs(carry=kept, carry_scalars=kept),
            )
            for how, kept in KEPT.items()
        ),
        *(
            Form(f"carries {what} {how}", "emphatic", inputs(**dict.fromkeys(fields, kept)))
            for how, kept in KEPT.items()
            for what, fields in (
                ("the follow-on trace", ["carry_scalars"]),
                ("both traces", ["carry", "carry_scalars"]),
            )
        ),
    ),
    entry(
        "trace-decay",
        "decays the trace by λ, γ or nothing instead of γλ",
        "decay the trace, or the running advantage, by γ·λ on every step; a follow-on trace by γ.",
        *(
            Form(f"decays by {by} instead of γλ", "trace|recursion", inputs(decay=decay))
            for by, decay in DECAYS.items()
        ),
        *(
            Form(f"decays by {by} instead of γλ", "dutch", _decaying_outside_the_dutch_term(decay))
            for by, decay in DECAYS.items()
        ),
        Form(
            "decays the follow-on trace by γλ instead of γ",
            "emphatic",
            seeing("follow_on", follow_on=lambda s: s.tape.lam * s.follow_on),
        ),
        Form(
            "does not decay the follow-on trace",
            "emphatic",
            parts(follow_on=lambda s: s.rho_before * s.follow_on + 1),
        ),
    ),
    entry(
        "trace-order",
        "decays between adding x and updating w, or updates w before adding x",
        "in this order: decay the trace, add x, update w.",
        Form(
            "decays the trace between adding x and updating w",
            "trace",
            seeing("credit", z=lambda s: s.tape.decay * s.z),
        ),
        Form(
            "updates w before it decays the trace and adds x",
            "trace",
            seeing("credit", z=lambda s: s.z_before),
        ),
        Form(
            "updates w before it adds x to the trace",
            "trace",
            seeing("credit", z=lambda s: s.decayed),
        ),
        Form(
            "updates w before it adds x to the trace",
            "trace ratio",
            seeing("credit", z=lambda s: s.rho * s.decayed),
        ),
        Form(
            "decays the trace after adding x",
            "dutch",
            parts(
                trace=lambda s: (
                    s.tape.decay * (s.z_before + (1 - s.alpha * s.decayed @ s.g) * s.direction)
                )
            ),
        ),
    ),
    entry(
        "trace-current-action-only",
        "decays or applies only the current action's trace",
        "decay the traces of all actions, and update the weights of all actions.",
        Form("decays only the current action's trace", "trace actions", ONLY_CURRENT_DECAYS),
        Form("applies only the current action's trace", "trace actions", ONLY_CURRENT_MOVES),
        Form(
            "decays and applies only the current action's trace",
            "trace actions",
            both(ONLY_CURRENT_DECAYS, ONLY_CURRENT_MOVES),
        ),
        Form(
            "decays only the last action's trace",
            "trace actions",
            parts(
                decayed=lambda s: (
                    s.z_before * s.tape.decay ** s.only(s.tape.case.action[s.t - 1])[:, None]
                )
            ),
        ),
    ),
    entry(
        "watkins-cut",
        "keeps the trace after an exploratory action, or cuts it a step off",
        "when the chosen action is not maximal, zero the trace before that action's own update.",
        Form("keeps the trace after an exploratory action", "watkins", replacing(cut=None)),
        Form(
            "cuts the trace a step early too",
            "watkins",
            parts(cut=lambda s: s.explored or _next_explores(s)),
        ),
        Form("cuts the trace a step late", "watkins", parts(cut=lambda s: s.explored_before)),
        Form("cuts the trace a step early", "watkins", parts(cut=_next_explores)),
        Form(
            "cuts the trace a step early",
            "watkins",
            parts(cut=lambda s: not s.tape.case.ended[s.t] and _next_explores(s)),
        ),
        Form(
            "cuts the trace before the update that precedes the exploratory action",
            "watkins",
            both(replacing(cut=None), around("trace", lambda s, z: z * (not _next_explores(s)))),
        ),
        Form(
            "cuts the trace after adding the exploratory action",
            "watkins",
            both(parts(cut=lambda s: False), around("trace", lambda s, z: z * (not s.explored))),
        ),
        Form("cuts the trace after greedy actions", "watkins", parts(cut=lambda s: not s.explored)),
    ),
    entry(
        "true-online-term",
        "omits the dutch correction or the (v − v_old) term",
        "use z = γλz + (1 − αγλ·z·x)x and w += α(δ + v − v_old)z − α(v − v_old)x, then v_old = v′.",
        Form("omits the dutch correction", "dutch", parts(**_dutch(lambda s: 0))),
        Form("omits the (v − v_old) terms", "dutch", replacing(correction=None)),
        Form(
            "omits both the dutch correction and the (v − v_old) terms",
            "dutch",
            both(parts(**_dutch(lambda s: 0)), replacing(correction=None)),
        ),
        Form("omits −α(v − v_old)x", "dutch", seeing("correction", direction=lambda s: 0)),
        Form(
            "omits α(v − v_old)z",
            "dutch",
            seeing("correction", z=lambda s: 0, z_before=lambda s: 0),
        ),
        Form("sets v_old to v instead of v′", "dutch", parts(remembered=lambda s: s.v)),
        Form(
            "omits α from the dutch correction", "dutch", parts(**_dutch(lambda s: s.decayed @ s.g))
        ),
        Form(
            "omits γλ from the dutch correction",
            "dutch",
            parts(**_dutch(lambda s: s.alpha * s.z_before @ s.g)),
        ),
    ),
)
