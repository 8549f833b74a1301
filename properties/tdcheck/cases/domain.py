"""Which cases are valid inputs for one candidate."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.options import Features


@dataclass(frozen=True)
class Domain:
    """`traits` holds the shape's name, the algorithm's traits and these facts about the code:

    weights, target-network, legal-mask, ratio, terminates, truncates: it is given them;
    zero-terminal: it follows the convention x(terminal) = 0;
    actions: its weights have a row for each action;
    binary, nonlinear, batched, integer-rewards, reused-observations: from its options.
    """

    traits: frozenset[str]
    features: Features
    fixed: Mapping[str, float]
    n_inputs: int | None
    n_weights: int | None
    n_actions: int | None

    def has(self, wanted: str) -> bool:
        """Whether every word holds. `a|b` is either trait, and `-a` is the lack of one."""
        return all(
            word[1:] not in self.traits
            if word[0] == "-"
            else not self.traits.isdisjoint(word.split("|"))
            for word in wanted.split()
        )

    def tidy(self, case: Case) -> Case:
        """The nearest valid case: every promise that a shape makes about its inputs."""
        given = self.traits
        terminated = case.terminated & ("terminates" in given)
        truncated = case.truncated & ("truncates" in given)
        if not (terminated[-1] | truncated[-1]).all() and self.has("replay|loop"):
            must_terminate = self.has("terminates -truncates")
            (terminated if must_terminate else truncated)[-1] = True

        x_next = case.x_next.copy()
        if "batch" not in given:
            running = ~(terminated | truncated)[:-1]
            x_next[:-1][running] = case.x[1:][running]
        if "zero-terminal" in given:
            x_next[terminated] = 0

        legal = case.legal | ("legal-mask" not in given)
        legal[~legal.any(axis=1) & ~terminated.reshape(len(case), -1)[:, 0], 0] = True
        w = case.w if "weights" in given else np.zeros_like(case.w)
        return case.but(
            **self.fixed,
            w=w,
            w_target=case.w_target if "target-network" in given else w,
            reward=np.round(case.reward) if case.integer_rewards else case.reward,
            x_next=x_next,
            terminated=terminated,
            truncated=truncated,
            rho=case.rho if "ratio" in given else np.ones_like(case.rho),
            legal=legal,
        )
