"""Every fault that has a name. When two forms describe the same code, the earlier is named."""

import numpy as np

from tdcheck.diagnosis.faults import actions, episodes, gradients, off_policy, targets, traces
from tdcheck.models.alteration import Alteration, Entry, entry, inputs, parts, replacing
from tdcheck.models.online import action_taken_next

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

# These have words but no name. They are listed so that no pair of faults is blamed for one.
UNNAMED = (
    Alteration("never bootstraps", "-monte-carlo", inputs(keep=lambda t: 0 * t.keep)),
    Alteration("leaves −v(x) out of δ", "", inputs(own=lambda t: 0.0)),
    Alteration("ignores the rewards", "", inputs(reward=lambda t: 0 * t.reward)),
    Alteration(
        "swaps γ and λ", "trace|recursion", inputs(gamma=lambda t: t.lam, lam=lambda t: t.gamma)
    ),
    Alteration(
        "multiplies by `~terminated`, which for a Python bool is −1 or −2",
        "step|replay|loop -monte-carlo",
        inputs(keep=lambda t: t.keep - 2),
    ),
    Alteration(
        "keeps only the last row of each action, as `w[actions] += …` does; use `np.add.at`",
        "batch",
        inputs(active=lambda t: ~np.triu(t.case.action[:, None] == t.case.action, 1).any(axis=1)),
    ),
    Alteration(
        "bootstraps from the action that it takes next, as Sarsa does, not from the best one",
        "watkins",
        parts(policy=action_taken_next),
    ),
    Alteration(
        "returns the correction without adding v(x) to it",
        "targets ratio",
        lambda t: replacing(whole_result=lambda returns: returns - t.x)(t),
    ),
    Alteration(
        "replaces traces and also clears those of the other actions, which is no accepted variant",
        "binary accumulating actions",
        parts(trace=lambda s: np.where(s.direction.any(axis=0), s.direction, s.decayed)),
    ),
)
