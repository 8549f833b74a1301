"""Published practice that differs from the reference. It passes, and the report names it."""

from itertools import product

import numpy as np

from tdcheck.cases.domain import Domain
from tdcheck.models.alteration import (
    STYLE,
    VARIANT,
    Alteration,
    Edit,
    Entry,
    around,
    entry,
    inputs,
    parts,
    replacing,
)
from tdcheck.models.tape import Moment, Tape
from tdref.arrays import Array, Flags

AFTER, BEFORE = "action-after-update", "action-before-update"
CHOOSES_BEFORE = parts(choosing_weights=lambda s: s.w_before)


def _variant(id: str, summary: str, *forms: tuple[str, Edit], stage: int = VARIANT) -> Entry:
    return entry(id, summary, "", *(Alteration("", *form, stage=stage) for form in forms))


def _first_visits(tape: Tape) -> Flags:
    first = np.zeros(len(tape.case), bool)
    for span in tape.case.spans():
        first[span.start + np.unique(tape.x[span], axis=0, return_index=True)[1]] = True
    return first


def _next_rows_after_terminals(tape: Tape) -> Array:
    """`values[t + 1]` serves as the next value wherever the mask is meant to hide it."""
    following = np.concatenate([tape.x[1:], tape.x_next[-1:]])
    return np.where(tape.case.terminated, following, tape.x_next)


def _drew_at_random(s: Moment, cut: bool) -> bool:
    epsilon = s.tape.case.epsilon
    return cut or epsilon == 1 or bool(epsilon and s.z.any() and s.tape.choose(2))


_ENTRIES = (
    _variant(
        "loss-scale",
        "batch loss summed instead of averaged, or without the ½: a factor of 2, B or 2B",
        ("batch", inputs(gain=lambda t: 2.0)),
        ("batch", inputs(gain=lambda t: len(t.x))),
        ("batch", inputs(gain=lambda t: 2 * len(t.x))),
    ),
    _variant(
        "huber",
        "batch loss is Huber with threshold 1",
        ("batch", replacing(slope=lambda delta: np.clip(delta, -1, 1))),
    ),
    _variant(
        "replacing-traces",
        "binary features: z = max(γλz, x)",
        (
            "binary accumulating -nonlinear",
            parts(trace=lambda s: s.rho * np.maximum(s.decayed, s.direction)),
        ),
        (
            "binary accumulating ratio -nonlinear",
            parts(trace=lambda s: s.rho * np.where(s.direction, s.direction, s.decayed)),
        ),
    ),
    _variant(
        "step-per-active-feature",
        "binary features: α divided by the number of active ones",
        ("binary -one-hot -least-squares", inputs(alpha=lambda t: t.alpha / t.x.sum(axis=1))),
        (
            "binary -one-hot secondary",
            inputs(
                alpha=lambda t: t.alpha / t.x.sum(axis=1), beta=lambda t: t.beta / t.x.sum(axis=1)
            ),
        ),
    ),
    _variant(
        "ratio-on-secondary",
        "GTD2, TDC: h += βρ(δ − x·h)x",
        (
            "secondary ratio",
            parts(secondary=lambda s: s.beta * s.rho * (s.delta - s.g @ s.h) * s.g),
        ),
    ),
    _variant(
        "sequential-secondary",
        "GTD2, TDC: w is updated from the new h",
        ("secondary", inputs(sequential=lambda t: True)),
    ),
    _variant(
        "reverse-order",
        "gradient Monte Carlo: an episode's updates run from its end to its start",
        (
            "monte-carlo",
            inputs(order=lambda t: [i for span in t.case.spans() for i in t.order[span][::-1]]),
        ),
    ),
    _variant(
        "first-visit",
        "gradient Monte Carlo: only a state's first visit in an episode is updated",
        ("monte-carlo", inputs(active=_first_visits)),
    ),
    _variant(
        BEFORE,
        "control loops: the next action is chosen before the weights are updated",
        ("watkins", CHOOSES_BEFORE),
    ),
    _variant(AFTER, "control loops: the next action is chosen with the updated weights"),
    _variant(
        "cut-on-exploration",
        "Watkins's Q(λ): also cuts the trace when a random draw happens to be the greedy action",
        ("watkins", around("cut", _drew_at_random)),
        stage=STYLE,  # on top of whichever cut a fault makes
    ),
)
VARIANTS = {variant.id: variant for variant in _ENTRIES}

# Ways to write a return that agree while it is right, and part once it has a fault.
STYLES = (
    Alteration("", "targets terminates", inputs(x_next=_next_rows_after_terminals), stage=VARIANT),
    Alteration("", "recursion", inputs(nested=lambda t: True), stage=STYLE),
    Alteration("", "recursion|window", inputs(carry=lambda t: t.carry * t.keep), stage=STYLE),
)


def combinations(domain: Domain, styles: bool = False) -> list[tuple[Alteration, ...]]:
    """Every set of variants that code with this domain may follow, the fewest first."""
    groups = [variant.forms for variant in _ENTRIES] + [(style,) for style in STYLES if styles]
    slots = [[None, *(form for form in forms if domain.has(form.where))] for forms in groups]
    return sorted((tuple(filter(None, chosen)) for chosen in product(*slots)), key=len)
