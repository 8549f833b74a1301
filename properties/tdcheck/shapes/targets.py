"""Returns and advantages for a stretch of steps."""

from typing import Any

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.shapes.shape import Answer, Call, Shape, call_by_name
from tdref.arrays import Array


class Targets(Shape):
    name = "targets"
    selector = "rewards"
    inputs = (
        "rewards", "values", "next_values", "terminated", "truncated", "rhos", "gamma", "lam", "n",
    )  # fmt: skip
    needs = ("next_values", "gamma")
    returns = "one target for each step"

    def arguments(self, case: Case) -> dict[str, Any]:
        return case.hyperparameters() | {
            "rewards": case.given_rewards(),
            "values": case.x.copy(),
            "next_values": case.x_next.copy(),
            "terminated": case.terminated.copy(),
            "truncated": case.truncated.copy(),
            "rhos": case.rho.copy(),
        }

    def run(self, call: Call, case: Case, domain: Domain) -> Answer:
        return self.read(call(self.arguments(case)), case, case.reward.shape)

    def reference(self, rule: str, case: Case, approximator: tdref.Approximator) -> Array:
        return np.asarray(call_by_name(getattr(tdref.targets, rule), self.arguments(case)))
