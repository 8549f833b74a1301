"""One gradient step on a minibatch loss."""

from typing import Any

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.shapes.shape import Shape, call_by_name
from tdref.arrays import Array


class Batch(Shape):
    name = "batch"
    selector = "obs"
    inputs = (
        "w", "w_target", "obs", "actions", "rewards", "next_obs", "next_legal",
        "terminated", "truncated", "alpha", "gamma",
    )  # fmt: skip
    needs = ("actions", "rewards", "next_obs", "gamma")
    returns = "w after one step"

    def arguments(self, case: Case) -> dict[str, Any]:
        return case.hyperparameters() | {
            "w": case.w.copy(),
            "w_target": case.w_target.copy(),
            "obs": case.x.copy(),
            "actions": case.action.astype(np.int64),
            "rewards": case.given_rewards(),
            "next_obs": case.x_next.copy(),
            "next_legal": case.legal.copy(),
            "terminated": case.terminated.copy(),
            "truncated": case.truncated.copy(),
        }

    def reference(self, rule: str, case: Case, approximator: tdref.Approximator) -> Array:
        step = getattr(tdref.control, f"{rule}_step")
        return np.asarray(call_by_name(step, self.arguments(case)))
