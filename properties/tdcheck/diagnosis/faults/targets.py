"""Faults in the target: which reward, which value, and which discount."""

import numpy as np

from tdcheck.diagnosis.faults.shifts import shifted_forms
from tdcheck.models.alteration import RELOAD, Edit, both, entry, inputs, parts, replacing, seeing
from tdcheck.models.alteration import Alteration as Form
from tdcheck.models.tape import Part, Tape, Undefined
from tdref.arrays import Array

ONLINE = "replay|loop -least-squares"
SPREADS = "trace|window|recursion|monte-carlo"


def _first_state(tape: Tape) -> Array:
    steps = np.arange(len(tape.case))
    return tape.x[np.maximum.accumulate(steps * tape.case.started)]


def _inside_episodes(tape: Tape, values: Array) -> Array:
    """`values` in place of the next values of steps whose successor is in the data."""
    inside = ~tape.case.ended
    inside[-1] = False
    return np.where(inside, values, tape.x_next)


def _bootstrap_discount(power: Part) -> Edit:
    return parts(bootstrap_discount=lambda s: s.tape.gamma ** power(s))


def _truncate(numbers: Array) -> Array:
    off = abs(numbers - np.round(numbers))
    if np.any((off > 0) & (off < 1e-9 * np.maximum(1, abs(numbers))) & (abs(numbers) > 0.5)):
        raise Undefined  # rounding decides which side of an integer this falls
    return np.trunc(numbers)


def _truncating(part: str, only_for_integer_rewards: bool) -> Edit:
    def edit(tape: Tape) -> None:
        if tape.case.integer_rewards or not only_for_integer_rewards:
            replacing(**dict.fromkeys(part.split(), _truncate))(tape)

    return edit


FAULTS = (
    entry(
        "reward-shifted",
        "uses the reward of step t−1 or t+1",
        "pair step t with the reward that it earned: `rewards[t]`.",
        *shifted_forms("the reward", "", lambda t, shift: {"reward": shift(t.reward)}, (0,)),
    ),
    entry(
        "current-as-next",
        "uses x where x′ belongs",
        "bootstrap from, and act in, the successor: `x_next`, `next_obs`, or what `step` returned.",
        Form("", "-targets -batch -window -monte-carlo", inputs(x_next=lambda t: t.x)),
        Form("", "batch", lambda t: t.load(t.case.but(x_next=t.case.x)), stage=RELOAD),
        Form(
            "bootstraps from v(x)",
            "residual|secondary|dutch|window -targets",
            seeing("target", v_next=lambda s: s.v),
        ),
        Form("chooses the next action by the values at x", "double", parts(chooser=lambda s: s.q)),
    ),
    entry(
        "bootstrap-index",
        "bootstraps from a value one step early or late",
        "bootstrap from the successor of the last step whose reward was counted.",
        Form(
            "bootstraps from v(x), one step early", "targets|window", inputs(x_next=lambda t: t.x)
        ),
        Form(
            "bootstraps from the last value where the data stops",
            "targets",
            inputs(x_next=lambda t: np.concatenate([t.x_next[:-1], t.x[-1:]])),
        ),
        Form(
            "mixes in v(x), one step early, before an episode's end",
            "recursion",
            inputs(x_next=lambda t: _inside_episodes(t, t.x)),
        ),
        Form(
            "bootstraps from v(x), one step early, at an episode's end",
            "targets",
            inputs(x_next=lambda t: t.x + t.x_next - _inside_episodes(t, t.x)),
        ),
        Form(
            "mixes in the value one step late, before an episode's end",
            "recursion",
            inputs(x_next=lambda t: _inside_episodes(t, np.roll(t.x_next, -1, axis=0))),
        ),
        *shifted_forms(
            "the next value", "-monte-carlo", lambda t, shift: {"x_next": shift(t.x_next)}, (0,)
        ),
    ),
    entry(
        "n-step-discount",
        "discounts the bootstrap by γ, γⁿ⁻¹, or γⁿ when fewer than n steps remain",
        "discount the bootstrap by γᵏ, where k is the number of rewards that were summed.",
        *(
            Form(
                f"discounts the bootstrap by {text}, where the window holds k rewards",
                "window",
                _bootstrap_discount(power),
            )
            for text, power in (
                ("γ", lambda s: 1),
                ("γᵏ⁻¹", lambda s: s.steps_ahead - 1),
                ("γⁿ", lambda s: s.tape.n),
                ("γⁿ⁻¹", lambda s: s.tape.n - 1),
                ("γᵏ⁺¹", lambda s: s.steps_ahead + 1),
            )
        ),
    ),
    entry(
        "discount-missing",
        "takes γ as 1 in the target",
        "multiply the next value by γ.",
        Form("", "-window -monte-carlo", inputs(gamma=lambda t: 1.0)),
        Form(
            "takes γ as 1 throughout", SPREADS, inputs(gamma=lambda t: 1.0, decay=lambda t: t.lam)
        ),
        Form(
            "takes γ as 1 throughout",
            "emphatic",
            inputs(
                gamma=lambda t: 1.0, decay=lambda t: t.lam, case=lambda t: t.case.but(gamma=1.0)
            ),
        ),
        Form("does not discount the bootstrap", "window", parts(bootstrap_discount=lambda s: 1.0)),
        Form(
            "does not discount the rewards",
            "window",
            both(
                inputs(decay=lambda t: 1.0),
                parts(bootstrap_discount=lambda s: s.tape.gamma**s.steps_ahead),
            ),
        ),
        Form("", "residual|secondary", seeing("target", discount=lambda s: s.tape.keep[s.t])),
        Form(
            "leaves γ out of the gradient at x′",
            "residual",
            seeing("direction", discount=lambda s: s.tape.keep[s.t]),
        ),
    ),
    entry(
        "discount-misplaced",
        "computes γ(r + v′) − v or r + γ(v′ − v), or applies γ twice",
        "discount the next value once, and nothing else: r + γ·v′ − v.",
        Form(
            "discounts the reward too: γ(r + v′)",
            "",
            inputs(reward=lambda t: t.case.gamma * t.reward),
        ),
        Form(
            "discounts the current value too: r + γ(v′ − v)", "", inputs(own=lambda t: t.case.gamma)
        ),
        Form("applies γ twice", "-monte-carlo", inputs(gamma=lambda t: t.gamma**2)),
        Form(
            "applies γ twice throughout",
            SPREADS,
            inputs(gamma=lambda t: t.gamma**2, decay=lambda t: t.decay * t.gamma),
        ),
        Form(
            "applies γ twice",
            "residual|secondary",
            seeing("target", discount=lambda s: s.discount * s.tape.gamma),
        ),
        Form(
            "discounts the whole target again: γ(r + γv′)",
            "-monte-carlo",
            inputs(reward=lambda t: t.gamma * t.reward, gamma=lambda t: t.gamma**2),
        ),
    ),
    entry(
        "stale-value",
        "reuses a value or state from before the last update, or never advances one",
        "compute v(x) and v(x′) from the current weights at every step, then advance the state.",
        *(
            Form(
                f"computes {what} with the weights {when}",
                f"{ONLINE} {'weights' if 'given' in when else ''}",
                parts(**dict.fromkeys(names, old)),
            )
            for when, old in (
                ("from before the last update", lambda s: s.w_before),
                ("that the episode began with", lambda s: s.w_episode),
                ("that it was given", lambda s: s.tape.w),
            )
            for what, names in (
                ("v(x)", ["value_weights"]),
                ("v(x′)", ["next_weights"]),
                ("both values", ["value_weights", "next_weights"]),
            )
        ),
        Form("never advances the state within an episode", "replay|loop", inputs(x=_first_state)),
        Form("never advances v_old", "dutch", parts(remembered=lambda s: 0.0)),
    ),
    entry(
        "integer-dtype",
        "truncates weights, returns or targets to integers",
        "make the array a float one; `zeros_like` of an integer array holds integers.",
        *(
            Form(
                f"truncates {what} to integers{' when the rewards are integers' * rewards}",
                f"{where} {'integer-rewards' * rewards}",
                _truncating(part, rewards),
            )
            for rewards in (False, True)
            for what, where, part in (
                ("its result", "", "whole_result"),
                ("its weights from the start", "-targets", "whole_start whole_weights"),
                ("the weights", "-targets", "whole_weights"),
                ("the target", "", "whole_target"),
                ("the running return", "window|recursion|monte-carlo", "whole_sum"),
                ("each update", "", "whole_increment"),
            )
        ),
    ),
    entry(
        "observation-aliasing",
        "keeps a reference to an array that the environment then overwrites",
        "copy the observation before calling `step`.",
        Form("", "reused-observations", inputs(x=lambda t: t.x_next)),
    ),
)
