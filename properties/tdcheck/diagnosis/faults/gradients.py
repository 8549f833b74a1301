"""Faults in the direction and the size of the update."""

from itertools import combinations

import numpy as np

from tdcheck.cases.draw import SHORT
from tdcheck.models.alteration import RELOAD, Edit, around, both, entry, inputs, parts, seeing
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.online import RESIDUAL
from tdcheck.models.tape import Moment, Tape, Undefined

LEARNS = "-targets -least-squares"
ONLINE = "-targets -batch"
TARGET_TERMS = {
    "reward": ("reward",),
    "mask": ("terminated", "truncated"),
    "next value": ("x_next", "legal"),
}


def scaled(by: float, throughout: bool) -> Form:
    """The form of step-size-scaled with a measured multiple."""
    edit = (
        inputs(alpha=lambda t: by * t.alpha) if throughout else inputs(gain=lambda t: by * t.gain)
    )
    return Form(f"moves by {by:.8g}·α", LEARNS, edit, "step-size-scaled")


def _right_discount(s: Moment) -> float:
    """Beside a fault in the target's discount, the gradient may still have the right one."""
    return s.tape.case.gamma * (not s.tape.case.terminated[s.t])


def crossing(*names: str) -> Edit:
    """Every row meets these columns of every other row."""

    def edit(tape: Tape) -> None:
        size = len(tape.case)
        if size > SHORT:
            raise Undefined
        own, other = (tape.case.rows(rows) for rows in np.divmod(np.arange(size * size), size))
        tape.load(own.but(**{name: getattr(other, name) for name in names}))

    return edit


FAULTS = (
    entry(
        "target-gradient",
        "differentiates through the target",
        "hold the target constant: `detach()`, `torch.no_grad()` or `jax.lax.stop_gradient`.",
        Form("", f"{ONLINE} -residual", parts(**RESIDUAL)),
        Form(
            "",
            f"{ONLINE} -residual",
            both(parts(**RESIDUAL), seeing("direction", discount=_right_discount)),
        ),
        Form(
            "",
            f"{ONLINE} -residual",
            both(parts(**RESIDUAL), seeing("direction", discount=lambda s: s.tape.gamma)),
        ),
        Form(
            "",
            "batch",
            around(
                "increment",
                lambda s, step: step - (s.delta * s.discount[:, None] * s.policy).T @ s.tape.x_next,
            ),
        ),
    ),
    entry(
        "gradient-at-next-state",
        "multiplies δ by ∇v(x′)",
        "take the gradient at the state that is being updated, x.",
        Form("", f"{ONLINE} -residual", parts(direction=lambda s: s.g_next)),
        Form("", "residual", seeing("direction", g=lambda s: s.g_next)),
        Form(
            "",
            "replay window",
            parts(direction=lambda s: s.gradient_at(s.tape.case.x_next[s.t], None)),
        ),
        Form(
            "",
            "loop actions",
            parts(direction=lambda s: s.gradient_at(s.tape.x_next[s.t], s.only(s.action))),
        ),
        Form(
            "", "batch", parts(increment=lambda s: (s.delta * s.only(s.action)).T @ s.tape.x_next)
        ),
        Form("", "batch", parts(increment=lambda s: (s.delta * s.policy).T @ s.tape.x_next)),
    ),
    entry(
        "sign-flipped",
        "descends along δ∇v",
        "add α·δ·∇v with δ = target − v, or subtract it with δ = v − target.",
        Form("", "-targets", inputs(gain=lambda t: -t.gain)),
        Form("returns the negative of the advantage", "advantage", inputs(gain=lambda t: -t.gain)),
        Form("negates δ", "dutch|secondary", around("error", lambda s, delta: -delta)),
        Form("negates α", "dutch", inputs(alpha=lambda t: -t.alpha)),
        Form("", "secondary", around("increment", lambda s, step: -step)),
    ),
    entry(
        "step-size-scaled",
        "moves by a multiple of α that no variant explains",
        "step by α·δ·∇v: a loss without its ½ doubles the step, a mean over actions shrinks it.",
        *(
            Form(f"moves by {text}", f"{LEARNS} {where}", inputs(alpha=alpha))
            for text, where, alpha in (
                ("α divided by the number of features", "", lambda t: t.alpha / t.x.shape[1]),
                ("α divided by the number of actions", "actions", lambda t: t.alpha / len(t.w)),
                ("α/‖x‖²", "-binary", lambda t: t.alpha / np.square(t.x).sum(axis=1)),
                ("α²", "", lambda t: t.alpha**2),
                ("1, whatever α is", "", lambda t: t.alpha**0),
                (
                    "α divided by the square of the batch size",
                    "batch",
                    lambda t: t.alpha / len(t.x),
                ),
            )
        ),
    ),
    entry(
        "broadcast",
        "subtracts (B,) from (B, 1) in a loss, so that every target meets every prediction",
        "give targets and predictions the same shape: squeeze the gathered column.",
        *(
            Form(
                "" if count == 3 else f"broadcasts each row's {' and '.join(terms)} over every row",
                "batch",
                crossing(*(name for term in terms for name in TARGET_TERMS[term])),
                stage=RELOAD,
            )
            for count in (3, 2, 1)
            for terms in combinations(TARGET_TERMS, count)
        ),
    ),
)
