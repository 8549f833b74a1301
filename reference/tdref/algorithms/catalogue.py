"""The prediction algorithms by id. A new one is a rule and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from tdref.algorithms.memory import Memory, Settings
from tdref.algorithms.rules import gradient_td, least_squares, one_step, traces
from tdref.algorithms.steps import Step

Rule = Callable[[Memory, Step, Settings], None]


@dataclass(frozen=True)
class Algorithm:
    """A rule, the parts of `Memory` that it uses besides w, and how it is fed."""

    rule: Rule
    uses: tuple[str, ...] = ()
    lookahead: Literal["step", "n", "episode"] = "step"  # the transitions joined into each step
    nonlinear: bool = False  # takes any differentiable approximator
    least_squares: Literal["batch", "recursive"] | None = None


ALGORITHMS = {
    "td0": Algorithm(one_step.semi_gradient, nonlinear=True),
    "residual_gradient": Algorithm(one_step.residual, nonlinear=True),
    "gradient_mc": Algorithm(one_step.semi_gradient, lookahead="episode", nonlinear=True),
    "n_step_td": Algorithm(one_step.semi_gradient, lookahead="n", nonlinear=True),
    "td_lambda": Algorithm(traces.td_lambda, ("z",), nonlinear=True),
    "true_online_td": Algorithm(traces.true_online_td, ("z", "carry")),
    "emphatic_td": Algorithm(traces.emphatic_td, ("z", "carry")),
    "gtd2": Algorithm(gradient_td.gtd2, ("h",)),
    "tdc": Algorithm(gradient_td.tdc, ("h",)),
    "lstd": Algorithm(least_squares.lstd, ("z", "A", "b"), least_squares="batch"),
    "recursive_lstd": Algorithm(
        least_squares.recursive_lstd, ("z", "h", "A", "b", "u", "spare"), least_squares="recursive"
    ),
}


def find(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        nearest = get_close_matches(str(name), ALGORITHMS, n=1)
        hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
        raise ValueError(f"unknown algorithm {name!r}. {hint}Choose from {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]
