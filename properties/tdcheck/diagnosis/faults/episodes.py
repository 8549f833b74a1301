"""Faults at the ends of episodes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from tdcheck.diagnosis.faults.shifts import shifted_forms
from tdcheck.models.alteration import RELOAD, Edit, around, entry, inputs, seeing
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.online import HIDDEN
from tdcheck.models.tape import Moment, Tape
from tdcheck.shapes.shape import OWN_TIME_LIMIT
from tdref.arrays import Array, Flags

LOOKS_AHEAD = "window|recursion|monte-carlo"
ENDINGS: dict[str, Callable[[Tape], Flags]] = {
    "the last step of an episode": lambda t: t.case.ended,
    "a terminated step": lambda t: t.case.terminated,
    "a truncated step": lambda t: t.case.truncated,
    "a step that is only truncated": lambda t: t.case.truncated & ~t.case.terminated,
}


def _last_row(tape: Tape) -> Flags:
    last = np.zeros_like(tape.case.terminated)
    last[-1] = True
    return last


def _dropping_at_limit(own: bool) -> Edit:
    """No bootstrap at a loop's own time limit, or none at the environment's.

    Both are recorded as truncations. The last step of a longest episode may be either.
    """

    def edit(tape: Tape) -> None:
        lengths = {span.stop - 1: span.stop - span.start for span in tape.case.spans()}
        limit = max(*lengths.values(), OWN_TIME_LIMIT)

        def discount(s: Moment) -> float:
            if not (s.discount and tape.case.truncated[s.t]):
                return float(s.discount)
            at_own = lengths[s.t] == limit and not tape.choose(2)
            return float(s.discount * (at_own != own))

        seeing("target", discount=discount)(tape)

    return edit


def _rows(flags: Flags, chosen: Array, otherwise: Array) -> Array:
    merged = otherwise.copy()
    merged[flags] = chosen[flags]
    return merged


def _skipping(steps: Callable[[Tape], Flags]) -> Edit:
    return inputs(active=lambda t: ~steps(t))


def _zeroing(steps: Callable[[Tape], Flags]) -> Edit:
    return inputs(reward=lambda t: t.reward * ~steps(t), keep=lambda t: t.keep * ~steps(t))


def _unflushed(spare: int, ending: Callable[[Tape], Flags]) -> Edit:
    """No update for the steps whose windows are still open when the episode ends."""

    def edit(tape: Tape) -> None:
        tape.active = tape.active.copy()
        for span in tape.case.spans():
            if ending(tape)[span.stop - 1]:
                tape.active[max(span.start, span.stop - tape.n + spare) : span.stop] = False

    return edit


def _stale_return(tape: Tape) -> None:
    """The running return is not zeroed, so each episode starts from the one before."""
    tape.reward, carried = tape.reward.copy(), 0.0
    for span in tape.case.spans():
        tape.reward[span.stop - 1] += tape.decay * carried
        carried = float(tape.reward[span] @ tape.decay ** np.arange(span.stop - span.start))


def _with_jumps(tape: Tape) -> None:
    """After each episode but the last, a step with no reward into the next one's first state."""
    case = tape.case
    copies = 1 + case.ended
    copies[-1] = 1
    source = np.repeat(np.arange(len(case)), copies)
    jump = np.diff(source, prepend=-1) == 0
    longer = case.rows(source)
    longer.x[jump], longer.x_next[jump] = longer.x_next[jump], case.x[source[jump] + 1]
    longer.reward[jump], longer.rho[jump], longer.action[jump] = 0, 1, HIDDEN
    longer.terminated[jump] = longer.truncated[jump] = False
    tape.load(longer)


def _next_start(tape: Tape, at_the_last: bool) -> Array:
    ends = tape.case.ended & (at_the_last | ~_last_row(tape))
    return _rows(ends, np.roll(tape.x, -1, axis=0), tape.x_next)


def _previous_end(tape: Tape) -> Array:
    starts = tape.case.started
    starts[0] = False
    return _rows(starts, np.roll(tape.x_next, 1, axis=0), tape.x)


def _masking_by_the_first_step(tape: Tape) -> None:
    keep, tape.keep = tape.keep, _ones(tape)
    around("bootstrap_discount", lambda s, discount: discount * keep)(tape)


def _ones(tape: Tape) -> Array:
    return np.ones_like(tape.keep)


FAULTS = (
    entry(
        "terminal-bootstrap",
        "keeps γv(x′) on a terminated step",
        "drop the bootstrap term when `terminated` is true (and keep it when only `truncated` is).",
        Form("", "-monte-carlo", inputs(keep=_ones)),
        Form(
            "bootstraps when `terminated` and `truncated` are both true",
            "-monte-carlo truncates",
            inputs(keep=lambda t: np.maximum(t.keep, t.case.truncated)),
        ),
        *(
            Form(
                f"does not mask {what} on a terminated step",
                where,
                seeing(part, discount=lambda s: s.tape.gamma),
            )
            for what, where, part in (
                ("the TD error", "residual|secondary", "target"),
                ("the gradient at x′", "residual", "direction"),
                ("the correction", "secondary", "correction"),
            )
        ),
    ),
    entry(
        "truncation-as-termination",
        "drops γv(x′) on a step that is only truncated",
        "only `terminated` drops the bootstrap: keep it at a time limit and where the data stops.",
        Form("", "-monte-carlo", inputs(keep=lambda t: t.keep * ~t.case.truncated)),
        Form(
            "",
            "-monte-carlo truncates",
            inputs(keep=lambda t: t.keep * (t.case.terminated | ~t.case.truncated)),
        ),
        Form("", "loop", _dropping_at_limit(own=False)),
        Form("drops γv(x′) at a time limit of its own", "loop", _dropping_at_limit(own=True)),
        Form(
            "drops γv(x′) where the data stops unfinished",
            "targets",
            inputs(keep=lambda t: t.keep * (t.case.ended | ~_last_row(t))),
        ),
        Form(
            "drops γv(x′) on the last step of the data",
            "targets",
            inputs(keep=lambda t: t.keep * ~_last_row(t)),
        ),
        Form(
            "drops γv(x′) at a truncation and where the data stops",
            "targets truncates",
            inputs(keep=lambda t: t.keep * ~(t.case.truncated | _last_row(t))),
        ),
    ),
    entry(
        "terminal-step-dropped",
        "makes no update for an episode's last step(s)",
        "learn from the last step before leaving the loop, and flush any pending updates.",
        *(
            Form(f"makes no update for {what}", "", _skipping(steps))
            for what, steps in ENDINGS.items()
        ),
        *(
            Form(
                "never flushes the updates that are pending when an episode ends",
                "replay window",
                _unflushed(spare, ending),
            )
            for spare in (1, 0)
            for ending in ENDINGS.values()
        ),
        Form(
            "leaves each episode's last step out of the data",
            LOOKS_AHEAD,
            inputs(
                active=lambda t: ~t.case.ended,
                carry=lambda t: t.carry * ~np.roll(t.case.ended, -1, axis=0),
            ),
        ),
        Form("skips the last step of the data", "targets", _skipping(_last_row)),
        Form("leaves the last target at zero", "targets", _zeroing(_last_row)),
        Form(
            "leaves the target of an episode's last step at zero",
            "targets",
            _zeroing(lambda t: t.case.ended),
        ),
        Form(
            "leaves the target of a terminated step at zero",
            "targets",
            _zeroing(lambda t: t.case.terminated),
        ),
        Form(
            "leaves terminated rows out of the batch",
            "batch",
            inputs(
                active=lambda t: ~t.case.terminated,
                alpha=lambda t: t.alpha * len(t.case) / max(1, (~t.case.terminated).sum()),
            ),
        ),
    ),
    entry(
        "mask-inverted",
        "multiplies by the flag instead of its complement",
        "multiply the bootstrap by `1 - terminated`.",
        Form("", "-monte-carlo", inputs(keep=lambda t: 1 - t.keep)),
        Form(
            "",
            f"{LOOKS_AHEAD}|trace",
            inputs(keep=lambda t: 1 - t.keep, carry=lambda t: 1 - t.carry),
        ),
        Form(
            "",
            LOOKS_AHEAD,
            inputs(keep=lambda t: 1 - t.keep, carry=lambda t: (1 - t.keep) * ~t.case.truncated),
        ),
        Form("", f"{LOOKS_AHEAD}|trace", inputs(carry=lambda t: 1 - t.carry)),
    ),
    entry(
        "mask-shifted",
        "uses the flag of step t−1 or t+1",
        "mask step t with its own flags, the ones that came back with its reward.",
        *shifted_forms(
            "the `terminated` flag",
            "-monte-carlo",
            lambda t, shift: {"keep": shift(t.keep)},
            (1, 0),
        ),
        Form(
            "masks the bootstrap with the flag of the window's first step",
            "window",
            _masking_by_the_first_step,
        ),
        *shifted_forms(
            "the flags",
            "targets window|recursion",
            lambda t, shift: {"keep": shift(t.keep), "carry": shift(t.carry)},
            (1, 0),
        ),
        *shifted_forms(
            "the episode's end",
            "targets window|recursion",
            lambda t, shift: {"carry": shift(t.carry)},
            (1, 0),
        ),
        *shifted_forms(
            "the `terminated` flag",
            "targets window|recursion truncates",
            lambda t, shift: {"keep": shift(t.keep), "carry": shift(t.keep) * ~t.case.truncated},
            (1, 0),
        ),
    ),
    entry(
        "return-crosses-episode",
        "lets a return or advantage run on past an episode's end",
        "cut the running sum wherever `terminated` or `truncated` is true.",
        Form("", LOOKS_AHEAD, inputs(carry=_ones)),
        Form(
            "",
            "replay window",
            inputs(carry=_ones, active=lambda t: np.arange(len(t.x)) + t.n <= len(t.x)),
        ),
        Form(
            "lets a return or advantage run on past a truncation",
            LOOKS_AHEAD,
            inputs(carry=lambda t: 1.0 - t.case.terminated),
        ),
        Form(
            "lets a return or advantage run on past a termination",
            LOOKS_AHEAD,
            inputs(carry=lambda t: 1.0 - t.case.truncated),
        ),
        Form(
            "starts each episode's return from that of the one before", "monte-carlo", _stale_return
        ),
    ),
    entry(
        "autoreset",
        "learns from a jump between one episode's end and the next one's start",
        "bootstrap from the episode's true final observation, and begin afresh from the reset one.",
        *(
            Form(
                "bootstraps from the next episode's first state at the end of an episode",
                "-step -batch",
                inputs(x_next=partial(_next_start, at_the_last=last)),
            )
            for last in (False, True)
        ),
        Form("", "replay|loop", _with_jumps, stage=RELOAD),
        Form(
            "begins an episode from the last one's final observation",
            "replay|loop",
            inputs(x=_previous_end),
        ),
    ),
)
