"""Every fault that has a name. When two forms describe the same code, the earlier is named."""

from tdcheck.diagnosis.faults import actions, episodes, gradients, off_policy, targets, traces
from tdcheck.models.alteration import Alteration, Entry, entry, inputs

OBSERVED = (
    entry(
        "epsilon-greedy",
        "explores with 1−ε, never draws some action, or has probabilities that do not sum to 1",
        "give every action probability ε/actions, and the greedy one 1−ε more.",
        *actions.WRONG_PROBABILITIES,
    ),
    entry(
        "crash",
        "raises, exits or hangs on a valid input",
        "handle the case shown; γλ = 0, a single step and all-terminal data are the usual ones.",
    ),
    entry(
        "not-finite",
        "returns NaN or infinity on a valid input",
        "look for a division by zero, or for −∞ multiplied by a zero mask.",
    ),
    entry(
        "nondeterministic",
        "gives two answers to one input",
        "remove the randomness, or the state that is kept between calls.",
    ),
)

FAULTS: dict[str, Entry] = {
    fault.id: fault
    for group in (
        episodes.FAULTS,
        targets.FAULTS,
        gradients.FAULTS,
        actions.FAULTS,
        traces.FAULTS,
        off_policy.FAULTS,
        OBSERVED,
    )
    for fault in group
}

# Plain omissions have no name. They are listed so that no pair of faults is blamed for one.
OMISSIONS = (
    Alteration("never bootstraps", "-monte-carlo", inputs(keep=lambda t: 0 * t.keep)),
    Alteration("leaves −v(x) out of δ", "", inputs(own=lambda t: 0.0)),
    Alteration("ignores the rewards", "", inputs(reward=lambda t: 0 * t.reward)),
)
