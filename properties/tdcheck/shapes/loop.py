"""A whole training loop around an environment."""

from typing import Any

import numpy as np

import tdref
from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.shapes.shape import Answer, Call, Misconduct, RaisedMidway, Shape
from tdref.arrays import Array


class Loop(Shape):
    name = "loop"
    selector = "env"
    inputs = ("w", "env", "n_episodes", "alpha", "gamma", "lam", "epsilon")
    needs = ("n_episodes", "gamma")
    returns = "the final weights"

    def arguments(self, case: Case) -> dict[str, Any]:
        return {"w": case.w.copy(), "n_episodes": len(case.spans()), **case.hyperparameters()}

    def run(self, call: Call, case: Case, domain: Domain) -> Answer:
        from tdcheck.shapes.environment import ScriptedEnv  # Gymnasium is an extra

        env = ScriptedEnv(case, domain.has("one-hot"), domain.has("reused-observations"))
        try:
            returned = call({"env": env, **self.arguments(case)})
        except Exception as error:
            raise RaisedMidway(env.steps_taken() or case) from error
        experience, asked = env.experience(), len(case.spans())
        if (played := len(experience.spans())) != asked:
            raise Misconduct(f"plays {played} episodes when n_episodes is {asked}")
        return self.read(returned, experience)

    def reference(self, rule: str, case: Case, approximator: tdref.Approximator) -> Array | None:
        # With actions, the outcome can hang on choices that the environment never sees.
        return super().reference(rule, case, approximator) if np.ndim(case.w) == 1 else None
