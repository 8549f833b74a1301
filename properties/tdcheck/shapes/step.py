"""One update for one transition."""

from dataclasses import replace
from typing import Any

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.shapes.shape import Answer, Call, Shape


class Step(Shape):
    name = "step"
    selector = "x"
    inputs = ("w", "x", "reward", "x_next", "terminated", "truncated", "rho", "alpha", "gamma")
    needs = ("reward", "x_next", "gamma")

    def arguments(self, case: Case) -> dict[str, Any]:
        return {"w": case.w.copy(), **case.steps()[0]._asdict(), **case.hyperparameters()}

    def run(self, call: Call, case: Case, domain: Domain) -> Answer:
        """A case of several steps is several calls, each from the last one's weights."""
        numbers, w = case.hyperparameters(), case.w.copy()
        for step in case.steps():
            returned = call({"w": w, **step._asdict(), **numbers})
            in_place = returned is None and "weights" in domain.traits
            answer = self.read(w if in_place else returned, case)
            w = answer.result.copy()
        return replace(answer, reading="w") if in_place else answer
