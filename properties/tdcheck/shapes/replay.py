"""Learning from recorded episodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdcheck.cases.case import Case
from tdcheck.cases.domain import Domain
from tdcheck.shapes.shape import Answer, Call, Shape


class Replay(Shape):
    name = "replay"
    selector = "episodes"
    inputs = ("w", "n_features", "episodes", "alpha", "beta", "gamma", "lam", "n", "ridge")
    needs = ("gamma",)
    returns = "the final weights (or a function from x to its value)"

    def arguments(self, case: Case) -> dict[str, Any]:
        data = {"w": case.w.copy(), "n_features": case.x.shape[1], "episodes": case.episodes()}
        return data | case.hyperparameters()

    def run(self, call: Call, case: Case, domain: Domain) -> Answer:
        returned = call(self.arguments(case))
        if not callable(returned):
            return self.read(returned, case)
        # A linear function's values at the unit vectors are its weights.
        probes = np.unique(case.x, axis=0) if domain.has("nonlinear") else None
        units = (np.eye(1, len(case.w), i)[0] for i in range(len(case.w)))
        inputs = units if probes is None else probes.copy()
        values = [self.read(returned(x), case, (1,)) for x in inputs]
        result = np.concatenate([value.result for value in values])
        reading = f"[float(got(x)) for x in np.eye({len(case.w)})]"
        return replace(values[0], result=result, probes=probes, reading=reading)
