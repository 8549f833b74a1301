"""Faults in which action's value is used."""

from collections.abc import Callable

import numpy as np

from tdcheck.diagnosis.faults.gradients import crossing
from tdcheck.models.alteration import RELOAD, Edit, around, both, entry, inputs, parts, replacing
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.online import any_action
from tdcheck.models.tape import Moment, Part, Raises, Tape
from tdref.arrays import Array, Indices

MAXIMISES = "greedy-action|expected-action"


def _square(q: Array) -> Array:
    if q.shape[0] != q.shape[1]:
        raise Raises
    return q


def _scores(s: Moment) -> Array:
    return s.tape.formula.masked(s, s.tape.formula.chooser(s))


def _swapped_indices(rows: Indices, actions: int, diagonal: bool) -> tuple[Indices, Indices]:
    """Actions used as row numbers: q[a, arange(B)] or, from gather(0, …), q[a, 0]."""
    if rows.max() >= len(rows) or (diagonal and len(rows) > actions):
        raise Raises
    return rows, np.arange(len(rows)) * diagonal


def _gathering_rows(diagonal: bool) -> Edit:
    def edit(tape: Tape) -> None:
        rows, action = _swapped_indices(tape.case.action, len(tape.w), diagonal)
        tape.load(tape.case.but(x=tape.case.x[rows], action=action))

    return edit


def _misreading(prediction: Part) -> Edit:
    """The prediction is read from the wrong place, but its gradient is taken at the right one."""
    return around("error", lambda s, delta: delta + s.v - prediction(s))


def _gathering_values(diagonal: bool) -> Edit:
    return _misreading(lambda s: s.q[_swapped_indices(s.action, len(s.w), diagonal)])


def _gathering_next_rows(diagonal: bool) -> Edit:
    return parts(
        next_value=lambda s: s.q_next[_swapped_indices(s.policy.argmax(1), len(s.w), diagonal)]
    )


def _probabilities(chances: Callable[[float, int], tuple[float, float]], ties: bool) -> Edit:
    """`chances` gives the greedy action's probability and each other one's."""

    def policy(s: Moment) -> Array:
        best = s.q_next == s.q_next.max() if ties else s.only(s.q_next.argmax())
        return np.where(best, *chances(s.tape.case.epsilon, len(s.w)))

    return parts(policy=policy)


WRONG_PROBABILITIES = tuple(
    Form(
        f"bootstraps with the probabilities {text} for {which} greedy action and for the others",
        "expected-action",
        _probabilities(chances, ties),
    )
    for ties, which in ((False, "the"), (True, "every"))
    for text, chances in (
        ("1−ε and ε/actions", lambda e, n: (1 - e, e / n)),
        ("1−ε and ε", lambda e, n: (1 - e, e)),
        ("1−ε and ε/(actions−1)", lambda e, n: (1 - e, e / max(1, n - 1))),
        ("1+ε/actions and ε/actions", lambda e, n: (1 + e / n, e / n)),
        ("1 and ε", lambda e, n: (1, e)),
        ("1 and ε/actions", lambda e, n: (1, e / n)),
        ("1−ε+ε/actions and ε", lambda e, n: (1 - e + e / n, e)),
        ("1−ε+ε/actions and ε/actions", lambda e, n: (1 - e + e / n, e / n)),
        ("ε+(1−ε)/actions and (1−ε)/actions", lambda e, n: (e + (1 - e) / n, (1 - e) / n)),
    )
    if ties or text != "1−ε+ε/actions and ε/actions"
)

FAULTS = (
    entry(
        "wrong-axis",
        "takes a max, mean or gather along the wrong axis",
        "reduce and gather over actions, average over the batch, and sum returns over time.",
        Form(
            "takes the max over the batch instead of the actions",
            "batch -double",
            parts(next_value=lambda s: _square(_scores(s)).max(axis=0)),
        ),
        Form(
            "takes the argmax over the batch instead of the actions",
            "batch",
            parts(policy=lambda s: s.only(_square(_scores(s)).argmax(axis=0))),
        ),
        Form(
            "takes each action's max over the batch",
            "batch -double",
            parts(next_value=lambda s: _scores(s).max(axis=0)[s.action]),
        ),
        Form(
            "reads every prediction from the first row",
            "batch",
            _misreading(lambda s: s.q[0, s.action]),
        ),
        *(
            Form("gathers the predictions along the batch", "batch", _gathering_values(diagonal))
            for diagonal in (False, True)
        ),
        Form(
            "takes one max over the whole batch",
            "batch -double",
            parts(next_value=lambda s: _scores(s).max()),
        ),
        Form(
            "averages the loss over the actions instead of the batch",
            "batch",
            inputs(alpha=lambda t: t.alpha * len(t.x) / len(t.w)),
        ),
        Form(
            "takes every row's action from every row, as q[:, actions] does",
            "batch",
            crossing("x"),
            stage=RELOAD,
        ),
        *(
            Form(
                "gathers the predictions along the batch",
                "batch",
                _gathering_rows(diagonal),
                stage=RELOAD,
            )
            for diagonal in (False, True)
        ),
        *(
            Form("gathers the next values along the batch", "batch", _gathering_next_rows(diagonal))
            for diagonal in (False, True)
        ),
        Form(
            "takes the max of the weights, not of the action values",
            "loop greedy-action",
            parts(next_value=lambda s: s.w.max(axis=0) @ s.tape.x_next[s.t]),
        ),
        Form(
            "sums along the batch instead of time",
            "batched recursion",
            inputs(backward=lambda t: 1),
        ),
    ),
    entry(
        "target-network-unused",
        "bootstraps from the online weights",
        "value the next state with `w_target`.",
        Form("", "target-network", parts(next_weights=lambda s: s.w)),
    ),
    entry(
        "double-q-swapped",
        "chooses with the target weights and evaluates with the online ones",
        "take the argmax under `w`, and read that action's value from `w_target`.",
        Form(
            "",
            "target-network",
            parts(next_weights=lambda s: s.w, chooser=lambda s: s.tape.x_next @ s.tape.w_target.T),
        ),
    ),
    entry(
        "wrong-max",
        "bootstraps from the argmax's index, the minimum, or the action just taken",
        "bootstrap from the value of the best next action.",
        Form(
            "bootstraps from the index of the best action",
            "greedy-action",
            parts(next_value=lambda s: s.policy.argmax(axis=-1)),
        ),
        Form("bootstraps from the worst action", MAXIMISES, around("chooser", lambda s, q: -q)),
        Form(
            "bootstraps from the action just taken",
            MAXIMISES,
            parts(policy=lambda s: s.only(s.action)),
        ),
    ),
    entry(
        "illegal-action-max",
        "ignores the legal-action mask, or masks by multiplying by 0",
        "set the values of illegal actions to −∞ before the max.",
        Form("ignores the legal-action mask", "legal-mask", replacing(masked=lambda s, q: q)),
        Form(
            "masks illegal actions by multiplying their values by 0",
            "legal-mask",
            both(
                replacing(masked=lambda s, q: q * s.tape.case.legal),
                parts(next_value=lambda s: (s.policy * s.q_next * s.tape.case.legal).sum(axis=1)),
            ),
        ),
        Form(
            "masks illegal actions by multiplying their values by 0",
            "legal-mask double",
            replacing(masked=lambda s, q: q * s.tape.case.legal),
        ),
    ),
    entry(
        "sarsa-next-action",
        "bootstraps from an action other than the one that it then takes",
        "choose the next action once, bootstrap from it, and take that same action.",
        Form(
            "bootstraps from the action just taken",
            "loop sampled-action",
            parts(policy=lambda s: s.only(s.action)),
        ),
        Form("", "loop sampled-action", parts(policy=any_action)),
    ),
)
